"""RPC servers, trackers and proxies on loopback. Each is a process group that a test may stop or kill."""

import atexit
import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from repro import Harness, Settings
from repro.devices.cuda.toolchain.toolkits import toolkit_for
from repro.devices.rpc.link import LinkError
from repro.devices.rpc.tracker import Address


@functools.cache
def _parent(python, variables):
    """The process that forks them. It ends with this one, and they end with it."""
    process = subprocess.Popen(
        [python, Path(__file__).with_name("rpc_serving_script.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | dict(variables),
        start_new_session=True,
        text=True,
    )
    atexit.register(process.communicate)
    return process


class Serving:
    """`kind` names a function of rpc_serving_script.py, which gets the `options`.

    `driver` is from `stand_in_driver`, and `variables` set that driver up.
    """

    def __init__(self, folder, kind, driver=None, variables=None, python=sys.executable, **options):
        self._log = folder / f"{kind}-{len(list(folder.glob('*.log')))}.log"
        parent = _parent(python, tuple((driver or {}).items()))
        request = {"kind": kind, "options": options, "log": str(self._log), "environment": variables or {}}
        print(json.dumps(request), file=parent.stdin, flush=True)
        self._group, self.port = map(int, parent.stdout.readline().split())
        assert self.port, self._log.read_text()
        self.address = f"127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.signal(signal.SIGKILL)

    @property
    def sessions(self):
        return self._log.read_text().count("connected from")

    def signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._group, number)


def servers_at(address, key):
    """How many the tracker has by now."""
    try:
        return Address(address, key).count_servers(30)
    except LinkError:
        return 0


def remote_only(**settings):
    """A harness that does not also ask the CPU executor, so that every verdict is the remote device's."""
    harness = Harness(Settings(**settings))
    harness.second_device = None
    return harness


def stand_in_driver(folder):
    """The variables that give a server a GPU which is not there. All of TVM's part is real."""
    library, source = folder / "libcuda.so.1", Path(__file__).with_name("stand_in_driver.c")
    flags = ["-x", "c", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    subprocess.run([os.environ.get("CXX", "g++"), *flags, source, "-o", library], check=True)
    return {"LD_PRELOAD": str(library), "LD_LIBRARY_PATH": str(toolkit_for().library("cudart").parent)}
