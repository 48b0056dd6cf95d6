import grp
import os
import stat
import tempfile

import pytest

from repro.isolate import cache
from repro.isolate.cache import private_cache
from repro.model.errors import HarnessError

NUMBERED = f"kernel-repro-{os.getuid()}"
as_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder to another user")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The folder that XDG_CACHE_HOME names. The temporary folder is `tmp`, beside it."""
    for name in ("cache", "tmp"):
        (tmp_path / name).mkdir(0o700)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return tmp_path / "cache"


def made(folder, mode):
    folder.mkdir(exist_ok=True)
    folder.chmod(mode)
    return folder


def mode_of(folder):
    return stat.S_IMODE(folder.stat().st_mode)


def test_a_new_cache_is_private_whatever_the_umask(home):
    home.rmdir()
    before = os.umask(0)
    try:
        assert private_cache() == private_cache() == home / "kernel-repro"
    finally:
        os.umask(before)
    assert mode_of(home) == mode_of(home / "kernel-repro") == 0o700


def test_a_cache_that_others_could_only_read_is_kept_and_closed(home):
    folder = made(home / "kernel-repro", 0o755)
    assert private_cache() == folder
    assert mode_of(folder) == 0o700


@pytest.mark.parametrize("mode", [0o777, 0o1777, 0o702])
def test_a_cache_that_others_could_write_is_skipped(home, mode):
    folder = made(home / "kernel-repro", mode)
    assert private_cache() == home / NUMBERED
    assert mode_of(folder) == mode


@pytest.mark.parametrize(("members", "name"), [([], "kernel-repro"), (["somebody-else"], NUMBERED)])
def test_a_group_may_write_only_if_it_is_the_users_own(home, monkeypatch, members, name):
    made(home / "kernel-repro", 0o775)
    user = cache.pwd.getpwuid(os.getuid()).pw_name
    monkeypatch.setattr(grp, "getgrgid", lambda gid: grp.struct_group((user, "x", gid, members)))
    assert private_cache() == home / name


@as_root
def test_users_who_share_a_cache_home_get_a_folder_each(home):
    made(home, 0o1777)
    os.chown(made(home / "kernel-repro", 0o755), 4321, 4321)
    assert private_cache() == home / NUMBERED


@as_root
def test_a_cache_home_that_another_user_owns_is_not_used(home):
    os.chown(made(home, 0o1777), 4321, 4321)
    assert private_cache() == home.parent / "tmp" / NUMBERED


def test_a_cache_home_in_which_others_can_rename_is_not_used(home):
    made(home, 0o777)
    assert private_cache() == home.parent / "tmp" / NUMBERED
    assert not list(home.iterdir())


def test_a_link_to_another_disk_is_resolved(home):
    elsewhere = made(home.parent / "disk", 0o700)
    (home / "kernel-repro").symlink_to(elsewhere)
    assert private_cache() == elsewhere


@pytest.mark.parametrize("is_link", [False, True])
def test_with_no_private_folder_the_error_gives_the_remedy(home, is_link):
    made(home, 0o777)
    last = home.parent / "tmp" / NUMBERED
    if is_link:
        last.symlink_to(made(home.parent / "elsewhere", 0o700))
    else:
        made(last, 0o777)
    with pytest.raises(HarnessError, match="set XDG_CACHE_HOME"):
        private_cache()
