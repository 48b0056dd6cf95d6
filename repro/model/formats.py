"""The files in which frameworks and TVM save a model. It needs only the standard library."""

import re
from dataclasses import dataclass
from pathlib import Path

from repro.model.errors import InputError


@dataclass(frozen=True)
class Format:
    title: str
    extra: str  # of this package
    packages: tuple[str, ...]  # the first reads the file, and the last runs it
    frontend: str  # TVM's package that imports it
    framework: str  # ours, as "module:class"

    @property
    def remedy(self) -> str:
        return f"pip install 'kernel-repro[{self.extra}]'"


FORMATS = {  # by suffix
    ".onnx": Format(
        "an ONNX model",
        "onnx",
        ("onnx", "onnxruntime"),
        "tvm.relax.frontend.onnx",
        "repro.compilers.tvm.graph.onnx_runtime:Onnx",
    ),
    ".pt2": Format(
        "a program from `torch.export.save`",
        "torch",
        ("torch",),
        "tvm.relax.frontend.torch",
        "repro.compilers.tvm.graph.pytorch:PyTorch",
    ),
}
_NEEDED = "Give the model behind it: an .onnx or .pt2 file, a module from `tvm.ir.save_json`, or a script"
_BUILT = f"a compiled library no longer says what its kernels should compute. {_NEEDED}"
_SOURCE = (
    f"CUDA source says neither how its kernels are launched nor what they should compute. {_NEEDED}. "
    "For a kernel of your own, `repro.Kernel` takes the source with its launches and expected outputs"
)
_WEIGHTS = (
    "TVM imports PyTorch's models only from `torch.export`. "
    "Save it with `torch.export.save(torch.export.export(model, inputs), 'model.pt2')`"
)
_REFUSED = {
    **dict.fromkeys((".so", ".o", ".dll", ".dylib", ".tar", ".cubin", ".fatbin"), _BUILT),
    **dict.fromkeys((".cu", ".cuh", ".ptx"), _SOURCE),
    **dict.fromkeys((".pt", ".pth", ".safetensors"), _WEIGHTS),
}
_SAVED_BY_TVM = re.compile(rb'\W*"(root_index|root|nodes|metadata)"')  # no case file begins so


def is_model_file(path: Path) -> bool:
    """Whether it is one of `FORMATS`, or JSON that TVM saved.

    It raises InputError, which says what is needed instead, for a file that cannot be opened or checked.
    """
    if why := _REFUSED.get(path.suffix.lower()):
        raise InputError(f"{path}: {why}")
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            head = file.read(256).replace(b"\0", b"")  # so that UTF-16 reads alike
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return path.suffix.lower() in FORMATS or _SAVED_BY_TVM.match(head) is not None
