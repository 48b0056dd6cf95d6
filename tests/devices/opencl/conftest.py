import pytest

from repro import Harness, Settings


def _opened(executor):
    with Harness(Settings(executor=executor, jobs=1)) as harness:
        if why := harness.device.unavailable():
            pytest.skip(f"the {executor} executor cannot run: {why}")
        yield harness


@pytest.fixture(scope="module")
def oclgrind():
    yield from _opened("oclgrind")


@pytest.fixture(scope="module")
def opencl():
    yield from _opened("opencl")


@pytest.fixture(params=["oclgrind", "opencl"])
def either(request):
    return request.getfixturevalue(request.param)
