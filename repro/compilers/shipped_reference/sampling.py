"""Sampling a token: the first whose running sum of probabilities reaches a uniform number."""

import numpy as np

from repro.compilers.shipped_reference.call import Call, Meanings

_SHARES = 128  # of each row's probability, so that every running sum is exact in every float type


def _multinomial(call: Call) -> None:
    w = call.workload
    owners = np.sort(call.integers(len(w.sequences) * _SHARES, w.width).reshape(-1, _SHARES))
    rows = np.repeat(np.arange(len(w.sequences)), [new for new, _ in w.sequences])[::-1]
    shares = call.integers(w.tokens, _SHARES)
    call.give(prob=np.stack([np.bincount(row, minlength=w.width) for row in owners]) / _SHARES)
    call.give(row_indices=rows, uniform_samples=(shares + 0.5) / _SHARES)
    call.expect("token_ids", owners[rows, shares])


MEANINGS: Meanings = {"multinomial": _multinomial}
