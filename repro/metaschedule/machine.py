"""Telling the machine's failures from a candidate's, in the words that TVM has for them."""

import re

from repro.model.verdict import Verdict

# The diagnosis table lists every CUDA error that a kernel can cause, so an unlisted one is the machine's.
_CUDA_ERROR = re.compile(r"CUDA_ERROR_|CUDA Runtime Error: |CUDA: ")
_NO_TOOLCHAIN = re.compile(r"Cannot find CUDA (?:path|headers)|No CUDA architecture was specified")


def is_the_machines(verdict: Verdict) -> bool:
    """Whether a failure says nothing about the candidate.

    The stage alone cannot tell: TVM compiles while it builds, and loads a module at its first call.
    """
    message = verdict.evidence.message
    if verdict.symptom is None or verdict.blame == "environment" or _NO_TOOLCHAIN.search(message):
        return True
    return verdict.fault == "unknown" and (verdict.stage == "load" or bool(_CUDA_ERROR.search(message)))
