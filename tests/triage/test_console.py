import pytest

from repro.triage.advice import advice_for
from repro.triage.schedules import knobs_of, steps_of
from repro.triage.usability import usability

PTX = "failed with error: CUDA_ERROR_INVALID_PTX"
ABORT = """\
terminate called after throwing an instance of 'tvm::runtime::InternalError'
  what():  [10:00:00] cuda_device_api.cc:1: InternalError: Check failed: (e == cudaSuccess) is false: CUDA: misaligned address
Stack trace:
  0: tvm::runtime::CUDATimerNode::~CUDATimerNode()
  1: tvm::runtime::RPCServerLoop(int)
Exception in thread Thread-1:
Traceback (most recent call last):
  File "rpc/server.py", line 1, in _serving
RuntimeError: Child process 12 exited unsuccessfully with error code -6
"""  # noqa: E501


def test_invalid_ptx_in_every_config_is_the_environment(write, read):
    findings = read("".join(write.debug_line(n, PTX) for n in (7, 8, 9))).findings
    assert [(f.trial, f.fault, f.blame) for f in findings] == [
        (n, "invalid_ptx", "environment") for n in (7, 8, 9)
    ]
    assert "at most 16 threads" in findings[0].reason
    assert knobs_of(findings[0].schedule) == write.knobs


@pytest.mark.parametrize("shown_by", ["a success", "the best speed"])
def test_invalid_ptx_in_a_few_configs_is_their_resources(shown_by, write, read):
    best = "9.50" if shown_by == "the best speed" else "0.00"
    text = write.debug_line(1) if shown_by == "a success" else ""
    findings = read(text + write.debug_line(2, PTX, best=best) + write.debug_line(3, PTX, best=best)).findings
    assert [(f.role, f.blame) for f in findings] == [("offender", "schedule")] * 2


def test_an_initialisation_error_is_not_the_configs_fault(write, read):
    (finding,) = read(write.debug_line(3, "CUDADeviceAPI::GetAttr\\nCUDA: initialization error", 2)).findings
    assert (finding.fault, finding.blame, finding.role) == ("init_after_fork", "environment", "unknown")
    assert "not at fault" in finding.reason
    assert "compute version" in finding.reason
    (finding,) = read(write.debug_line(3, "CUDA: initialization error", 2)).findings
    assert "not at fault: its process was forked" in finding.reason


def test_later_autotvm_prints_a_traceback_and_then_the_config(read):
    text = (
        "No: 4\tGFLOPS: 0.00/3.00\tresult: Traceback (most recent call last):\n"
        '  File "measure_methods.py", line 1, in {frame}\n{error}\t'
        "[('tile_y', [-1, 2]), ('unroll', True), ('ann', ['none', 'vec'])],None,19\n"
    )
    rejected = text.format(
        frame="verify_pass", error="InstantiationError: Skipped because of invalid gpu kernel"
    )
    faulted = text.format(frame="run_through_rpc\n costs = time_f(*args)", error="CUDA: misaligned address")
    first, second = read(rejected + faulted).findings
    assert (first.fault, first.role, second.role, second.line) == ("resource_limit", "unknown", "offender", 4)
    assert knobs_of(second.schedule) == {"tile_y": [-1, 2], "unroll": True, "ann": ["none", "vec"]}


def test_an_abort_is_one_error_and_says_where_the_offender_is_recorded(read):
    logs = read("[09:59:59] allocating\n" + ABORT)
    (finding,) = logs.findings
    assert (finding.fault, finding.role, finding.line) == ("misaligned_address", "unknown", 2)
    assert "destructor" in finding.reason
    assert "record file" in advice_for(finding)
    assert usability(logs)[0] is True


def test_ansor_marks_and_the_batch(read):
    text = "Get 4 programs to measure:\n.T...**E*E\ncuModuleUnload: CUDA_ERROR_ILLEGAL_ADDRESS\n"
    findings = read(text + "Get 2 programs to measure:\n..**\nTime elapsed for measurement: 1 s\n").findings
    assert [(f.fault, f.role) for f in findings] == [
        ("timeout", "unknown"),
        ("illegal_address", "offender"),
        ("unknown", "unknown"),
    ]
    assert "module unload, within a batch of 4 trials" in read(text).findings[-1].reason


def test_ansor_trials_printed_in_full_replace_their_marks(read):
    trial = (
        "=" * 50 + "\nNo: {}\tGFLOPS: 0.00 / 5.00\tresults: MeasureResult(error_type:RuntimeDeviceError, "
        "error_msg:Traceback (most recent call last):\n  {}\n...\nCUDA: misaligned address\n, all_cost:1.0, "
        "Tstamp:1.5)\n" + "=" * 50 + "\nPlaceholder: A\nblockIdx.x i (0,4)\n  B = ...\n\n"
    )
    text = (
        "Get 2 programs to measure:\n..*E*E\n"
        + trial.format(1, "time_f(*args)")
        + trial.format(2, "random_fill")
    )
    findings = read(text).findings
    assert [(f.trial, f.role) for f in findings] == [(1, "offender"), (2, "victim")]
    assert steps_of(findings[0].schedule) == ["Placeholder: A", "blockIdx.x i (0,4)", "  B = ..."]


def test_a_progress_bar_that_ends_at_zero_is_no_clean_run(read):
    bar = "\r[Task  {}/ 2]  Current/Best:    0.00/ {} GFLOPS | Progress: (8/8) | 3.00 s Done.\n"
    (finding,) = read(bar.format(1, "7.50") + bar.format(2, "0.00")).findings
    assert (finding.task.name, finding.line) == ("task 2/2", 2)


def test_unbound_work_names_its_function_and_its_cpu_schedule(read):
    text = (
        'Traceback (most recent call last):\n  File "a.py", line 1\n'
        "TVMError: Traceback (most recent call last):\n"
        "  Did you forget to bind?\n  Variable `A` is directly accessed by host memory\n"
        "  Variable `B` is directly accessed by host memory\nRuntimeError: Memory verification failed:\n"
        'PrimFunc([A, B]) attrs={"global_symbol": "fused_add"} {\n  parallel (i, 0, 4) {\n'
    )
    (finding,) = read(text).findings
    assert (finding.fault, finding.line) == ("missing_thread_binding", 1)
    assert finding.reason.startswith("fused_add has a CPU schedule")


def test_a_chain_of_tracebacks_is_one_error(read):
    traceback = 'Traceback (most recent call last):\n  File "a.py", line 1\n{}\n'
    link = "\nDuring handling of the above exception, another exception occurred:\n\n"
    text = traceback.format(f"TVMError: {PTX}") + link + traceback.format("RuntimeError: tuning failed")
    assert [(f.line, f.fault) for f in read(text).findings] == [(1, "invalid_ptx")]


def test_a_warning_about_failed_trials_counts_only_without_them(write, read):
    warning = "WARNING:autotvm:Too many errors happen in the tuning. Switching to debug mode.\n"
    assert "record file" in advice_for(read(warning).findings[0])
    assert [f.trial for f in read(warning + write.debug_line(200, PTX)).findings] == [200]


def test_each_pasted_error_is_a_finding(read):
    lines = [
        "RuntimeError: CUDA error: misaligned address",
        "RuntimeError: CUDA error: misaligned address",
        "CUDALaunch Error: CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
        "tvm.error.InternalError: Check failed: (it != map.end()) is false: no such loop",
        "Traceback (most recent call last):",
        '  File "tune.py", line 3',
        "KeyError: 'cuda'",
    ]
    assert [(f.line, f.fault) for f in read("\n".join(lines)).findings] == [
        (1, "misaligned_address"),
        (2, "misaligned_address"),
        (3, "resource_limit"),
        (4, "compiler_error"),
        (5, "unknown"),
    ]


@pytest.mark.parametrize(
    ("place", "extra"),
    [
        ("\tresult:", "\ttime: 1.5s"),
        ("\tGFLOPS:", "\ttask: 3"),
        ("\tresult:", "\t(1.5 ms)"),
        (")\t[", ", std=0.1"),
    ],
)
def test_a_debug_line_may_have_more_fields(place, extra, write, read):
    logs = read((write.debug_line(1) + write.debug_line(2, PTX)).replace(place, extra + place))
    assert (logs.records, logs.unreadable) == (2, [])
    assert [(f.trial, f.fault, knobs_of(f.schedule)) for f in logs.findings] == [
        (2, "invalid_ptx", write.knobs)
    ]


def test_an_error_that_no_rule_knows_is_not_lost_among_healthy_trials(write, read):
    logs = read(write.debug_line(1) + "ERROR:root:the cost model could not be saved\n" + write.debug_line(2))
    assert [finding.line for finding in logs.findings] == [2]
