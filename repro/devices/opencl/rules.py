"""Rules for what an OpenCL platform reports. TVM prints a status with its `CL_`, and pyopencl without."""

from repro.model.rule import REPORT_IT, Rule

OPENCL_RULES = (
    Rule(
        "opencl-build-failed",
        "invalid_source",
        "the generated OpenCL does not compile",
        "The build log names the line.",
        r"BUILD_PROGRAM_FAILURE|COMPILE_PROGRAM_FAILURE|LINK_PROGRAM_FAILURE|OpenCL build error",
        command=REPORT_IT,
    ),
    Rule(
        "opencl-launch-over-limit",
        "resource_limit",
        "a launch over the OpenCL device's limits",
        "Use fewer threads in a work group, or less local and private memory. A kernel's own limit can be "
        "below the device's: lower the target's `max_num_threads`.",
        r"INVALID_WORK_GROUP_SIZE|INVALID_WORK_ITEM_SIZE|INVALID_GLOBAL_WORK_SIZE"
        r"|CL_OUT_OF_RESOURCES|failed: OUT_OF_RESOURCES",
        "schedule",
    ),
)
