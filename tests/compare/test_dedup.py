from repro.compare.dedup import Defect, joined
from repro.compare.differential import Change
from repro.compare.divergence import Culprit
from repro.model.cause import Cause
from repro.model.checked import Checked
from repro.model.verdict import Verdict


def defect(name, damage, is_changed):
    change = Change(None, Checked(None, Verdict("fault"), None), None)
    return Defect(Culprit(Cause("pass", name, damage), is_changed, ""), [change])


def test_a_changed_step_is_one_entry_with_all_that_was_traced_to_it():
    found = joined(
        [
            defect("Simplify", "wrong-elements", False),
            defect("Simplify", "wrong-elements", True),
            defect("Simplify", "shared-race", True),
            defect("Flatten", "wrong-elements", False),
            defect("Flatten", "wrong-elements", False),
            defect("Flatten", "shared-race", False),
        ]
    )
    assert [(it.culprit.cause.name, it.culprit.is_changed, len(it.changes)) for it in found] == [
        ("Simplify", True, 3),
        ("Flatten", False, 2),
        ("Flatten", False, 1),
    ]
