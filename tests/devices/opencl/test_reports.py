"""Which of Oclgrind's reports stands for a run."""

import pytest

from repro.devices.opencl.oclgrind import read_reports

LOAD, STORE = "%0 = load i32, i32 addrspace(1)* %a", "store i32 %0, i32 addrspace(1)* %a"
SILENCE = "Oclgrind: 1000 errors generated - suppressing further errors\n"


def race(kind, *instructions):
    entities = (f"\tLocal({at},0,0) Group(0,0,0)\n\t  {each}\n" for at, each in enumerate(instructions))
    return f"{kind}-write data race at global memory address 0x1000\n{''.join(entities)}\n"


@pytest.mark.parametrize(("ending", "kinds"), [("", ["read", "write"]), (SILENCE, ["write", "write"])])
def test_in_a_flood_of_races_one_that_cannot_be_harmless_is_chosen(ending, kinds):
    seen = read_reports(race("Read", LOAD, STORE) + race("Write", STORE, STORE) + ending)
    assert [access.kind for access in seen.evidence.accesses] == kinds
