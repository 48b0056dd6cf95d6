"""Attention over pages, ragged tensors, padded batches and trees of tokens, and the merge of two results."""

import math

import numpy as np

from repro.compilers.shipped_reference.call import Call, Meanings, epsilon, offsets
from repro.compilers.shipped_reference.rotation import rotated, rotation_error
from repro.model.arrays import Array

_ERROR = 2e-4  # of sums and exponentials in float32, on scores of a few units
_SINKS = 2  # the first tokens of a sequence, which its sliding window keeps


def _attend(queries: Array, keys: Array, values: Array, visible: Array) -> tuple[Array, Array]:
    """Return the output and the base-2 logarithm of each softmax's sum. Both are NaN where no key is visible.

    The three tensors are tokens by heads by features, and `visible` is queries by keys.
    """
    group = queries.shape[1] // keys.shape[1]
    keys, values = (np.repeat(each, group, axis=1).swapaxes(0, 1) for each in (keys, values))
    scores = queries.swapaxes(0, 1) @ keys.swapaxes(1, 2) / math.sqrt(queries.shape[-1])
    weights = np.exp(scores) * visible
    sums = np.where(visible.any(axis=1), weights.sum(axis=-1), np.nan)
    return (weights @ values / sums[..., None]).swapaxes(0, 1), np.log2(sums).T


def _mask(queries: int, keys: int, is_causal: bool) -> Array:
    """Return which keys each query sees. The queries are the last tokens."""
    return np.tri(queries, keys, keys - queries if is_causal else keys, dtype=bool)


def _tree(call: Call, count: int) -> tuple[Array, Array]:
    """Return a forest of tokens: which of them each descends from or is, and each one's depth-first span."""
    descends = np.eye(count, dtype=bool)
    for node, back in enumerate(call.integers(count, 3)):
        if node > back:
            descends[node] |= descends[node - back - 1]
    order = sorted(range(count), key=lambda node: list(np.flatnonzero(descends[node])))
    first = np.argsort(order)
    return descends, np.stack([first, first + descends.sum(axis=0)], axis=1)


def _keys_and_values(call: Call) -> list[tuple[Array, Array]]:
    """Fill the pages or the ragged tensors, and return what each sequence attends to."""
    w = call.workload
    if "pages" not in call.buffers:
        starts = offsets(w.lengths)
        call.give(kv_indptr=starts)
        keys, values = (np.split(call.fractions(name), starts[1:-1]) for name in "kv")
        return list(zip(keys, values, strict=True))
    pages, starts, found = call.fractions("pages"), offsets(w.page_counts), []
    in_last_page = [(length - 1) % w.page_size + 1 for length in w.lengths]
    sinks = [min(_SINKS, cached // 2) * w.sliding for _, cached in w.sequences]
    windows = [(sink + cached) // 2 * w.sliding for sink, (_, cached) in zip(sinks, w.sequences, strict=True)]
    call.give(page_indptr=starts, page_values=call.page_table)
    call.give(page_table_indptr=starts, page_table_values=call.page_table)
    call.give(length_info=np.array([in_last_page, windows, sinks]) if w.sliding else in_last_page)
    for slots, sink, window in zip(call.slots, sinks, windows, strict=True):
        held = pages[call.in_pages(pages, np.concatenate([slots[:sink], slots[window:]]))]
        # A latent token is one head, whose first features are also its value.
        found.append(
            (held[:, None], held[:, None, : w.width]) if held.ndim == 2 else (held[:, 0], held[:, 1])
        )
    return found


def _ragged(call: Call) -> None:
    """Attention in which the queries of all sequences lie in one tensor."""
    w, results, all_positions, spans = call.workload, [], [], []
    starts = offsets(new for new, _ in w.sequences)
    all_queries = np.split(call.fractions("Q" if w.kernel == "paged_decode" else "q"), starts[1:-1])
    for first, (queries, (keys, values)) in enumerate(zip(all_queries, _keys_and_values(call), strict=True)):
        new, visible = len(queries), _mask(len(queries), len(keys), w.causal)
        positions = first + np.arange(len(keys))  # each sequence starts at a position of its own
        if "tree" in w.kernel:
            descends, span = _tree(call, new)
            visible[:, -new:], positions[-new:] = descends, positions[-new] + descends.sum(axis=1) - 1
            spans.append(span)
        if w.rotary:
            queries, keys = rotated(queries, positions[-new:], w.scaling), rotated(keys, positions, w.scaling)
        all_positions.append(positions[-new:])
        results.append(_attend(queries, keys, values, visible))
    call.give(q_indptr=starts, q_rope_position=np.concatenate(all_positions))
    call.give(k_rope_pos_offset=np.arange(len(w.sequences)))
    if spans:
        table = np.pad(np.concatenate(spans), ((0, w.spare_nodes), (0, 0)))
        call.give(mn_indptr=starts, mask=table, tree_order_indptr=starts, tree_order=table)
    # The kernel rounds each rotated feature to its dtype, which moves a score by a few such roundings.
    _expect(call, results, _ERROR + w.rotary * 6 * (epsilon(w.dtype) + rotation_error(call)))


def _batched(call: Call) -> None:
    """Attention over sequences that are padded to one length: on the left under a causal mask."""
    w, results = call.workload, []
    call.give(valid_lens=w.lengths)
    for length, queries, keys, values in zip(w.lengths, *map(call.fractions, "qkv"), strict=True):
        visible = _mask(len(queries), len(keys), w.causal)
        if w.kernel == "padded_prefill":
            is_real = (np.arange(len(keys)) < length)[:: -1 if w.causal else 1]
            visible &= np.outer(is_real, is_real)
        results.append(_attend(queries, keys, values, visible))
    _expect(call, results, _ERROR)


def _expect(call: Call, results: list[tuple[Array, Array]], error: float) -> None:
    for name, parts in zip(("output", "lse"), zip(*results, strict=True), strict=True):
        call.expect(name, np.concatenate(parts), error)


def _merge(call: Call) -> None:
    """Merge attention over two sets of keys, given as outputs with the logarithms of their sums."""
    own, other = (np.exp2(call.fractions(name))[..., None] for name in ("S", "S_other"))
    call.expect("V", (call.fractions("V") * own + call.fractions("V_other") * other) / (own + other), _ERROR)
    call.expect("S", np.log2(own + other), _ERROR)


MEANINGS: Meanings = {
    "paged_decode": _ragged,
    "paged_prefill": _ragged,
    "ragged_prefill": _ragged,
    "latent_prefill": _ragged,
    "tree_attention": _ragged,
    "paged_tree_attention": _ragged,
    "sequence_prefill": _batched,
    "padded_prefill": _batched,
    "merge_state": _merge,
}
