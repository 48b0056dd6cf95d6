"""Rotary position embedding: each pair of a head's features is turned by one angle."""

import math

import numpy as np

from repro.compilers.shipped_reference.call import Call, Meanings, epsilon
from repro.model.arrays import Array
from repro.model.kernel import Values
from repro.model.workloads.shipped import SCALINGS, THETA, Scaling

_FACTORS = Values(4, 16, divisor=4)


def rotated(heads: Array, positions: Array, scaling: Scaling, factors: Array | float = 1.0) -> Array:
    """Rotate an array of tokens by heads by features. `factors` slow each pair down."""
    half = heads.shape[-1] // 2
    angles = positions[:, None, None] * _frequencies(half, scaling) / factors
    are_neighbours = scaling in ("gptj", "llama4")
    one, other = (
        (np.s_[..., ::2], np.s_[..., 1::2]) if are_neighbours else (np.s_[..., :half], np.s_[..., half:])
    )
    turned = np.empty_like(heads)
    turned[one] = heads[one] * np.cos(angles) - heads[other] * np.sin(angles)
    turned[other] = heads[other] * np.cos(angles) + heads[one] * np.sin(angles)
    return turned


def rotation_error(call: Call) -> float:
    """Return a bound on the error of a rotated feature, for a GPU's fast sine and power of float32."""
    return 1e-3 + 1e-5 * max(call.workload.lengths)


def _frequencies(pairs: int, scaling: Scaling) -> Array:
    plain: Array = THETA ** (-np.arange(pairs) / pairs)
    config = SCALINGS.get(scaling, {})
    if "factor" not in config:
        return plain
    turns = config["original_max_position_embeddings"] * plain / (2 * math.pi)
    if scaling == "yarn":  # its ramp is over the pairs, and so over the logarithm of the turns
        kept = np.log(turns / config["beta_slow"]) / math.log(config["beta_fast"] / config["beta_slow"])
    else:
        low, high = config["low_freq_factor"], config["high_freq_factor"]
        kept = (turns - low) / (high - low)
    kept = np.clip(kept, 0, 1)
    return np.asarray(plain * (kept + (1 - kept) / config["factor"]))


def _rope(call: Call) -> None:
    """Split fused heads into queries, keys and values, and rotate the first two."""
    w = call.workload
    qkv = call.fractions("qkv").reshape(w.tokens, -1, w.width + w.rest)
    positions = np.concatenate([cached + np.arange(new) for new, cached in w.sequences])
    call.give(position_map=positions)
    factors: Array | float = 1.0
    gain, error = 1.0, rotation_error(call)
    if w.kernel == "rope_by_offset":  # it takes all tokens as one sequence, and rounds each product
        positions, error = sum(w.lengths) - w.tokens + np.arange(w.tokens), error + 4 * epsilon(w.dtype)
    if w.scaling == "longrope":
        trained, longest = (SCALINGS["longrope"][f"{it}max_position_embeddings"] for it in ("original_", ""))
        factors = call.fractions("ext_factors", _FACTORS).reshape(2, -1)[0 if w.tokens > trained else 1]
        gain = math.sqrt(1 + math.log(longest / trained, trained))
    turned = np.s_[:, : w.heads + w.kv_heads, : w.width]
    qkv[turned] = gain * rotated(qkv[turned], positions, w.scaling, factors)
    q, k, v = np.split(qkv, [w.heads, w.heads + w.kv_heads], axis=1)
    call.expect("q", q, error)
    call.expect("k", k, error)
    call.expect("v", v)


MEANINGS: Meanings = {"rope": _rope, "rope_by_offset": _rope}
