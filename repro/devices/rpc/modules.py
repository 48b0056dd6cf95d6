"""Loading a cubin or PTX as a module of the server's TVM. It has no host code, so needs no compiler there."""

import json
import struct
from collections.abc import Iterable, Mapping, Sequence

from repro.devices.rpc.link import LinkError
from repro.devices.rpc.session import Session
from repro.devices.rpc.values import Word, sized
from repro.model.architectures import STATIC_SHARED_BYTES
from repro.model.kernel import Launch

_AXES = tuple(f"{level}.{axis}" for level in ("blockIdx", "threadIdx") for axis in "xyz")
_FROM_FILES = ("runtime.module.loadfile_ptx", "ffi.Module.load_from_file.ptx")
_FROM_BYTES = "ffi.Module.load_from_bytes.cuda"  # from 0.25 there is no other way
# Every argument is declared so. The driver copies as many of its bytes as the parameter has, so this
# passes pointers, and the scalars that TVM has no way to pass.
_INT64 = struct.pack("<BBH", 0, 64, 1)


class Module:
    """A module on the server. The driver loads it at the first launch, so a bad image fails there."""

    def __init__(self, session: Session, image: bytes, launches: Iterable[Launch]) -> None:
        self._session = session
        counts = {launch.function: len(launch.arguments) for launch in launches}
        from_files = any(map(session.function, _FROM_FILES))
        self._held = [(_upload if from_files else _send)(session, image, counts)]
        self._functions: dict[str, Word] = {}

    def launch(self, launch: Launch, arguments: Sequence[int]) -> None:
        """Launch without waiting. `arguments` are addresses, and the bits of scalars."""
        name, shared = launch.function, launch.dynamic_shared_bytes
        # TVM raises the limit of shared memory only at the first call of each handle.
        if name not in self._functions or shared >= STATIC_SHARED_BYTES:
            handle = self._session.call("tvm.rpc.server.ModuleGetFunction", self._held[0], name, 0)
            self._functions[name] = handle
            self._held.append(handle)
        self._session.call(self._functions[name], *arguments, *launch.grid, *launch.block, shared)

    def unload(self) -> None:
        """Release the module's handles. Do not call it after a trap, when it can abort the server."""
        while self._held:
            self._session.release(self._held.pop())


def _send(session: Session, image: bytes, counts: Mapping[str, int]) -> Word:
    if session.function(_FROM_BYTES) is None:
        raise LinkError(f"{session.link.peer} cannot load CUDA modules", "run a TVM built with CUDA there")
    tags = _listed([sized(tag.encode()) for tag in (*_AXES, "tirx.use_dyn_shared_memory")])
    functions = [
        sized(name.encode()) * 2 + _listed([_INT64] * count) + tags + _listed([])
        for name, count in counts.items()
    ]
    form = b"cubin" if image.startswith(b"\x7fELF") else b"ptx"
    module: Word = session.call(_FROM_BYTES, sized(form) + _listed(functions) + sized(image))
    return module


def _upload(session: Session, image: bytes, counts: Mapping[str, int]) -> Word:
    tags = [*_AXES, "tir.use_dyn_shared_memory"]
    functions = {
        name: {"name": name, "arg_types": ["int64"] * count, "launch_param_tags": tags}
        for name, count in counts.items()
    }
    described = json.dumps({"tvm_version": "0.1.0", "func_info": functions}).encode()
    # The name only chooses TVM's loader. The driver tells a cubin from PTX by its content.
    for name, content in (("kernel.ptx", image), ("kernel.tvm_meta.json", described)):
        session.call("tvm.rpc.server.upload", name, content)
    module: Word = session.call("tvm.rpc.server.load_module", "kernel.ptx")
    return module


def _listed(items: Sequence[bytes]) -> bytes:
    return struct.pack("<Q", len(items)) + b"".join(items)
