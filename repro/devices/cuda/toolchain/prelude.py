"""What goes before a kernel's source, and cheap stand-ins for the headers that it includes."""

_INTEGERS = {
    "int8_t": "signed char",
    "uint8_t": "unsigned char",
    "int16_t": "short",
    "uint16_t": "unsigned short",
    "int32_t": "int",
    "uint32_t": "unsigned int",
    "int64_t": "long long",
    "uint64_t": "unsigned long long",
}

_LIMITS = "#include <cuda/std/limits>\n"
# TVM's runtime gives NVRTC these names too, and generated code relies on them.
_PRELUDE = (
    f"#include <cuda/std/cstdint>\n{_LIMITS}"
    + "".join(f"using cuda::std::{name};\n" for name in _INTEGERS)
    + "#define __asm__ asm\n#define __volatile__ volatile\n"
    + "#define INFINITY (::cuda::std::numeric_limits<float>::infinity())\n"
)

# The layout of cuda.h, which NVRTC cannot include.
_TENSOR_MAP = "typedef struct alignas(64) CUtensorMap_st { unsigned long long opaque[16]; } CUtensorMap;\n"

# Parsing libcu++ takes most of a small kernel's compile time. TVM's vectors of 8-bit floats use `is_same`.
# The other traits are only declared, so a kernel that uses one fails to compile and gets the real headers.
_TRAITS = """
template <class, class> struct is_same { static constexpr bool value = false; };
template <class A> struct is_same<A, A> { static constexpr bool value = true; };
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <class> struct is_integral;
template <class> struct is_signed;
template <class> struct is_unsigned;
template <class> struct is_floating_point;
template <bool, class = void> struct enable_if;
template <bool, class, class> struct conditional;
"""
SLIM_HEADERS = {
    f"cuda/std/{name}": f"#pragma once\nnamespace cuda::std {{\n{body}\n}}\n"
    for name, body in {
        "cstdint": "\n".join(f"using {name} = {builtin};" for name, builtin in _INTEGERS.items()),
        "type_traits": _TRAITS,
        "limits": "template <class> struct numeric_limits;",
    }.items()
}


def prelude_for(source: str, limits: bool = True) -> str:
    return (_PRELUDE if limits else _PRELUDE.replace(_LIMITS, "")) + _TENSOR_MAP * ("CUtensorMap" in source)
