import pytest
import rpc_servers


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    return rpc_servers.stand_in_driver(tmp_path_factory.mktemp("driver"))


@pytest.fixture
def short_turns(monkeypatch):
    """Shorten the sessions, so that a hang is waited out in a second or two."""
    monkeypatch.setattr("repro.devices.rpc.sharing.TURN_SECONDS", 0.3)
    monkeypatch.setattr("repro.devices.rpc.sharing.SPARE_SECONDS", 0.7)
    monkeypatch.setattr("repro.check.recovery.PAUSES_SECONDS", (0,))
