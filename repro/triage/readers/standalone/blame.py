"""The reason and blame for an error, from its backtrace and the details it prints. All text is flat."""

import math
import re
from dataclasses import replace

from repro.triage.finding import Finding

# A rule of the user's is called from dlight/base/transform.py, so that file is not among these.
_OWN_RULE = re.compile(
    rb"dlight[/\\]{1,2}(?:(?:gpu|cpu|adreno|analysis)[/\\]{1,2}\w{1,40}|base[/\\]{1,2}(?:analysis"
    rb"|common_\w{1,20}"
    rb"|utils))\.py|topi[/\\]{1,2}(?:cuda|gpu|rocm|mali|bifrost|adreno|intel_graphics)[/\\]{1,2}\w{1,60}\.py"
    rb"|meta_schedule[/\\]{1,2}(?:schedule_rule|postproc|mutator"
    rb"|schedule[/\\]{1,2}\w{1,9})[/\\]{1,2}\w{1,60}\.cc|meta_schedule::(?!Py)\w{1,60}Node::Apply"
    rb"|auto_scheduler::(?:Rule|Init|Mutate)(?!Custom)\w{1,40}::Apply|PostOrderApplyNode::GenerateDesignSpace"
    rb"|ThreadedTraceApply::Apply|sketch_policy_rules\.cc|default_gpu_schedule\.cc"
    rb"|transform::(?:ThreadBind|DefaultGPUSchedule)(?=\()|DefaultGPUSchedule(?=\(\)\()"
)
_PYTHON_FRAME = re.compile(rb'File"([^"]{1,400}\.py)",line')
_LIBRARY = re.compile(rb"(?:^|[/\\])(?:tvm|tvm_ffi|site-packages|dist-packages|python\d[\d.]{0,5})[/\\]")
_BY_HAND = re.compile(rb"schedule[/\\]{1,2}(?:schedule|_type_checker)\.py")
_SCHEDULES_ITSELF = re.compile(
    rb"meta_schedule|vm_build\.py|relax\.build\(|ApplyDefaultSchedule|DefaultGPUSchedule"
)
# A pass or a code generator, by its function or by its file. `lowering` is set where it works on TIR.
_PASS = re.compile(
    rb"tvm::(?:(?P<lowering>(?:s_)?tirx?)|rela[xy])::transform::(?P<function>[A-Z]\w{1,60})\("
    rb"|tvm::codegen::(?P<generator>CodeGen(?!VM)\w{1,30})::"
    rb"|src[/\\]{1,2}(?:(?P<lowering_file>(?:s_)?tirx?)|rela[xy])[/\\]{1,2}transforms?[/\\]{1,2}(?P<file>\w{1,60}\.cc)"
    rb"|[/\\](?P<generator_file>codegen_(?!vm)\w{1,30}\.cc)"
)
_COMPILER_OR_RUNTIME = re.compile(
    rb"(?P<compiler>tvm::(?:(?:s_)?tirx?|te|topi|arith|sym|rela[xy]|codegen|transform|meta_schedule"
    rb"|auto_scheduler)::|_ZNK?3tvm(?:3tir|4tirx|5s_tir|2te|5arith|5rela[xy]|7codegen|9transform)"
    rb"|src[/\\]{1,2}(?:(?:s_)?tirx?|te|arith|rela[xy]|pass|codegen)[/\\]"
    rb"|tvm[/\\]{1,2}(?:ir[/\\]{1,2}transform|[\w/\\]{0,20}(?:build_module|vm_build|build|schedule))\.py)"
    rb"|WrappedFunc::|DeviceAPI::|(?:relax_vm|runtime::vm)::|Graph(?:Executor|Runtime)::|libcuda\.so"
    rb"|tvm[/\\]{1,2}(?:runtime[/\\]{1,2}(?:vm|relax_vm|ndarray)|contrib[/\\]{1,2}graph_\w{1,9})\.py"
    rb"|mlc_(?:llm|chat)[/\\]{1,2}(?:serve|chat_module|cli[/\\]{1,2}worker)"
)
_IMPORTING_TVM = re.compile(rb'tvm[/\\]{1,2}__init__\.py",line\d{1,6},?in<module>')


def blame_exception(finding: Finding, text: bytes) -> None:
    """Name the rule or pass that raised an exception, and set the blame where the message does not."""
    rule = _own_rule_in(text)
    refused = b"ScheduleError" in text
    if refused and rule is None and _BY_HAND.search(text):
        finding.blame, finding.reason = "schedule", "A schedule primitive refused the script's call."
        if b"Errormessage:" not in text:
            finding.advice = 'Make the Schedule with `error_render_level="detail"` to see why and where.'
        elif finding.rule.pattern is None:
            finding.advice = "The message says which condition failed, and the IR above it shows where."
    elif rule or (refused and _SCHEDULES_ITSELF.search(text)):
        if finding.fault == "unknown":
            finding.rule = replace(finding.rule, fault="compiler_error")
        _blame_own_rule(finding, rule)
    elif finding.rule.pattern is None and (found := _innermost_pass(text)):
        finding.reason = f"It was raised in {_name(found)}."
        is_lowering = any(
            found[group] for group in ("lowering", "lowering_file", "generator", "generator_file")
        )
        is_assertion = b"Checkfailed" in text or b"InternalError" in text
        if is_lowering and is_assertion and "model" in finding.traits:
            finding.blame = "compiler"
            finding.reason += " In a model's build, TVM itself generates that pass's input."
            finding.advice = "This is TVM's bug, unless you wrote or scheduled that function yourself."
    elif finding.rule.pattern is None and _is_only_running(text):
        finding.rule = replace(finding.rule, fault="unknown")
        finding.reason = "It was raised while a model ran, and not while it was compiled."


def blame_crash(finding: Finding, text: bytes) -> None:
    """Blame a crash by its backtrace. One in the compiler is TVM's bug, whatever the input was."""
    # Every printer of a crash's backtrace starts with the innermost frame.
    innermost = _COMPILER_OR_RUNTIME.search(text)
    if rule := _own_rule_in(text):
        _blame_own_rule(finding, rule)
    elif _IMPORTING_TVM.search(text):
        finding.blame, finding.reason = "environment", "It died while TVM was being imported."
        finding.advice = (
            "Check that TVM's libraries and Python files are of one build, and try `import tvm` before any "
            "other package that holds LLVM, such as PyTorch."
        )
    elif innermost and innermost["compiler"]:
        found = _PASS.search(text)
        finding.blame = "compiler"
        finding.reason = f"The backtrace is in {_name(found) if found else 'the compiler'}."
        finding.advice = "No input should crash the compiler, so this is TVM's bug." + (
            " If you turned that pass on with an option, turn it off." * bool(found and found["lowering"])
        )
    elif innermost:
        finding.rule = replace(finding.rule, fault="unknown")
        finding.reason = "The backtrace is in TVM's runtime or the driver, so it died while running."
        finding.advice = "Check that each argument is on the device that the module was built for."


def _blame_own_rule(finding: Finding, rule: str | None) -> None:
    finding.blame = "compiler"
    finding.reason = f"It was raised inside one of TVM's schedule rules{f' ({rule})' if rule else ''}."
    finding.advice = "A rule should skip what it cannot schedule, so this is TVM's bug. " + (
        "Leave that task out of the tuning, or that rule out of the space generator."
        if finding.during_tuning
        else "Schedule that function another way."
    )


def _own_rule_in(text: bytes) -> str | None:
    """Return the innermost of TVM's schedule rules in the backtrace, unless it called the user's code."""
    frames = list(_OWN_RULE.finditer(text))
    if not frames or not all(_LIBRARY.search(path) for path in _PYTHON_FRAME.findall(text, frames[-1].end())):
        return None
    return frames[-1][0].decode()


def _is_only_running(text: bytes) -> bool:
    frames = list(_COMPILER_OR_RUNTIME.finditer(text))
    return bool(frames) and not any(frame["compiler"] for frame in frames)


def _innermost_pass(text: bytes) -> re.Match[bytes] | None:
    found = list(_PASS.finditer(text))
    return found[-1 if b"mostrecentcalllast" in text else 0] if found else None


def _name(found: re.Match[bytes]) -> str:
    if generator := found["generator"] or found["generator_file"]:
        return f"the code generator ({generator.decode()})"
    return f"the pass {(found['function'] or found['file']).decode()}"


_LAUNCH = re.compile(rb"grid=\((\d{1,20}),(\d{1,20}),(\d{1,20})\),block=\((\d{1,9}),(\d{1,9}),(\d{1,9})\)")
# Names that TVM gives to a function with none of its own, which only a script's author builds.
_DEFAULT_KERNEL_NAME = re.compile(rb"func_name=(?:main|default_function)_+kernel")
_GRID_YZ, _BLOCK, _BLOCK_Z = 65_535, 1024, 64  # of every CUDA device


def explain_launch(finding: Finding, text: bytes) -> None:
    """Set the reason, and the blame where the sizes break a limit that every CUDA device has."""
    if (launch := _LAUNCH.search(text)) is None:
        return
    grid, block = tuple(map(int, launch.groups()[:3])), tuple(map(int, launch.groups()[3:]))
    if 0 in grid + block:
        finding.blame, finding.reason = "unknown", "An extent of the launch is 0, which CUDA refuses."
        finding.advice = "Look for an empty tensor, or a dynamic extent that came out as 0."
        return
    if max(grid[1:]) > _GRID_YZ:
        axis = "y" if grid[1] > _GRID_YZ else "z"
        finding.reason = f"The grid has {max(grid[1:]):,} blocks along {axis}, and CUDA allows {_GRID_YZ:,}."
        finding.advice = (
            f"Bind that loop to blockIdx.x, which has no such limit, in place of blockIdx.{axis}."
        )
    elif math.prod(block) > _BLOCK or block[2] > _BLOCK_Z:
        finding.reason = (
            f"A block has {'x'.join(map(str, block))} threads, and CUDA allows {_BLOCK:,} in all and "
            f"{_BLOCK_Z} along z."
        )
        finding.advice = "Split the loop, and bind only its inner part to threads."
    else:
        finding.reason = "The grid and the block are within CUDA's limits, so suspect registers or memory."
        return
    if "model" in finding.traits:
        finding.blame = "compiler"
        finding.reason += " In a model, TVM chose these sizes."
        finding.advice = "Give that operator a smaller input, such as a part of the batch at a time."
    elif not _DEFAULT_KERNEL_NAME.search(text):
        finding.blame = "unknown"
        finding.advice = (
            f"If TVM scheduled it, give the operator a smaller input. If you did: {finding.advice}"
        )


_FUNCTION = re.compile(rb'global_symbol"?[:=]"(\w{1,200})"|def(\w{1,200})\(')
_PARALLEL = re.compile(rb'parallel\(|"parallel"')


def where_it_surfaced(text: bytes, batch_size: int | None) -> str:
    """Return a sentence on where CUDA reported a kernel's fault, which is often after the kernel ran."""
    batch = f", within a batch of {batch_size} trials" if batch_size else ""
    if b"ModuleUnload" in text or b"moduleUnload" in text:
        place = f"CUDA reported it at module unload{batch}, after the faulting kernel had run. "
    elif b"::~" in text.replace(b"::~LogMessageFatal", b"") or b"__dealloc__" in text:
        place = f"CUDA reported it in a destructor{batch}, after the faulting kernel had run. "
    else:
        place = f"CUDA reported it{batch[1:]}. " if batch else ""
    return f"{place}The text does not say which kernel faulted."


def explain_unbound(finding: Finding, text: bytes) -> None:
    """Say which function has no thread binding."""
    named = _FUNCTION.search(text)
    function = (named[1] or named[2]).decode() if named else "The function"
    if "winograd_weight_transform" in function:
        function = f"The Winograd weight transform ({function})"
        finding.advice = "Give `relay.build` the weights as `params`, to compute the transform at build time."
    finding.reason = (
        f"{function} has a CPU schedule (`parallel`) and was built for a GPU target."
        if _PARALLEL.search(text)
        else f"{function} touches device memory outside any loop bound to threads."
    )
