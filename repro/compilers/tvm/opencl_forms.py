"""The forms that TVM's OpenCL code generator prints wrongly.

Several give a plain wrong result, and one can also fail to compile. So the symptom would hide one defect
behind another, and count another twice.
"""

import re

from repro.model.kernel import Kernel
from repro.model.verdict import Verdict

# CUDA keeps four int8 in one int. OpenCL's charN takes that int's low byte for every lane.
_PACKED_LANES = "(0x000000ff << 8) & "
# A vector's select looks at each lane's top bit, and TVM's true is 1.
_VECTOR_SELECT = re.compile(r"^(?=.*\bselect\().*\), \(convert_(?:char|short|int|long)\d+\(", re.MULTILINE)


def wrong_form(verdict: Verdict, kernel: Kernel | None) -> str | None:
    """The one in `kernel` that explains the verdict, as a Cause names its damage."""
    shown: dict[str, object] = {}
    if kernel and verdict.evidence.mismatch:  # also under a race, which wrong values can make
        shown = {
            "packed-int8-lanes": _PACKED_LANES in kernel.source,
            "select-by-top-bit": _VECTOR_SELECT.search(kernel.source),
            # It knows no `shared.dyn`, and declares such an array with no address space.
            "dynamic-shared-as-private": any(launch.dynamic_shared_bytes for launch in kernel.launches),
        }
    elif kernel and verdict.fault == "invalid_source" and (line := verdict.evidence.line):
        first_error = verdict.evidence.message.partition("error:")[2].partition("\n")[0]
        shown = {
            "cast-loses-address-space": "changes address space" in first_error,
            "packed-int8-lanes": _PACKED_LANES in "".join(kernel.source.split("\n")[line - 1 : line]),
        }
    return next(filter(shown.get, shown), None)
