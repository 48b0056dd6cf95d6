"""A TVM that cannot build a known-good convolution. A `sitecustomize` stands in for the broken package."""

import pytest

from repro import Harness, Settings
from repro.compare.builds import open_builds
from repro.compilers.tvm.environment import _remedy
from repro.fuzz.campaign import Campaign
from repro.model.casefile import read_record
from repro.model.errors import MachineError
from repro.model.plan import Plan
from repro.store.expectations import observe_and_mark

BROKEN = """
import numpy, tvm.topi

numpy.__version__ = "2.6.1"
tvm.topi.nn.conv2d = tvm.topi.nn.conv2d_nchw = lambda *arguments, **named: numpy.int64(1).__dlpack__()
"""


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broken")
    (folder / "sitecustomize.py").write_text(BROKEN)
    with Harness(Settings(executor="cpu", jobs=1, tvm_environment=(("PYTHONPATH", str(folder)),))) as harness:
        yield harness


def test_no_case_gets_a_verdict_or_a_mark_and_the_package_is_named(broken, regressions):
    record = read_record(regressions / "misaligned-vector-store.repro.json")
    for work in (lambda: broken.check(record.case), lambda: observe_and_mark(broken, record)):
        with pytest.raises(MachineError, match=r"known-good convolution.*numpy 2\.6\.1.*'numpy<2\.6'"):
            work()


def test_a_campaign_does_not_begin(broken):
    with pytest.raises(MachineError, match="numpy"):
        Campaign(broken, Plan(1, ("pooling",), cases=1), {}, pytest.fail)


def test_it_is_not_compared(broken):
    with pytest.raises(MachineError, match="the new build cannot be compared"), open_builds(broken, None, []):
        pytest.fail("it was opened")


def test_a_sound_numpy_is_not_blamed():
    remedy = _remedy({"apache-tvm": "0.28.dev0", "numpy": "2.5.5"}, "python")
    assert "pip install" not in remedy and "apache-tvm 0.28.dev0, numpy 2.5.5" in remedy
