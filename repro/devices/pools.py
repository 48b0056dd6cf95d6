"""The workers that need neither a compiler under test nor a driver, which all devices share."""

from collections.abc import Mapping

from repro.isolate.fleet import Fleet
from repro.isolate.host import Host
from repro.isolate.pool import Pool

LIFETIME = 400  # calls; TVM and NVRTC grow slowly, and a fork is cheap
SLOW_TOOL = 5  # times the deadline, for a host compiler or compute-sanitizer


def plain_host(fleet: Fleet, toolkit_variables: Mapping[str, str] | None = None) -> Host:
    """Return the host of the workers that need neither TVM nor a driver."""
    # A forkserver imports only what is not ours, so the slow libraries are named too.
    preload = ["numpy", "ml_dtypes", "msgspec", "repro.devices.cuda.building", "repro.devices.cpu.running"]
    return fleet.host(("plain", *(toolkit_variables or {}).items()), preload, toolkit_variables or {})


def build_pool(fleet: Fleet, jobs: int, toolkit_variables: Mapping[str, str] | None = None) -> Pool:
    """Return the pool for references, NVRTC and the host's compiler."""
    host = plain_host(fleet, toolkit_variables)
    return fleet.pool(("building", host), host, "fork", jobs, LIFETIME)
