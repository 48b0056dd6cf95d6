"""What to do about a finding: a remedy that suits the user's program, and a command if one can run."""

import os

from repro.triage.finding import Finding, Trial
from repro.triage.logs import ParsedLogs
from repro.triage.readers.recognise import UNRECOGNISED
from repro.triage.rules import log_rules
from repro.triage.rules.toolchain import TOOL_CRASH
from repro.triage.schedules import knobs_of, template_of

_FIND_THE_RECORD = (
    "To find the trial that caused it, triage the tuner's own output: for Ansor or AutoTVM the record file "
    "(`RecordToFile`, `log_to_file`), where it has error_no 4; for MetaSchedule the work directory's logs/."
)
_FIND_THE_LAUNCH = (
    "CUDA reports a kernel's fault at some later call, so the traceback need not name the kernel. Run again "
    "with CUDA_LAUNCH_BLOCKING=1, or under compute-sanitizer."
)
_IN_OLD_TVM = "`repro triage RECORDS --replay --tvm-python OLD` runs it again in the TVM that you tuned with."
_ASK_THE_DEVICE = "`repro doctor --rpc HOST:PORT` shows the remote device's architecture and driver."
_WRONG_ARCHITECTURE = ("invalid_ptx", "no_binary_for_gpu", "unsupported_ptx_version")

_INSTALL_FOR_THE_GPU = "Install a build of {} for this GPU, with a toolkit no newer than its driver."
_ANY_PROGRAM = {
    "misaligned_address": "Look for a pointer cast to a wider type, or a view that starts at an odd offset.",
    "illegal_address": "Look for an index out of range, or an array that is freed or on another device.",
    "launch_failure": "Look for an index out of range: on the CPU the same code often names it.",
    "wrong_result": "Compare in float64 to tell rounding from a wrong kernel, then run under "
    "compute-sanitizer.",
    "init_after_fork": "Start workers with spawn or forkserver, or fork before anything touches CUDA.",
    "invalid_source": "The compiler's first error names the line. Check that the toolkit suits the GPU.",
    "resource_limit": "Use fewer threads in a block, a smaller grid along y and z, or less shared memory.",
    "timeout": "Give each kernel less work, or use a GPU that drives no display.",
    "compiler_crash": "Run again with `python -X faulthandler` to see where it dies.",
    "compiler_error": UNRECOGNISED,
}
_BY_LIBRARY = {
    "triton": _ANY_PROGRAM
    | dict.fromkeys(
        _WRONG_ARCHITECTURE,
        "Triton brings its own ptxas, which must know the GPU and be no newer than the driver. Update the "
        "driver or Triton, or set TRITON_PTXAS_PATH; then empty Triton's cache.",
    )
    | {
        "misaligned_address": "Check that each `tl.multiple_of` and `tl.max_contiguous` holds for these "
        "tensors, and that no pointer is cast to a wider type.",
        "illegal_address": "Check the mask of each `tl.load` and `tl.store`, the strides, and offsets that "
        "pass 32 bits. TRITON_INTERPRET=1 runs the kernel on the CPU.",
        "resource_limit": "Lower the block sizes, `num_stages` or `num_warps` in the kernel's config.",
    },
    "pytorch": _ANY_PROGRAM
    | dict.fromkeys(
        _WRONG_ARCHITECTURE,
        _INSTALL_FOR_THE_GPU.format("PyTorch") + " Rebuild extensions with the GPU in TORCH_CUDA_ARCH_LIST.",
    ),
    "cupy": _ANY_PROGRAM | dict.fromkeys(_WRONG_ARCHITECTURE, _INSTALL_FOR_THE_GPU.format("CuPy and NVRTC")),
}
# A rule's own remedy suits a schedule written by hand. These are for users whose schedules TVM chose.
_SKIPPED = "The tuner skips the trial."
_IN_A_TUNER = {
    "misaligned_address": f"A vector access is not aligned. {_SKIPPED}",
    "illegal_address": f"The kernel went out of bounds. {_SKIPPED}",
    "launch_failure": f"Usually an access out of bounds. {_SKIPPED}",
    "wrong_result": "Do not use this config.",
    "resource_limit": (
        "The tuner skips these trials. To reject them sooner, give the target the device's limits on "
        "threads and shared memory."
    ),
    "compiler_error": "The tuner skips a schedule that does not build, so a few of these do no harm.",
    "invalid_source": "If every trial fails so, check the target's `arch` and the toolkit.",
}
_WITHOUT_TUNING = "If a tuning log or database is in use, build without it."
_IN_A_MODEL = {
    "illegal_address": f"Check the inputs' shapes, and that indices are in range. {_WITHOUT_TUNING}",
    "launch_failure": f"Usually an access out of bounds, so check the inputs. {_WITHOUT_TUNING}",
    "resource_limit": f"Give the target the device's limits on threads and memory. {_WITHOUT_TUNING}",
    "compiler_error": f"TVM could not build one of the model's functions. {_WITHOUT_TUNING}",
}


def advice_for(finding: Finding) -> str:
    """Return what to do. It is never empty, and names only commands that suit the finding's traits."""
    if finding.role == "victim" and finding.after and not finding.advice:
        return "Nothing is known to be wrong with this schedule. Look at the trial that broke the context."
    if finding.task:
        return _joined(finding.advice or _for_a_trial(finding), _command_for_a_trial(finding))
    library = _library(finding)
    if finding.breaks_context and finding.during_tuning and library is None:
        return finding.advice or _FIND_THE_RECORD
    find = _FIND_THE_LAUNCH if finding.breaks_context and "not cuda" not in finding.traits else ""
    if library:
        return _joined(find, _BY_LIBRARY[library].get(finding.fault, finding.rule.remedy))
    return _joined(find, finding.advice or _for_tvm(finding), _command(finding))


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences)) or "This is TVM's bug, unless the schedule is unsound."


def _library(finding: Finding) -> str | None:
    """Return the library that raised the error, or None for TVM, whose programs often import PyTorch too."""
    found = (name for name in _BY_LIBRARY if name in finding.traits)
    return None if "tvm" in finding.traits else next(found, None)


def _for_a_trial(finding: Finding) -> str:
    assert finding.task is not None
    rule = finding.rule
    is_old = finding.task.tool != "MetaSchedule" or "before 0.25" in finding.traits
    if rule.fault == "misaligned_address" and is_old:
        return (
            "A vector access is not aligned, often because TVM up to 0.24 declares shared arrays with no "
            f"alignment. {_SKIPPED}"
        )
    has_own_remedy = finding.blame == "environment" or rule in (log_rules.REJECTED, log_rules.BUILD_FAILED)
    if rule.fault in _IN_A_TUNER and not has_own_remedy:
        return _IN_A_TUNER[rule.fault]
    return rule.remedy if rule.fault == "missing_thread_binding" else _for_tvm(finding)


def _command_for_a_trial(finding: Finding) -> str:
    if finding.blame == "environment" or finding.fault in _WRONG_ARCHITECTURE:
        return _command_for_the_setup(finding)
    is_progress_mark = finding.trial is None
    is_worth_it = finding.suspect and not (
        finding.replay or is_progress_mark or "not linux" in finding.traits
    )
    return _IN_OLD_TVM if is_worth_it and replays_in_old_tvm(finding) else ""


def _for_tvm(finding: Finding) -> str:
    rule, traits = finding.rule, finding.traits
    if rule.fault == "missing_thread_binding":
        return _unbound(finding)
    if rule.fault in _WRONG_ARCHITECTURE and "not cuda" in traits:
        return (
            "Build again for the GPU that runs it (for ROCm, the target's `mcpu` as `rocminfo` gives it), "
            "with that machine's release of the toolkit."
        )
    if rule.fault in _WRONG_ARCHITECTURE and "prebuilt" in traits:
        return (
            "That kernel is a library's, compiled along with TVM, so the target's `arch` does not change it. "
            "Use a build of TVM with this GPU in CMAKE_CUDA_ARCHITECTURES, or one without that library."
        )
    if rule.name == "invalid-ptx" and not (finding.task or finding.during_tuning):
        return (
            "Build for the `arch` of the GPU that runs it, with a toolkit no newer than its driver. If that "
            "is so already, a kernel uses too much shared memory."
        )
    if "model" in traits and rule.fault == "misaligned_address":
        option = "tir.disable_vectorize" if "before 0.25" in traits else "tirx.disable_vectorize"
        return f"A vector access is not aligned. {_WITHOUT_TUNING} Otherwise try the pass option `{option}`."
    if rule.fault == "compiler_error" and rule.pattern is None and not rule.remedy:
        return UNRECOGNISED
    if "model" in traits and rule.fault in _IN_A_MODEL and finding.blame != "environment":
        return _IN_A_MODEL[rule.fault]
    if rule.name == "too-much-shared-memory" and "dynamic" in traits:
        return "The kernel asks for more than this GPU has. Use smaller shared tiles, or fewer stages."
    if rule.name == "too-much-shared-memory" and "before 0.8" not in traits:
        return "Make the shared tiles smaller, or pass 48 KiB with `shared.dyn`."
    return _ANY_PROGRAM["timeout"] if rule.name == "deadline" else rule.remedy


def _command(finding: Finding) -> str:
    """Return the command for an error outside any trial. Those that take a script need Linux and TVM 0.25."""
    traits = finding.traits
    if finding.blame == "environment" or finding.fault in _WRONG_ARCHITECTURE:
        return _command_for_the_setup(finding)
    is_bare_crash = finding.rule is log_rules.CRASH and finding.blame == "unknown"
    if finding.fault in ("unknown", "timeout") or is_bare_crash or finding.rule is TOOL_CRASH:
        return ""
    if "before 0.25" in traits:
        return "A later release of TVM may have fixed it." if finding.blame == "compiler" else ""
    has_no_executor = "not cuda" in traits and "opencl" not in traits
    if traits & {"not linux", "prebuilt"} or has_no_executor or finding.during_tuning:
        return ""
    run = "`repro run --target opencl`" if "opencl" in traits else "`repro run`"
    does = "names the function at fault, and `repro report` writes a reproducer to file"
    if finding.blame != "compiler":
        does = "checks each of its functions, and says what is to blame"
    condition = "" if "from 0.25" in traits else "With TVM 0.25 or later, "
    return f"{condition}{run} on a script that builds the module {does}."


def _command_for_the_setup(finding: Finding) -> str:
    """Return the command that checks the set-up. `repro doctor` needs Linux, and a CUDA device over RPC."""
    if finding.traits & {"not linux", "not cuda", "before 0.8"}:
        return ""
    if finding.fault in _WRONG_ARCHITECTURE:
        return _ASK_THE_DEVICE if "rpc" in finding.traits else ""
    return finding.rule.command


def _unbound(finding: Finding) -> str:
    traits = finding.traits
    if "before 0.20" in traits and "relax" not in traits:
        return (
            "Relay chose a schedule with no threads for this operator. Check that the target and any tuning "
            "log are for the GPU, and that Ansor's log has a record for every task."
        )
    schedule_it = "build with `relax_pipeline=relax.get_default_pipeline(target)`."
    if "before 0.25" in traits:
        schedule_it = (
            "after `LegalizeOps`, and inside `with target:`, apply dlight's `ApplyDefaultSchedule` with "
            "its GPU rules, `Fallback` last."
        )
    if "relax" in traits:
        return f"The module has had no GPU schedule: {schedule_it}"
    return f"If this is a Relax model, {schedule_it} If you wrote the schedule: {finding.rule.remedy}"


def replays_here(finding: Finding, logs: ParsedLogs) -> bool:
    """Whether the input holds enough for `--replay` to rebuild the trial for the installed TVM."""
    task = finding.task
    if task is None or not _is_for_cuda(finding):
        return False
    if task.tool != "MetaSchedule":
        return template_of(knobs_of(finding.schedule) or {}) is not None
    if not task.from_records:
        return finding.shows_schedule
    beside = os.path.join(os.path.dirname(task.file), "database_workload.json")
    return bool(logs.workloads) or os.path.exists(beside) or os.path.exists(f"{beside}.gz")


def replays_in_old_tvm(trial: Trial) -> bool:
    """Whether `--tvm-python` could lower the trial's record in the TVM that wrote it."""
    is_too_old = isinstance(trial, Finding) and "before 0.8" in trial.traits
    is_legacy = trial.task is not None and trial.task.tool != "MetaSchedule"
    return is_legacy and _is_for_cuda(trial) and not is_too_old


def _is_for_cuda(trial: Trial) -> bool:
    if trial.task and trial.task.target:
        return trial.task.target == "cuda"
    return not (isinstance(trial, Finding) and "not cuda" in trial.traits)
