"""How long a checked kernel takes."""

import tempfile

from repro.check.harness import Harness
from repro.devices.protocol import Job
from repro.model.checked import Checked


def seconds_of(harness: Harness, checked: Checked) -> float | None:
    """The time of all its launches. None if it did not run, or its device has no clock to go by."""
    case, verdict = checked.case, checked.verdict
    device, arch = harness.device_for(case), verdict.ran_on.get("arch", "")
    if checked.kernel is None or not device.traits.is_hardware or device.name not in verdict.checks:
        return None
    with tempfile.TemporaryDirectory(dir=harness.workers.scratch.path, ignore_cleanup_errors=True) as folder:
        job = Job(folder, checked.kernel, case.target, arch, arch, by_tvm=True, fresh=False)
        return device.time(job) if device.compile(job).outcome == "pass" else None
