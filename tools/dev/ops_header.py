"""Writes keen/ops.hpp, which has a C++ function for each op."""

import json
from collections.abc import Iterator
from typing import Any

from op_defs import Argument, Attr, OpDef
from sources import format_cpp

HEAD = """\
// A function for each op, with TensorFlow's names. docs/typed-ops.md explains the signatures.
//
//   Tensor y = ops::MatMul(a, b, {.transpose_a = true});
//   auto [values, indices] = ops::TopKV2(y, 3);
//
// Generated from the source by `cmake --build build --target update-docs`.
#ifndef KEEN_OPS_HPP_
#define KEEN_OPS_HPP_

#include <cstdint>
#include <string>
#include <vector>

#include "keen/cpp/op_call.hpp"
#include "keen/cpp/op_input.hpp"

namespace keen {
inline namespace v1 {
namespace ops {"""
TAIL = """\
}  // namespace ops
}  // namespace v1
}  // namespace keen

#endif  // KEEN_OPS_HPP_
"""
# C++'s keywords, and the macros without parameters that compilers and C's headers define.
RESERVED = frozenset("""
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires return
    short signed sizeof static static_assert static_cast struct switch template this thread_local
    throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t
    while xor xor_eq
    EOF I NULL complex errno linux stderr stdin stdout unix""".split())
ATTR_TYPES = {
    "bool": "bool", "int": "int64_t", "float": "float", "type": "TF_DataType",
    "string": "std::string", "shape": "PartialShape", "tensor": "Tensor", "func": "Function",
}
DTYPES = {
    "f16": "HALF", "bf16": "BFLOAT16", "f32": "FLOAT", "f64": "DOUBLE",
    "c64": "COMPLEX64", "c128": "COMPLEX128",
    **{f"i{bits}": f"INT{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"UINT{bits}" for bits in (8, 16, 32, 64)},
    **{name: name.upper() for name in ("bool", "string", "resource", "variant")},
}


def identifier(name: str) -> str:
    return name + "_" if name in RESERVED else name


def attr_type(attr: Attr) -> str:
    element = ATTR_TYPES[attr.element_kind]
    return f"std::vector<{element}>" if attr.is_list else element


def literal(kind: str, value: Any) -> str:
    if kind == "type":
        return "TF_" + DTYPES[value]
    if kind == "float":
        return f"{float(value)}f"
    if kind == "shape":
        return "PartialShape::UnknownRank()" if value is None else braces("int", value)
    if kind == "tensor":
        return "{}"
    return json.dumps(value)


def braces(kind: str, values: list[Any]) -> str:
    return "{" + ", ".join(literal(kind, value) for value in values) + "}"


def options_struct(op: OpDef) -> str:
    """Every member has an initializer, so that leaving one out draws no warning."""
    members = []
    for attr in op.optional_attrs:
        value = (braces if attr.is_list else literal)(attr.element_kind, attr.default)
        members.append(f"{attr_type(attr)} {identifier(attr.name)} = {value};")
    return f"struct {op.name}Options {{ {' '.join(members)} }};"


def output_type(output: Argument) -> str:
    return "Tensors" if output.is_list else "Tensor"


def outputs_struct(op: OpDef) -> str:
    members = (f"{output_type(output)} {identifier(output.name)};" for output in op.outputs)
    return f"struct {op.name}Outputs {{ {' '.join(members)} }};"


def parameters(op: OpDef) -> Iterator[str]:
    for argument in op.inputs:
        yield f"const {'InputList' if argument.is_list else 'Input'}& {identifier(argument.name)}"
    for attr in op.required_attrs:
        is_small = attr.kind in ("bool", "int", "float", "type")
        passed = attr_type(attr) if is_small else f"const {attr_type(attr)}&"
        yield f"{passed} {identifier(attr.name)}"
    if op.optional_attrs:
        yield f"const {op.name}Options& options = {{}}"


def bound_input(op: OpDef, argument: Argument) -> str:
    """The parameter, and what decides the dtype of numbers in it."""
    parts = [identifier(argument.name)]
    if argument.dtype:
        parts.append(literal("type", argument.dtype))
    elif argument.type_attr:
        parts.append(json.dumps(argument.type_attr))
        default = next(attr.default for attr in op.attrs if attr.name == argument.type_attr)
        if default not in (None, "i32"):
            parts.append(literal("type", default))
    return "{" + ", ".join(parts) + "}"


def call(op: OpDef) -> str:
    inputs = ", ".join(bound_input(op, argument) for argument in op.inputs)
    text = f'detail::OpCall("{op.name}", {{{inputs}}})'
    for attr in op.given_attrs:
        value = ("" if attr.is_required else "options.") + identifier(attr.name)
        text += f'.Set("{attr.name}", {value})'
    return text


def function(op: OpDef) -> str:
    if len(op.outputs) > 1:
        names = braces("string", [output.name for output in op.outputs])
        members = ", ".join(f"results[{i}]" + ("" if output.is_list else "[0]")
                            for i, output in enumerate(op.outputs))
        result = f"{op.name}Outputs"
        body = f"const auto results = {call(op)}.Run({names}); return {{{members}}};"
    elif op.outputs:
        output = op.outputs[0]
        result = output_type(output)
        body = f"return {call(op)}." + (f'Run({{"{output.name}"}})[0];' if output.is_list
                                        else "Result();")
    else:
        result, body = "void", f"{call(op)}.Run({{}});"
    return f"inline {result} {op.name}({', '.join(parameters(op))}) {{ {body} }}"


def declarations(op: OpDef) -> Iterator[str]:
    if op.optional_attrs:
        yield options_struct(op)
    if len(op.outputs) > 1:
        yield outputs_struct(op)
    yield function(op)


def ops_header(ops: list[OpDef]) -> str:
    return format_cpp("\n\n".join([HEAD, *("\n".join(declarations(op)) for op in ops), TAIL]))
