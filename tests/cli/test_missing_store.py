"""Outside a checkout there is no store until `repro init` makes one."""


def test_only_the_default_store_points_to_init(processes):
    assert "`repro init`" in processes.repro("list").stderr
    assert processes.repro("list", "--store", "mine").stderr == "repro: mine: no such folder\n"
