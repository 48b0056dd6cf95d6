"""Reaching a server by its key, through TVM's own tracker and proxy."""

import contextlib
import functools
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from rpc_servers import Serving, remote_only, servers_at

from repro.devices.rpc import probe
from repro.devices.rpc.session import connect
from repro.devices.rpc.tracker import Address
from repro.model.errors import InputError

pytest.importorskip("tornado", reason="TVM's tracker and proxy need tornado")


@pytest.fixture
def start(tmp_path, driver):
    with contextlib.ExitStack() as started:
        yield lambda kind, **options: started.enter_context(Serving(tmp_path, kind, driver, **options))


def arch_at(where, key):
    with contextlib.closing(connect(Address(where, key), 30, 30)) as session:
        return probe.start_cuda(session)


def why_not(where, key):
    with remote_only(rpc=where, rpc_key=key) as harness:
        return str(harness.device.unavailable())


def test_a_wrong_address_or_key_is_explained(start, processes):
    tracker = start("tracker")
    listed, alone = start("python_server", key="orin", tracker=tracker.port), start("python_server")
    processes.wait_for(lambda: servers_at(tracker.address, "orin"))
    assert "no server with the key 'nano' (its keys: 'orin')" in why_not(tracker.address, "nano")
    assert "a tracker needs a key" in why_not(tracker.address, None)
    assert "refuses the key" in why_not(listed.address, None)
    assert "refuses the key" in why_not(alone.address, "orin")
    assert (arch_at(tracker.address, "orin"), arch_at(alone.address, None)) == ("sm_87", "sm_87")


def test_a_key_cannot_smuggle_an_option():
    with pytest.raises(InputError, match="white space"):
        Address("127.0.0.1:9090", "orin -timeout=0.5")


def test_a_server_with_a_key_and_no_tracker(start):
    assert arch_at(start("python_server", key="orin").address, "orin") == "sm_87"


def test_a_trackers_proxy_has_servers_under_several_keys(start, processes):
    tracker = start("tracker")
    behind = functools.partial(start, "server_behind_proxy", proxy=start("proxy", tracker=tracker.port).port)
    leaving = behind(key="orin")
    behind(key="xavier", variables={"BOARD_ARCH": "72"})
    processes.wait_for(lambda: servers_at(tracker.address, "orin") and servers_at(tracker.address, "xavier"))
    behind(key="orin")
    processes.wait_for(lambda: servers_at(tracker.address, "orin") == 2)
    leaving.signal(signal.SIGKILL)  # the tracker still lists it first
    assert [arch_at(tracker.address, key) for key in ("xavier", "orin", "orin")] == [
        "sm_72",
        "sm_87",
        "sm_87",
    ]
    assert "(its keys: 'orin', 'xavier')" in why_not(tracker.address, "nano")


def test_clients_take_turns_at_a_proxy_with_no_tracker(start):
    proxy = start("proxy")
    start("server_behind_proxy", key="orin", proxy=proxy.port)
    with ThreadPoolExecutor(3) as threads:
        assert set(threads.map(lambda _: arch_at(proxy.address, "orin"), range(6))) == {"sm_87"}
