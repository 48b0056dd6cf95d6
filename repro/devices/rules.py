"""The diagnosis rules of all devices: what drivers, toolchains and executors report."""

from repro.devices.cuda.rules import CUDA_RULES
from repro.devices.opencl.rules import OPENCL_RULES
from repro.model.rule import RuleTable

DEVICE_RULES = RuleTable(*CUDA_RULES, *OPENCL_RULES)
