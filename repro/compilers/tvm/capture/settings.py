"""Turning a live target and PassContext into a case's Target."""

from dataclasses import dataclass
from typing import Any

import tvm

from repro.compilers.tvm.ir.nodes import Node, cuda_target, kind
from repro.model.errors import InputError
from repro.model.passes import PASS_OPTIONS, TARGET_ATTRIBUTES

_DEFAULT_ARCH = "sm_90"


def is_cuda(target: Any) -> bool:
    return kind(target) == "Target" and target.kind.name == "cuda"


def is_gpu(target: Any) -> bool:
    return kind(target) == "Target" and target.kind.name in ("cuda", "opencl")


def is_for_gpu(function: Node) -> bool:
    target = function.attrs.get("target")
    return not function.attrs.get("tirx.is_host_func") and (target is None or is_gpu(target))


@dataclass(frozen=True)
class Settings:
    """A target and a PassContext. Either may be None, for the default."""

    target: Node = None
    context: Node = None

    @classmethod
    def current(cls, target: Node) -> "Settings":
        return cls(target, tvm.transform.PassContext.current())

    def for_rules(self) -> Node:
        """Return a CUDA target with every limit spelled out, which dlight needs."""
        return cuda_target(**{"arch": _DEFAULT_ARCH} | self._attributes())

    def plain(self) -> dict[str, Any]:
        if self.context is None:
            return {"attributes": self._attributes()}
        # Relax's options have done their work by the time that there are TIR functions.
        config = {
            str(name): _plain(str(name), value)
            for name, value in self.context.config.items()
            if not name.startswith("relax.") and not name.endswith("add_lower_pass")
        }
        options = sorted(name for name in config.keys() & PASS_OPTIONS if config[name] is True)
        return {
            "attributes": self._attributes(),
            "pass_options": options,
            "pass_config": {name: value for name, value in config.items() if name not in options},
            "disabled_passes": list(map(str, self.context.disabled_pass)),
            "required_passes": list(map(str, self.context.required_pass)),
            "opt_level": int(self.context.opt_level),
        }

    def _attributes(self) -> dict[str, Any]:
        given = self.target.attrs if is_cuda(self.target) else {}
        names = (name for name in sorted(TARGET_ATTRIBUTES) if name in given)
        return {name: (str if name == "arch" else int)(given[name]) for name in names}


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, bool | int):
        return value
    if kind(value) == "IntImm":
        return int(value)
    info = getattr(type(value), "__tvm_ffi_type_info__", None)
    if info is None or not info.type_key.endswith("Config"):
        raise InputError(f"the PassContext's option {name} holds objects, which no case can keep")
    return {field.name: _plain(name, field.getter(value)) for field in info.fields}
