"""Real processes, given work by a small module written here."""

import os
import signal
from pathlib import Path

import pytest

from repro.devices.lost_workers import observe_loss
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerKilled, WorkerLost
from repro.model.errors import HarnessError, InputError

WORK = """
import ctypes, mmap, os, signal, subprocess, sys, threading, time
from repro.isolate.serving import announce, leave_note
from repro.model.errors import InputError

touched = False

def touch():
    global touched
    touched = True

def state():
    return {"pid": os.getpid(), "touched": touched, "threads": threading.active_count()}

def segfault():
    leave_note("so far")
    announce("lower")
    print("last words", flush=True)
    ctypes.string_at(0)

def hang(path):
    announce("launch")
    with open(path + ".part", "w") as file:
        file.write(str(subprocess.Popen(["sleep", "600"]).pid))
    os.rename(path + ".part", path)
    time.sleep(600)

def start_slowly():
    announce("init", starting_up=True)
    time.sleep(1.5)
    announce("launch")
    time.sleep(600)

def keep_noting(pause):
    announce("schedule")
    while True:
        leave_note("busy")
        time.sleep(pause)

def many_stages():
    for _ in range(12):
        announce("cause")
        time.sleep(0.25)
    return "done"

def grow(chatty):
    announce("lower")
    leave_note("so far")
    held = b"x" * (400 << 20)
    while True:
        announce("lower") if chatty else time.sleep(600)

def reserve():
    with mmap.mmap(-1, 1 << 30):
        time.sleep(0.5)
    return "done"

def killed(marker=None):
    if marker is None or not os.path.exists(marker):
        marker and open(marker, "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    return "done"

def refuse():
    raise InputError("no")

def bug():
    return 1 / 0
"""


@pytest.fixture
def host(tmp_path):
    (tmp_path / "work.py").write_text(WORK)
    started = Host(setup="work:touch", environment={"PYTHONPATH": str(tmp_path)})
    yield started
    started.close()


@pytest.fixture
def pool(host):
    workers = Pool(host, "fork", 1, lifetime=5)
    yield workers
    workers.close()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(("method", "inherits"), [("fork", True), ("spawn", False), ("forkserver", False)])
def test_only_a_fork_inherits_its_parents_state(host, method, inherits):
    state = Pool(host, method, 1, 5).call("work:state", 60, fresh=True)
    assert (state["touched"], state["threads"]) == (inherits, 1)


def test_a_worker_stays_warm_until_it_is_retired_or_old(pool):
    first = pool.call("work:state", 60)["pid"]
    assert pool.call("work:state", 60, retire_if=lambda result: True)["pid"] == first
    later = [pool.call("work:state", 60)["pid"] for _ in range(6)]
    assert first not in later
    assert [later.count(pid) for pid in dict.fromkeys(later)] == [5, 1]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_crash_is_charged_to_the_announced_stage(host, method):
    pool = Pool(host, method, 1, 5)
    with pytest.raises(WorkerLost) as raised:
        pool.call("work:segfault", 60)
    lost = raised.value
    assert (lost.stage, lost.note, lost.log, lost.timed_out) == ("lower", "so far", "last words", False)
    assert lost.cause.startswith("SIGSEGV")
    assert pool.call("work:state", 60)["pid"]
    pool.close()


def test_a_deadline_kills_grandchildren_too(pool, processes, tmp_path):
    pool.call("work:state", 60)
    with pytest.raises(WorkerLost) as raised:
        pool.call("work:hang", 2, path=str(tmp_path / "pid"))
    assert (raised.value.timed_out, raised.value.stage) == (True, "launch")
    processes.wait_for(lambda: not is_running((tmp_path / "pid").read_text()), 30)


def test_a_slow_start_does_not_count_against_the_deadline(pool):
    pool.call("work:state", 60)
    with pytest.raises(WorkerLost) as raised:
        pool.call("work:start_slowly", 1)
    assert (raised.value.stage, raised.value.cause) == ("launch", "no answer within 1 s")


@pytest.mark.parametrize("pause", [0, 0.2])
def test_a_note_does_not_restart_the_deadline(pool, pause):
    with pytest.raises(WorkerLost) as raised:
        pool.call("work:keep_noting", 2, pause=pause)
    assert (raised.value.timed_out, raised.value.stage, raised.value.note) == (True, "schedule", "busy")


def test_a_stage_restarts_the_deadline(pool):
    assert pool.call("work:many_stages", 2) == "done"


@pytest.mark.parametrize("chatty", [False, True])
def test_work_that_outgrows_the_memory_cap_is_not_checked(pool, monkeypatch, chatty):
    monkeypatch.setenv("REPRO_WORKER_GIB", "0.25")
    with pytest.raises(WorkerLost) as raised:
        pool.call("work:grow", 60, chatty=chatty)
    seen = observe_loss(raised.value)
    assert (seen.outcome, raised.value.note) == ("not_checked", None)
    assert "at lower: it used more than a worker's 0.25 GiB of memory" in seen.evidence.message
    assert pool.call("work:reserve", 60) == "done"


@pytest.mark.parametrize("cap", ["lots", "0", "nan", "inf"])
def test_a_bad_memory_cap_is_refused(pool, monkeypatch, cap):
    monkeypatch.setenv("REPRO_WORKER_GIB", cap)
    with pytest.raises(InputError, match="REPRO_WORKER_GIB must be a positive number"):
        pool.call("work:state", 60)


def test_work_killed_from_outside_is_done_again(pool, tmp_path):
    assert pool.call("work:killed", 60, marker=str(tmp_path / "once")) == "done"


def test_work_that_is_always_killed_is_the_harnesss_failure(pool):
    with pytest.raises(WorkerKilled, match="killed from outside"):
        pool.call("work:killed", 60)


@pytest.mark.parametrize("victim", ["worker", "host", "both"])
def test_processes_killed_while_idle_are_replaced(pool, processes, victim):
    worker = pool.call("work:state", 60)["pid"]
    host = int(Path(f"/proc/{worker}/stat").read_text().rpartition(") ")[2].split()[1])
    for pid in {"worker": [worker], "host": [host], "both": [host, worker]}[victim]:
        os.kill(pid, signal.SIGKILL)
        processes.wait_for(lambda pid=pid: not is_running(pid))
    assert pool.call("work:state", 60)["touched"]
    assert pool.call("work:state", 60, fresh=True)["pid"] != worker


def test_errors_keep_their_kind(pool):
    with pytest.raises(InputError, match=r"^no$"):
        pool.call("work:refuse", 60)
    with pytest.raises(HarnessError, match="ZeroDivisionError"):
        pool.call("work:bug", 60)


def test_a_host_that_cannot_start_says_why():
    with pytest.raises(HarnessError, match="No module named 'absent'"):
        Host(["absent"]).start("fork")
    with pytest.raises(InputError, match="cannot run the interpreter"):
        Host(python="/no/such/python").start("fork")


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_nothing_outlives_a_killed_harness(processes, tmp_path, method):
    (tmp_path / "work.py").write_text(WORK)
    script = (
        f"from repro.isolate.host import Host; Host().start({method!r}).call('work:hang', 600, path='pid')"
    )
    harness = processes.start("-c", script)
    processes.wait_for((tmp_path / "pid").exists)
    assert len(processes.alive()) >= 4
    harness.kill()
    processes.assert_none_left()


def test_a_host_whose_set_up_fails_says_so_to_every_caller():
    host = Host(setup="os:no_such_function")
    for _ in range(2):
        with pytest.raises(HarnessError, match="no_such_function"):
            host.start("fork")
    host.close()


def test_the_host_reaps_what_a_killed_worker_had_started(host, pool, processes, tmp_path):
    with pytest.raises(WorkerLost):
        pool.call("work:hang", 2, path=str(tmp_path / "pid"))
    orphan = Path("/proc", (tmp_path / "pid").read_text())
    parent = f"PPid:\t{host._process.pid}\n"
    processes.wait_for(lambda: parent in (orphan / "status").read_text(), 30)
    processes.wait_for(lambda: pool.call("work:state", 60, fresh=True) and not orphan.exists(), 30)
