"""The kernels that TVM ships for language models, each as its name and its parameters."""

import contextlib
from collections.abc import Iterator
from typing import Any, Literal, Self, get_args

from msgspec.structs import asdict, fields, replace

from repro.model import limits
from repro.model.errors import InputError
from repro.model.step import Step
from repro.model.workloads.base import Float, Operator, Pair, Shape

ShippedKernel = Literal[
    "paged_decode",
    "paged_prefill",
    "ragged_prefill",
    "latent_prefill",
    "sequence_prefill",
    "padded_prefill",
    "tree_attention",
    "paged_tree_attention",
    "merge_state",
    "kv_append",
    "latent_kv_append",
    "kv_fetch",
    "latent_kv_fetch",
    "page_copy",
    "latent_page_copy",
    "kv_compaction",
    "rope",
    "rope_by_offset",
    "multinomial",
]
Scaling = Literal[None, "gptj", "llama3", "llama4", "yarn", "longrope"]

THETA = 10000.0
LAYERS = 2  # of the tensors that a fetch fills the last layer of
_BANDS = {"low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 64}
# The `rope_scaling` of a model's configuration. Its lengths are short, so that it matters at small positions.
SCALINGS: dict[Scaling, dict[str, Any]] = {
    "gptj": {},
    "llama3": {"factor": 8.0, **_BANDS},
    "llama4": {"factor": 16.0, **_BANDS},
    "yarn": {"factor": 4.0, "beta_fast": 32, "beta_slow": 1, "original_max_position_embeddings": 4096},
    "longrope": {"original_max_position_embeddings": 8, "max_position_embeddings": 64},
}
_HEADS = ("kv_heads", "group")
_ROTATION = ("rotary", "scaling")
# The fields that each kernel takes, beside `dtype`, `width` and `sequences`.
PARAMETERS: dict[ShippedKernel, tuple[str, ...]] = {
    "paged_decode": (*_HEADS, *_ROTATION, "page_size", "sliding"),
    "paged_prefill": (*_HEADS, *_ROTATION, "page_size", "sliding", "causal"),
    "ragged_prefill": (*_HEADS, *_ROTATION, "rest", "causal"),
    "latent_prefill": ("group", "rest", "page_size", "causal"),
    "sequence_prefill": (*_HEADS, "causal"),
    "padded_prefill": (*_HEADS, "causal"),
    "tree_attention": (*_HEADS, *_ROTATION, "spare_nodes"),
    "paged_tree_attention": (*_HEADS, "spare_nodes"),
    "merge_state": ("group",),
    "kv_append": ("kv_heads", "page_size", "sliding"),
    "latent_kv_append": ("page_size", "sliding"),
    "kv_fetch": ("kv_heads", "page_size"),
    "latent_kv_fetch": ("page_size",),
    "page_copy": ("kv_heads", "page_size"),
    "latent_page_copy": ("page_size",),
    "kv_compaction": ("kv_heads", "page_size"),
    "rope": (*_HEADS, "rest", "scaling"),
    "rope_by_offset": (*_HEADS, "rest", "scaling"),
    "multinomial": (),
}
# TVM leaves these to dlight. The others come with their schedule.
_UNSCHEDULED = ("kv_append", "latent_kv_append", "kv_fetch", "latent_kv_fetch", "rope", "rope_by_offset")
WITHOUT_CACHE = ("padded_prefill", "tree_attention", "merge_state", "multinomial")
_MOST_TOKENS = 4096
_MOST_ELEMENTS = 1 << 24


class Shipped(Operator, frozen=True, tag="shipped"):
    """A kernel that TVM's own factory makes. A field that PARAMETERS does not give it keeps its default.

    Each of `sequences` is a count of new tokens and a count of cached ones. A head has `width + rest`
    features. In attention its values have only `width`, and in `rope` only `width` are rotated. For
    `multinomial`, `width` is the vocabulary.
    """

    kernel: ShippedKernel
    width: int
    sequences: tuple[Pair, ...] = ((1, 0),)
    dtype: Float = "float16"
    kv_heads: int = 1
    group: int = 1  # query heads for each of `kv_heads`
    rest: int = 0
    page_size: int = 16
    causal: bool = False
    sliding: bool = False  # some tokens have left a sliding window
    rotary: bool = False  # attention rotates its queries and keys itself
    scaling: Scaling = None
    spare_nodes: int = 0  # unused rows at the end of the table that describes the trees

    def __post_init__(self) -> None:
        for name, allowed in (("kernel", ShippedKernel), ("dtype", Float), ("scaling", Scaling)):
            if getattr(self, name) not in get_args(allowed):
                raise InputError(f"{name} must be one of {', '.join(map(str, get_args(allowed)))}")
        for name, default in self._options().items():
            if name not in ("sequences", "dtype", *PARAMETERS[self.kernel]):
                raise InputError(f"{self.kernel} takes no {name}: leave it at {default}")
        if min(self.width, self.kv_heads, self.group, self.page_size) < 1:
            raise InputError("width, kv_heads, group and page_size must be at least 1")
        if min(self.rest, self.spare_nodes) < 0:
            raise InputError("rest and spare_nodes must be at least 0")
        if not self.sequences or any(new < 1 or cached < 0 for new, cached in self.sequences):
            raise InputError("it needs a sequence, and each needs a new token and no negative cached ones")
        limits.require_at_most("the number of tokens", sum(self.lengths) + self.spare_nodes, _MOST_TOKENS)
        slots = self.pages * self.page_size
        elements = max(slots, len(self.sequences) * max(self.lengths)) * self.heads * (self.width + self.rest)
        limits.require_at_most("the size of the heads of all tokens", elements, _MOST_ELEMENTS)
        self._check_use()

    def _check_use(self) -> None:
        """Refuse what TVM's KV cache never asks of a kernel, and what has no meaning."""
        if self.kernel == "paged_decode" and self.tokens > len(self.sequences):
            raise InputError("paged_decode takes one new token of each sequence")
        if self.kernel in WITHOUT_CACHE and self.tokens < sum(self.lengths):
            raise InputError(f"{self.kernel} takes no cached tokens")
        if self.sliding and self.causal:
            raise InputError("a sliding window is checked only without the causal mask")
        is_rope = self.kernel.startswith("rope")
        if (is_rope and self.width % 2) or (self.rotary and (self.width + self.rest) % 2):
            raise InputError("only an even number of features can be rotated")
        if self.scaling in ("llama4", "longrope") and self.kernel != "rope":
            raise InputError(f"only rope takes the scaling {self.scaling}")
        if self.scaling and not (is_rope or self.rotary):
            raise InputError("a scaling needs rotary")

    @property
    def heads(self) -> int:
        return self.kv_heads * self.group

    @property
    def tokens(self) -> int:
        """The new tokens of all sequences."""
        return sum(new for new, _ in self.sequences)

    @property
    def lengths(self) -> list[int]:
        return [new + cached for new, cached in self.sequences]

    @property
    def page_counts(self) -> list[int]:
        return [-(-length // self.page_size) for length in self.lengths]

    @property
    def pages(self) -> int:
        """The pages of the cache, of which one belongs to no sequence."""
        return sum(self.page_counts) + 1

    @property
    def input_shapes(self) -> tuple[Shape, ...]:
        """The keys and the queries, by which cases are ordered. The function itself has the exact shapes."""
        features = self.width + self.rest
        return (sum(self.lengths), self.kv_heads, features), (self.tokens, self.heads, features)

    @property
    def output_shape(self) -> Shape:
        return self.tokens, self.heads, self.width

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps with which a case builds it as `tvm.compile` does."""
        return (Step("apply_dlight", {"rule": "default"}),) if self.kernel in _UNSCHEDULED else ()

    @property
    def place(self) -> str:
        """The name under which its own defects are told apart. Each scaling is code of its own."""
        return f"{self.kernel} with {self.scaling}" if self.scaling else self.kernel

    @property
    def sizes(self) -> dict[str, int | float]:
        """The values of the function's variables and scalar parameters, by the names that TVM gives them."""
        batch, tokens, keys = len(self.sequences), self.tokens, sum(self.lengths)
        if self.kernel in ("sequence_prefill", "padded_prefill"):
            longest = max(new for new, _ in self.sequences)
            return {"batch_size": batch, "qo_len": longest, "kv_len": max(self.lengths)}
        if self.kernel.endswith(("decode", "prefill", "attention")):
            counts = dict.fromkeys(("B", "batch_size"), batch) | {"batch_size_plus_1": batch + 1}
            counts |= dict.fromkeys(("total_len", "qo_len"), tokens)
            counts |= dict.fromkeys(("tree_size", "total_tree_order_len"), tokens + self.spare_nodes)
            counts |= {"kv_len": keys, "nnz_pages": self.pages - 1, "max_num_pages": self.pages}
            modes = {"causal": int(self.causal), "rotary_mode": int(self.rotary)}
            scales = {"rope_scale": 1.0, "rope_theta": THETA, "sm_scale": (self.width + self.rest) ** -0.5}
            return {**counts, **modes, **scales}
        cache = {"num_pages": self.pages}
        by_job: dict[str, dict[str, int]] = {
            "state": {"N": tokens, "H": self.heads, "D": self.width},
            "append": cache | {"ntoken": tokens},
            "fetch": cache | {"seqlen": keys, "page_size": self.page_size, "layer_id": LAYERS - 1},
            "copy": cache | {"src_page_id": 1, "tgt_page_id": 0, "copy_length": min(keys, self.page_size)},
            "compaction": cache | {"batch_size": batch, "total_copy_length": tokens},
            "rope": {"seq_len": tokens, "apply_rope": 1},
            "offset": {"batch_size": 1, "seq_len": tokens, "total_seq_len": keys},
            "multinomial": {"n": batch, "vocab_size": self.width, "batch_size": tokens},
        }
        return {**by_job[self.kernel.rpartition("_")[2]]}

    def plain(self) -> dict[str, Any]:
        """Its `operator` is its `place`, and `rope_scaling` is as a model's configuration has it."""
        scaling = {"rope_type": self.scaling, **SCALINGS[self.scaling]} if self.scaling else {}
        constants = {"rope_scaling": scaling, "theta": THETA, "layers": LAYERS}
        return {"operator": self.place, **asdict(self), **constants, "sizes": self.sizes}

    def simpler(self) -> Iterator[Self]:
        """Yield the valid workloads that are one step simpler: an option reset, or a number made smaller."""
        changes: list[dict[str, Any]] = [{name: value} for name, value in self._options().items()]
        for name in ("kv_heads", "group"):
            changes += [{name: less} for less in _smaller(getattr(self, name))]
        changes += [{"width": less} for less in (64, 128) if less < self.width]  # others are seldom real
        for at, (new, cached) in enumerate(self.sequences):
            before, after = self.sequences[:at], self.sequences[at + 1 :]
            pairs = [(less, cached) for less in _smaller(new)] + [(new, less) for less in _smaller(cached)]
            changes += [{"sequences": (*before, *one, *after)} for one in [(), *zip(pairs)]]
        for change in changes:
            with contextlib.suppress(InputError):
                yield replace(self, **change)

    def _options(self) -> dict[str, Any]:
        """Return the default of each field that has another value."""
        optional = (each for each in fields(self) if not each.required)
        return {each.name: each.default for each in optional if getattr(self, each.name) != each.default}


def _smaller(number: int) -> list[int]:
    return sorted(less for less in {0, 1, number // 2, number - 1} if 0 <= less < number)
