"""A real `tune_tir` run through TVM's tracker and server: on this machine's GPU, or else on LLVM."""

import json
import os
from pathlib import Path

import pytest


def test_tuning_on_a_remote_device(processes, repro_harness):
    pytest.importorskip("tornado", reason="TVM's tracker needs tornado")
    arch = repro_harness.gpu.arch if repro_harness.gpu else ""
    script = Path(__file__).with_name("remote_script.py")
    path = ":".join(map(str, script.parents[1:3]))
    done = processes.run(
        script, processes.folder, arch, env={"PYTHONPATH": f"{path}:{os.environ.get('PYTHONPATH', '')}"}
    )
    assert done.returncode == 0, done.stderr
    tuned = json.loads(done.stdout.splitlines()[-1])

    assert {(is_wrong, seconds < 1) for is_wrong, seconds in tuned["records"]} == {
        (True, False),
        (False, True),
    }
    assert set(tuned["symptoms"]) == {"wrong_result at compare (wrong-values)"}
    assert tuned["sessions"] > len(tuned["records"])
    assert tuned["gone"].startswith("raised: the RPC ")
    assert tuned["hung"].startswith("kernel-repro: timeout at launch (deadline)")
    assert tuned["after_hang"] is None
    if arch:
        assert "kernel-repro: illegal_address at launch" in tuned["trap"]
        assert tuned["after"] is None
        assert f'Builder(arch="{arch}")' in tuned["other"]
