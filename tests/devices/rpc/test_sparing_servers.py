"""However a session begins or ends, the server must serve the next one."""

import contextlib
import threading

import pytest
from rpc_servers import Serving

from repro.devices.rpc import probe
from repro.devices.rpc.link import Link, NoAnswer
from repro.devices.rpc.modules import Module
from repro.devices.rpc.session import Session
from repro.devices.rpc.tracker import Server
from repro.model.errors import HarnessError
from repro.model.kernel import Launch

MEGABYTE = 1 << 20


@pytest.fixture(params=["python_server", "old_python_server", "cpp_server"])
def server(request, tmp_path, driver):
    with Serving(tmp_path, request.param, driver) as serving:
        yield Server("127.0.0.1", serving.port)


def session_with(server, seconds=30, stop=None):
    return contextlib.closing(Session(server, 30, seconds, stop))


def serves(server, seconds=30):
    with session_with(server, seconds) as session:
        return probe.start_cuda(session) == "sm_87"


@pytest.mark.parametrize("seconds", [30.0, 37.25, 1e6, 1e12])
def test_a_session_of_any_length_is_served(server, seconds):
    assert serves(server, seconds)
    assert serves(server)


def test_a_client_may_give_up_in_the_queue(server):
    with session_with(server), pytest.raises(NoAnswer):
        Session(server, 0.05, 30)
    assert serves(server)


def test_a_copy_of_several_pieces_arrives_whole(server):
    content = bytes(range(251)) * 10_000
    with session_with(server) as session:
        address = session.allocate(len(content))
        session.write(address, memoryview(content))
        assert session.read(address, len(content)) == content


@pytest.mark.parametrize("direction", ["write", "read"])
def test_ctrl_c_in_the_middle_of_a_copy(server, monkeypatch, direction):
    transfer, moved = Link._transfer, []

    def interrupt_a_long_message(link, move, content):
        if moved == [True]:
            moved.append(False)
            raise KeyboardInterrupt
        if not moved and len(content) >= MEGABYTE:
            moved.append(True)
            return transfer(link, move, content[:1000])
        return transfer(link, move, content)

    monkeypatch.setattr(Link, "_transfer", interrupt_a_long_message)
    with pytest.raises(KeyboardInterrupt), session_with(server) as session:
        address = session.allocate(8 * MEGABYTE)
        if direction == "write":
            session.write(address, memoryview(bytes(8 * MEGABYTE)))
        session.read(address, 8 * MEGABYTE)
    assert serves(server)


def test_a_harness_may_close_under_a_kernel_that_hangs(server, monkeypatch):
    monkeypatch.setattr("repro.devices.rpc.session.LEAVING_SECONDS", 0.05)
    stop, launch = threading.Event(), Launch("hangs", ())
    with pytest.raises(HarnessError, match="shutting down"), session_with(server, 2, stop) as session:
        probe.start_cuda(session)
        module = Module(session, b".version 6.0 .target sm_50\0", [launch])
        threading.Timer(0.2, stop.set).start()
        module.launch(launch, ())
    assert serves(server)
