"""The kernels that move tokens into, out of and within the pages of a KV cache. All are exact."""

import numpy as np

from repro.compilers.shipped_reference.call import Call, Meanings, offsets
from repro.model.arrays import Array

_NOT_STORED = -1  # the slot of a new token that has already left the sliding window


def _new_slots(call: Call) -> Array:
    pairs = zip(call.slots, call.workload.sequences, strict=True)
    return np.concatenate([slots[cached:] for slots, (_, cached) in pairs])


def _append(call: Call) -> None:
    pages, slots, skipped = call.fractions("pages"), _new_slots(call), int(call.workload.sliding)
    if pages.ndim == 3:
        tokens = call.fractions("kv_data")
    else:
        tokens = np.stack([call.fractions("k_data"), call.fractions("v_data")], axis=1)
    slots[:skipped] = _NOT_STORED
    call.give(position_map=slots)
    pages[call.in_pages(pages, slots[skipped:])] = tokens[skipped:]
    call.expect("pages", pages)


def _fetch(call: Call) -> None:
    pages, slots = call.fractions("pages"), np.concatenate(call.slots)
    call.give(position_map=slots)
    held = pages[call.in_pages(pages, slots)]
    is_latent = pages.ndim == 3
    parts = (
        {"compressed_kv_with_k_pe_data": held} if is_latent else {"k_data": held[:, 0], "v_data": held[:, 1]}
    )
    for name, part in parts.items():
        layers = call.fractions(name)
        layers[int(call.workload.sizes["layer_id"])] = part
        call.expect(name, layers)


def _copy_page(call: Call) -> None:
    w = call.workload
    places = np.arange(int(w.sizes["copy_length"]))
    _move(call, *(int(w.sizes[name]) * w.page_size + places for name in ("src_page_id", "tgt_page_id")))


def _compact(call: Call) -> None:
    """Move each sequence's new tokens to its front, as when a path through a tree of tokens is accepted."""
    counts = [new for new, _ in call.workload.sequences]
    sources = _new_slots(call)
    targets = np.concatenate([slots[:count] for slots, count in zip(call.slots, counts, strict=True)])
    call.give(copy_length_indptr=offsets(counts), copy_src_dst_pos=np.stack([sources, targets]))
    _move(call, sources, targets)


def _move(call: Call, sources: Array, targets: Array) -> None:
    pages = call.fractions("pages")
    pages[call.in_pages(pages, targets)] = pages[call.in_pages(pages, sources)]
    call.expect("pages", pages)


MEANINGS: Meanings = {
    "kv_append": _append,
    "latent_kv_append": _append,
    "kv_fetch": _fetch,
    "latent_kv_fetch": _fetch,
    "page_copy": _copy_page,
    "latent_page_copy": _copy_page,
    "kv_compaction": _compact,
}
