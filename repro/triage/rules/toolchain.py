"""Errors of nvcc, NVRTC, ptxas and the host's linker. One failed build prints many such lines."""

from repro.model.rule import REPORT_IT, Rule
from repro.triage.rules.machine import environment

BAD_SOURCE = Rule(
    "source-does-not-compile",
    "invalid_source",
    "the generated CUDA does not compile",
    "If an intrinsic or type is undefined, the target's `arch` or the toolkit may be too old.",
    r"\.(?:cu|cuh|h|hpp)\(\d{1,9}\): (?:catastrophic |fatal )?error|default_program\(\d{1,9}\): error"
    r"|\.cu:\d{1,9}:\d{1,9}: error|NVRTC_ERROR_COMPILATION|NVRTC_SUCCESS(?:\) is false)? \(6 vs"
    r"|detected in the compilation of",
    command=REPORT_IT,
)
# What a caller says of a failed build, before or after the compiler's own output.
COMPILE_FAILED = Rule(
    "compile-failed",
    "invalid_source",
    "the generated code does not compile",
    "Read the compiler's own output for the cause. It is missing here, or triage does not recognise it.",
    r"Compilation error:|(?:NVRTC|nvrtc) compilation failed|NVRTC compile error|compile_res == NVRTC_SUCCESS"
    r"|Internal Triton PTX codegen error|Ptx assembly aborted|`ptxas` failed with error",
    "unknown",
)
TOOL_CRASH = Rule(
    "assembler-crash",
    "compiler_crash",
    "the compiler of the generated code crashed",
    "The crash is in the toolkit's compiler. Try another release of the toolkit.",
    r"(?:ptxas|cicc|cudafe\+\+)' died (?:due to signal|with status)"
    r"|ptxas fatal : (?:\(C\d{1,6}\) )?Internal|`ptxas` raised SIGSEGV|NVRTC_ERROR_INTERNAL_ERROR"
    r"|Internal Compiler Error|internal compiler error:|unable to execute command: (?:Segm|Abort)"
    r"|frontend command failed due to signal"
    r"|Compilation error: (?:Aborted \(core|Bus error|Illegal instruction)",
    "compiler",
)
TOOLCHAIN_RULES = (
    Rule(
        "arch-unknown-to-toolkit",
        "no_binary_for_gpu",
        "the toolkit cannot build for this architecture",
        "Install a CUDA toolkit that knows the device, or set the target's `arch` to one that it knows. "
        "CUDA 13 starts at sm_75.",
        r"Unsupported gpu architecture|is not defined for option \\?'?gpu-(?:architecture|name)"
        r"|invalid value for --gpu-architecture|does not support \.target|Unsupported \.target",
        "environment",
    ),
    Rule(
        "feature-of-other-arch",
        "invalid_ptx",
        "an instruction that this architecture or PTX version lacks",
        "Set the target's `arch` to the GPU's. If it is that already, the GPU or the toolkit is too old for "
        "the instruction: do without tensor cores, asynchronous copies or that data type.",
        r"requires \.target sm_|requires PTX ISA|not supported on \.target"
        r"|cannot be compiled for architecture|SM version specified by \.target is higher",
        "environment",
    ),
    Rule(
        "too-many-registers",
        "resource_limit",
        "a kernel needs more registers, parameters or constants than there are",
        "Make each thread's tile smaller, unroll less, or use fewer threads in a block.",
        r"Register allocation failed|Insufficient registers|Formal parameter space overflowed"
        r"|uses too much (?:constant|global constant|data)|with max regcount of",
        "schedule",
    ),
    environment(
        "headers-missing",
        "the compiler cannot find its headers",
        "Install the toolkit's headers (for Triton, Python's too), of the compiler's own version, and point "
        "CUDA_PATH at them.",
        r"(?:cannot|could not) open source file|\.h(?:pp)?: No such file or directory|\.h' file not found",
    ),
    environment(
        "toolkit-mismatch",
        "the toolkit does not suit the host compiler or the options",
        "Use a host compiler that this toolkit supports (`-ccbin`), and check that the nvcc on PATH is the "
        "one that TVM was built for.",
        r"unsupported (?:GNU|clang|Microsoft Visual Studio) version|Failed to preprocess host compiler"
        r"|nvcc fatal :|NVRTC_ERROR_INVALID_OPTION|nvrtc: error: (?:unrecognized|invalid)"
        r"|ptxas fatal : (?:Unknown option|Could not open|Output file)|headers are incompatible",
    ),
    environment(
        "host-code-for-other-cpu",
        "the host code was built for another processor",
        "Give the target a `host` with the remote device's triple (`-mtriple=aarch64-linux-gnu`), and "
        "export the library with a compiler for it.",
        r"file in wrong format|Relocations in generic ELF|wrong ELF class|invalid ELF header"
        r"|Exec format error|incompatible target|is incompatible with (?:aarch64|elf|armelf)"
        r"|unexpected e_machine",
    ),
    environment(
        "link-failed",
        "the host code does not link",
        "Link the library that defines the symbol: for CUDA's functions, `-lcuda` and `-lcudart`.",
        r"undefined reference to |Undefined symbols for architecture|unresolved external symbol",
    ),
    TOOL_CRASH,
    BAD_SOURCE,
    Rule(
        "ptx-does-not-assemble",
        "invalid_source",
        "ptxas refuses the generated PTX",
        "An unresolved function is one that the device does not have; other errors come from inline PTX.",
        r"Unresolved extern function|nvlink (?:error|fatal) :|line \d{1,9}; (?:error|fatal) :(?! Ptx)"
        r"|ptxas (?:error|fatal) :(?! Ptx)",
        command=REPORT_IT,
    ),
)
