"""Every GPU function of `tvm.relax.frontend.nn.llm` and of TVM's sampling, as a script for `repro run`."""

from typing import Any

import tvm
from tvm import relax
from tvm.relax.backend.gpu_generic import cumsum, sampling
from tvm.relax.frontend import nn
from tvm.relax.frontend.nn.llm import _decode_kernels as decode
from tvm.relax.frontend.nn.llm import _page_kernels as pages
from tvm.relax.frontend.nn.llm import _prefill_kernels as prefill
from tvm.relax.frontend.nn.llm import position_embedding as rope
from tvm.relax.frontend.nn.llm.tree_attn import tree_attn, tree_attn_with_paged_kv_cache

KV_HEADS, HEADS, WIDTH, PAGE, LAYERS, VOCABULARY, HALF = 2, 4, 64, 16, 3, 1000, "float16"
ATTENTION = KV_HEADS, HEADS, WIDTH, HALF
ROTATION = 10000.0, 1.0, WIDTH, HEADS, KV_HEADS, HALF
_LONG = {"original_max_position_embeddings": 8, "max_position_embeddings": 64}
_BANDS = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
# "longrope" is left out: TVM 0.27 raises while it defines that function.
SCALINGS: dict[str, dict[str, Any]] = {
    "gptj": {},
    "llama3": _BANDS | {"original_max_position_embeddings": 8192},
    "yarn": _LONG | {"factor": 4.0, "beta_fast": 32, "beta_slow": 1, "inv_theta_log_scale": 0.0543},
}
limits = {"max_threads_per_block": 1024, "max_shared_memory_per_block": 49152}
target = tvm.target.Target({"kind": "cuda", "arch": "sm_90", **limits})


class Operators(nn.Module):  # type: ignore[misc]
    """The functions that TVM makes only inside a model."""

    def sample(self, ranked: Any, order: Any, top_p: Any, top_k: Any, uniform: Any, rows: Any) -> Any:
        return nn.sample_top_p_top_k_from_sorted_prob(ranked, order, top_p, top_k, uniform, rows)

    def renormalize(self, probability: Any, ranked: Any, top_p: Any, top_k: Any) -> Any:
        return nn.renormalize_top_p_top_k_prob(probability, ranked, top_p, top_k)


def rotation_by_offset() -> Any:
    """The function of `llama_rope`. TVM 0.27 passes it its arguments out of order, so no model exports."""
    builder, shape = relax.BlockBuilder(), (1, 5, HEADS + 2 * KV_HEADS, WIDTH)
    qkv = nn.Tensor.placeholder(shape, "float32")
    with builder.function("main", [qkv._expr]):
        rope.llama_rope(qkv, tvm.tirx.const(9, "int64"), 1e4, 1.0, HEADS, KV_HEADS, {"rope_type": "gptj"})
        builder.emit_func_output(qkv._expr)
    return builder.get()["llama_rope"]


def table(dtype: str) -> Any:
    return nn.spec.Tensor((3, VOCABULARY), dtype)


def column(dtype: str) -> Any:
    return nn.spec.Tensor((3, 1), dtype)


cuts = {"top_p": column("float32"), "top_k": column("int64")}
draws = {"uniform": column("float32"), "rows": column("int64")}
mod, _ = Operators().export_tvm(
    {
        "sample": {"ranked": table("float32"), "order": table("int64"), **cuts, **draws},
        "renormalize": {"probability": table("float32"), "ranked": table("float32"), **cuts},
    }
)
kernels = {
    "decode": decode._attention_decode(*ATTENTION, False, {}, target),
    "decode_sliding": decode._attention_decode(*ATTENTION, True, {}, target),
    "merge_state": decode._merge_state_inplace(HEADS, WIDTH, HALF, target),
    "prefill_paged": prefill._attention_prefill(*ATTENTION, False, {}, target),
    "prefill_paged_sliding": prefill._attention_prefill(*ATTENTION, True, {}, target),
    "prefill_ragged": prefill._attention_prefill_ragged(KV_HEADS, HEADS, WIDTH, WIDTH, HALF, {}, target),
    "prefill_mla": prefill._attention_prefill_mla(HEADS, WIDTH, WIDTH, HALF, False, target),
    "prefill_sequence": prefill._attention_sequence_prefill(*ATTENTION, target, causal=1),
    **{
        f"prefill_{mode}": prefill._attention_sequence_prefill_with_mask(*ATTENTION, target, mask_mode=mode)
        for mode in ("padded", "causal_padded_left")
    },
    "tree": tree_attn(*ATTENTION, {}, target),
    "tree_paged": tree_attn_with_paged_kv_cache(*ATTENTION, {}, target),
    "append": pages._kv_cache_transpose_append(KV_HEADS, WIDTH, HALF),
    "append_mla": pages._kv_cache_transpose_append_mla(WIDTH, HALF),
    "get_kv": pages._kv_cache_debug_get_kv(LAYERS, KV_HEADS, WIDTH, HALF),
    "get_kv_mla": pages._kv_cache_debug_get_kv_mla(LAYERS, WIDTH, HALF),
    "copy_page": pages._copy_single_page(KV_HEADS, PAGE, WIDTH, HALF, target),
    "copy_page_mla": pages._copy_single_page_mla(PAGE, WIDTH, HALF, target),
    "compact": pages._compact_kv_copy(KV_HEADS, WIDTH, HALF, target),
    "rope_by_offset": rotation_by_offset(),
    "rope": rope.llama_rope_with_position_map(*ROTATION, {}),
    **{
        f"rope_{name}": rope.llama_rope_with_position_map(*ROTATION, {"rope_type": name, **scaling})
        for name, scaling in SCALINGS.items()
    },
    "rope_llama4": rope.llama4_rope_with_position_map(
        *ROTATION, {"rope_type": "llama4", **SCALINGS["llama3"]}
    ),
    "multinomial": sampling.gpu_multinomial_from_uniform(),
    "sample_index": sampling.generic_get_sample_index(),
    "cumsum_rows": cumsum.gpu_2d_continuous_cumsum(in_dtype="float32"),
    "cumsum_middle": cumsum.gpu_3d_axis_1_cumsum(in_dtype="float32"),
}
for name, function in kernels.items():
    mod[name] = function.with_attr("global_symbol", name)
