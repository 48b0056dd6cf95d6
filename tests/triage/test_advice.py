"""Advice is in the terms of whoever printed the error."""

import pytest

from repro.triage.advice import advice_for
from repro.triage.screen import screen

UNBOUND = "RuntimeError: Memory verification failed with the following errors:\n  Did you forget to bind?"


def raised_in(path, message):
    return f'Traceback (most recent call last):\n  File "/env/{path}", line 1, in run\n{message}\n'


@pytest.mark.parametrize(
    ("text", "said", "unsaid"),
    [
        ("RuntimeError: Triton Error [CUDA]: misaligned address", "tl.multiple_of", "storage_align"),
        ("RuntimeError: Triton Error [CUDA]: an illegal memory access", "mask", "repro shrink"),
        ("OutOfResources: out of resource: shared memory, Required: 9", "num_stages", "shared.dyn"),
        ("RuntimeError: Triton Error [CUDA]: device kernel image is invalid", "ptxas", "`arch`"),
        ("RuntimeError: CUDA error: misaligned address", "CUDA_LAUNCH_BLOCKING", "vectorize"),
        ("RuntimeError: CUDA error: no kernel image is available", "PyTorch", "`arch`"),
        (raised_in("torch/cuda.py", "RuntimeError: Cannot re-initialize CUDA in forked"), "spawn", "builder"),
        ("cupy.CUDADriverError: CUDA_ERROR_ILLEGAL_ADDRESS", "index", "repro shrink"),
        (raised_in("torch/run.py", "TVMError: CUDA: misaligned address"), "storage_align", "view"),
        (raised_in("tvm/relax/vm_build.py", UNBOUND), "get_default_pipeline", "Bind a loop"),
        (raised_in("tvm/relay/build_module.py", UNBOUND), "Relay chose", "Bind a loop"),
        (f"{UNBOUND}\ndef fused_winograd_weight_transform(A):", "as `params`", "Bind a loop"),
        (UNBOUND, "If this is a Relax model", "DefaultGPUSchedule"),
        ("InternalError: Failed to set the allowed dynamic shared memory size to 9", "smaller", "shared.dyn"),
        ("ptxas error : Entry function 'k' uses too much shared data", "shared.dyn", "num_stages"),
        (raised_in("tvm/relay/vm.py", "TVMError: Check failed: a == b"), "Read the message", "repro"),
        ("RPCError: Error caught from RPC call: CUDA_ERROR_INVALID_PTX", "repro doctor --rpc", "PyTorch"),
        ("TVMError: ROCM HIP Error: hipErrorNoBinaryForGpu", "mcpu", "`arch`"),
        ("TVMError: Vulkan Error, code=-4: VK_ERROR_DEVICE_LOST", "watchdog", "CUDA_LAUNCH_BLOCKING"),
        ("TVMError: OpenCL Error, code=-54: CL_INVALID_WORK_GROUP_SIZE", "--target opencl", "CUDA"),
    ],
)
def test_a_paste_gets_advice_that_its_author_can_follow(text, said, unsaid, read):
    (finding,) = read(text).findings
    assert said in advice_for(finding)
    assert unsaid not in advice_for(finding)


def test_an_old_tuners_trial_is_replayed_in_its_own_tvm(write, read):
    findings = read(write.debug_line(1, "CUDA: misaligned address") + write.ansor_record(4)).findings
    assert ["--tvm-python OLD" in advice_for(finding) for finding in findings] == [True, True]
    assert "storage_align" not in advice_for(findings[0])


def test_invalid_ptx_in_every_config_leads_to_the_remote_devices_doctor(write, read):
    findings = read("".join(write.debug_line(n, "CUDA_ERROR_INVALID_PTX") for n in (1, 2))).findings
    assert "repro doctor --rpc" in advice_for(findings[0])


@pytest.mark.parametrize(
    ("path", "has_command"),
    [
        ("tvm/tirx/build.py", True),
        ("tvm/_ffi/base.py", False),
        ("tvm/relay/build_module.py", False),
        ("tvm/contrib/vulkan.py", False),
        ("../C:/Users/me/tvm/tirx/build.py", False),
    ],
)
@pytest.mark.parametrize(
    "message", ["Check failed: a == b", "CUDA: an illegal memory access", "key is not in Map"]
)
def test_a_command_is_advised_only_where_it_can_run(path, has_command, message, read):
    (finding,) = read(raised_in(path, f"InternalError: {message}")).findings
    assert ("`repro" in advice_for(finding)) == has_command


@pytest.mark.parametrize(
    ("path", "message", "said"),
    [
        ("tvm/relax/vm_build.py", f"tvm._ffi.base.{UNBOUND}", "ApplyDefaultSchedule"),
        ("tvm/_ffi/relax_vm.py", "TVMError: CUDA: misaligned address", "`tir.disable_vectorize`"),
        ("tvm/tirx/relax_vm.py", "TVMError: CUDA: misaligned address", "`tirx.disable_vectorize`"),
        ("tvm/base.py", "TVMError: thrust: no kernel image is available", "CMAKE_CUDA_ARCHITECTURES"),
    ],
)
def test_a_remedy_suits_the_release_and_whoever_made_the_kernel(path, message, said, read):
    (finding,) = read(raised_in(path, message)).findings
    assert said in advice_for(finding)


def test_a_tuners_user_is_not_told_to_edit_the_schedule(write, read):
    assert "Drop `vectorize`" not in screen(read(write.task_log(".Ov")), 500)


def test_replay_is_offered_only_for_what_it_can_run(write, read):
    def offers(text):
        shown = screen(read(text), 500)
        return "Add --replay" in shown, "--tvm-python" in shown

    assert offers(write.task_log(".O")) == (True, False)
    assert offers(write.task_log(".O", scheduled="\n", trace="")) == (False, False)
    assert offers(write.database_record(True)) == (False, False)  # its workloads are missing
    assert offers(write.autotvm_record(4)) == (True, True)
    assert offers(write.autotvm_record(4, knobs={"tile_k": [2, 2]})) == (False, True)
    assert offers(write.autotvm_record(4).replace("cuda -", "opencl -")) == (False, False)
    assert offers(write.debug_line(1, "CUDA: misaligned address").replace("],None", "],direct,None")) == (
        True,
        False,
    )
