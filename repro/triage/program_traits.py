"""What an error's text reveals of the program that printed it: library, TVM release, platform."""

from functools import cache
from typing import Literal

Trait = Literal[
    "tvm",
    "before 0.8",
    "before 0.20",  # has Relay or TE schedules
    "before 0.25",
    "from 0.25",
    "relax",
    "model",  # builds or runs a whole model, whose schedules are TVM's own
    "triton",
    "pytorch",
    "cupy",
    "rpc",
    "dynamic",  # uses dynamic shared memory
    "device query",  # a template asked the device for an attribute while it was built
    "prebuilt",  # the kernel is a library's, compiled along with TVM
    "opencl",
    "not cuda",
    "not linux",
]
ProgramTraits = frozenset[Trait]

# Searched for in the text without white space, in lower case, and with `/` in paths.
_KEYWORDS: dict[Trait, list[bytes]] = {
    "tvm": b"tvm checkfailed cudalauncherror meta_schedule localrunner localbuilder".split(),
    "before 0.8": b"nnvm _ctypes/function.py".split(),
    "before 0.20": b"tvm/relay/ relay.build tvm::relay autotvm auto_scheduler te_schedule dmlc".split()
    + b"te/schedule create_schedule operateonitervar invalidschedule".split(),
    "before 0.25": b"tvm/_ffi tvm._ffi tvm::tir:: /tir/ tvm.tir. tvm/meta_schedule tvm/dlight".split()
    + b"tvm::meta_schedule tvm::runtime::internalerror tvm::runtime::ndarray".split(),
    "from 0.25": [b"tirx"],
    "relax": b"tvm/relax/ relax. relax:: mlc_llm".split(),
    "model": b"vm_build.py relax.build relax_vm runtime::vm vm[ mlc_llm relay.build".split()
    + b"relay/build_module graphexecutor graph_executor graph_runtime func_name=fuse tvmgen_ ai.mlc.".split(),
    "triton": b"triton outofresource:".split(),
    "pytorch": b"torch runtimeerror:cudaerror: runtimeerror:hiperror: tensor-likes c10::".split(),
    "cupy": [b"cupy"],
    "rpc": [b"rpc"],
    "dynamic": [b"dynamicsharedmemory"],
    "prebuilt": b"thrust tmpstorage radix_sort inclusive_scan cutlass flashinfer".split(),
    "opencl": b"opencl clenqueue clbuild".split(),
    "not cuda": b"opencl vulkan vk_error metal iogpu rocm hiperror hsa_ gpunode target='llvm".split()
    + b'target="llvm codegenllvm codegencpu'.split(),
    "not linux": b'"c:/ "d:/ ]c:/ ]d:/ .dll .exe" windowsfatal lastexitcode 0xc0000 code-107374'.split()
    + b".dylib /users/ iogpu .java:".split(),
}
_ENDS_BYTES = 1 << 13


def traits_in(flat: bytes) -> ProgramTraits:
    """Return the traits whose keywords occur in `flat`, an error's text without white space."""
    text = (flat if len(flat) < 2 * _ENDS_BYTES else flat[:_ENDS_BYTES] + flat[-_ENDS_BYTES:]).lower()
    text = text.replace(b"\\\\", b"/").replace(b"\\", b"/")
    return with_implied(
        *(trait for trait, keywords in _KEYWORDS.items() if any(map(text.__contains__, keywords)))
    )


@cache
def with_implied(*traits: Trait) -> ProgramTraits:
    """Return these traits and those that they imply. Cached, so that findings share one set."""
    found = set(traits)
    if "from 0.25" in found:
        found -= {"before 0.8", "before 0.20", "before 0.25"}
    if "before 0.8" in found:
        found.add("before 0.20")
    if "before 0.20" in found:
        found.add("before 0.25")
    return frozenset(found)
