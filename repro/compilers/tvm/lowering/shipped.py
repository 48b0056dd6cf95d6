"""A shipped kernel as the few lines of Python that call TVM's factory for it. Writing them needs no tvm."""

import json
import math
import traceback
from pathlib import Path
from typing import Any

Fields = dict[str, Any]
_LLM = "tvm.relax.frontend.nn.llm"
_DECODE, _PREFILL, _PAGES = (f"{_LLM}._{name}_kernels" for name in ("decode", "prefill", "page"))
_TREE, _ROPE = f"{_LLM}.tree_attn", f"{_LLM}.position_embedding"
_ATTENTION = "{kv_heads}, {heads}, {width}, {dtype}"
# Each kernel's module, its factory, and the arguments that TVM's KV cache passes to that.
_FACTORIES = {
    "paged_decode": (_DECODE, "_attention_decode", _ATTENTION + ", {sliding}, {rope_scaling}, target{pages}"),
    "paged_prefill": (
        _PREFILL,
        "_attention_prefill",
        _ATTENTION + ", {sliding}, {rope_scaling}, target{pages}",
    ),
    "ragged_prefill": (
        _PREFILL,
        "_attention_prefill_ragged",
        "{kv_heads}, {heads}, {features}, {width}, {dtype}, {rope_scaling}, target",
    ),
    "latent_prefill": (
        _PREFILL,
        "_attention_prefill_mla",
        "{heads}, {width}, {rest}, {dtype}, False, target{pages}",
    ),
    "sequence_prefill": (
        _PREFILL,
        "_attention_sequence_prefill",
        _ATTENTION + ", target, causal={causal:d}, sm_scale={width}**-0.5",
    ),
    "padded_prefill": (
        _PREFILL,
        "_attention_sequence_prefill_with_mask",
        _ATTENTION + ", target, sm_scale={width}**-0.5, mask_mode={mask_mode}",
    ),
    "tree_attention": (_TREE, "tree_attn", _ATTENTION + ", {rope_scaling}, target"),
    "paged_tree_attention": (_TREE, "tree_attn_with_paged_kv_cache", _ATTENTION + ", {rope_scaling}, target"),
    "merge_state": (_DECODE, "_merge_state_inplace", "{heads}, {width}, {dtype}, target"),
    "kv_append": (_PAGES, "_kv_cache_transpose_append", "{kv_heads}, {width}, {dtype}{pages}"),
    "latent_kv_append": (_PAGES, "_kv_cache_transpose_append_mla", "{width}, {dtype}{pages}"),
    "kv_fetch": (_PAGES, "_kv_cache_debug_get_kv", "{layers}, {kv_heads}, {width}, {dtype}"),
    "latent_kv_fetch": (_PAGES, "_kv_cache_debug_get_kv_mla", "{layers}, {width}, {dtype}"),
    "page_copy": (_PAGES, "_copy_single_page", "{kv_heads}, {page_size}, {width}, {dtype}, target"),
    "latent_page_copy": (_PAGES, "_copy_single_page_mla", "{page_size}, {width}, {dtype}, target"),
    "kv_compaction": (_PAGES, "_compact_kv_copy", "{kv_heads}, {width}, {dtype}, target{pages}"),
    "rope": (
        _ROPE,
        "{model}_rope_with_position_map",
        "{theta}, 1.0, {features}, {heads}, {kv_heads}, {dtype}, {rope_scaling}, {width}",
    ),
    "multinomial": ("tvm.relax.backend.gpu_generic", "gpu_multinomial_from_uniform", "{dtype}, {dtype}"),
}
# TVM makes this function only inside a model.
_ROPE_BY_OFFSET = """from tvm.relax.frontend import nn
from tvm.relax.frontend.nn.llm.position_embedding import llama_rope

class Rope(nn.Module):
    def forward(self, qkv, total_seq_len):
        return llama_rope(qkv, total_seq_len, {theta}, 1.0, {heads}, {kv_heads}, {rope_scaling}, {width})

qkv = nn.spec.Tensor((1, {sizes[seq_len]}, {fused_heads}, {features}), {dtype})
func = Rope().export_tvm({{"forward": {{"qkv": qkv, "total_seq_len": int}}}})[0]["llama_rope"]
"""


def is_shipped(workload: Fields) -> bool:
    return "kernel" in workload


def is_refused(error: Exception) -> bool:
    """Whether a factory turned its parameters down on purpose, as that of a prefill does some widths."""
    raised_at = traceback.extract_tb(error.__traceback__)[-1]
    is_in_factory = Path(raised_at.filename).parent.name == "llm"
    return is_in_factory and (raised_at.line or "").startswith("raise ValueError")


def shipped_source(workload: Fields) -> str:
    """Return Python that imports what it needs, and leaves the PrimFunc in `func`.

    `workload` is `plain()` of a Shipped, whose fields are numbers and fixed words, so no text gets in.
    """
    values = _values(workload)
    if workload["kernel"] == "rope_by_offset":
        return _ROPE_BY_OFFSET.format(**values)
    module, factory, arguments = (part.format(**values) for part in _FACTORIES[workload["kernel"]])
    lines = [f"from {module} import {factory}"]
    if "target" in arguments:  # a factory reads only its kind and its limit on threads
        lines += ["from tvm.target import Target", "", 'target = Target({"kind": "cuda", "arch": "sm_90"})']
    return "\n".join([*lines, f"func = {factory}({arguments})", ""])


def _values(w: Fields) -> Fields:
    """Return the fields, and what follows from them, in the form in which each is printed."""
    scaling, heads = dict(w["rope_scaling"]), w["kv_heads"] * w["group"]
    if w["scaling"] == "yarn":  # as the KV cache adds it
        scaling["inv_theta_log_scale"] = 1 / (2 * math.log(w["theta"]))
    return w | {
        "heads": heads,
        "fused_heads": heads + 2 * w["kv_heads"],
        "features": w["width"] + w["rest"],
        "dtype": json.dumps(w["dtype"]),
        "rope_scaling": json.dumps(scaling),
        "pages": "" if w["page_size"] == 16 else f", page_size={w['page_size']}",
        "mask_mode": json.dumps("causal_padded_left" if w["causal"] else "padded"),
        "model": "llama4" if w["scaling"] == "llama4" else "llama",
    }
