"""Writes docs/ops.md."""

import json
from collections.abc import Iterator
from typing import Any

from op_defs import Argument, Attr, OpDef

LEGEND = """\
Keen has these {count} of TensorFlow's ops, with TensorFlow's names, arguments and attributes.
[Compatibility](compatibility.md#ops) lists the differences. In C++, each is
[a function](typed-ops.md) in `keen/ops.hpp`.

- **Inputs** and **outputs** are in order. After the colon comes a dtype, or the attribute that
  holds it. `N * T` is a list of `N` tensors of the dtype `T`, and `Tin...` is a list whose dtypes
  are in the attribute `Tin`.
- **Attributes** leaves out those that follow from the inputs. A required one has its kind after a
  colon, and an optional one has its default after `=`. The other strings that it allows follow in
  parentheses. A shape of `?` has an unknown rank.
- **Dtypes** are those of the op's main type attribute. `floats` means f16, bf16, f32 and f64, and
  `complex` means c64 and c128. `integers` means the `signed` and `unsigned` ones of 8 to 64 bits.
  `values` means every dtype except resources and variants.
- **Gradient** is `none` if no gradient flows through the op, as in TensorFlow. It is `error` if
  asking for the gradient fails with NOT_FOUND.
- **Runs as** says how the op is implemented. A *compiled* op fuses with its neighbours. A *host
  op* is a C++ function, and the inputs that it reads are computed before it runs. The host ops
  on variables, random state and segments only look at state or sizes, and leave the arithmetic to
  compiled ops. A *composite* calls other ops."""
COLUMNS = """\
| Op | Inputs | Attributes | Outputs | Dtypes | Gradient | Runs as |
|---|---|---|---|---|---|---|"""


def describe_argument(argument: Argument) -> str:
    if argument.type_list_attr:
        return f"`{argument.name}: {argument.type_list_attr}...`"
    count = f"{argument.count_attr} * " if argument.count_attr else ""
    return f"`{argument.name}: {count}{argument.dtype or argument.type_attr}`"


def describe_value(kind: str, value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(describe_value(kind, each) for each in value) + "]"
    if value is None:
        return "?" if kind == "shape" else f"a {kind}"
    return str(value) if kind in ("type", "float") else json.dumps(value)


def describe_attr(attr: Attr) -> str:
    if attr.is_required:
        text = f"`{attr.name}: {attr.kind}`"
    else:
        text = f"`{attr.name} = {describe_value(attr.element_kind, attr.default)}`"
    others = [json.dumps(choice) for choice in attr.choices if choice != attr.default]
    return f"{text} ({', '.join(others)})" if others else text


def row(op: OpDef) -> str:
    cells = (op.name, "<br>".join(map(describe_argument, op.inputs)),
             "<br>".join(map(describe_attr, op.required_attrs + op.optional_attrs)),
             "<br>".join(map(describe_argument, op.outputs)), op.dtypes, op.gradient, op.runs_as)
    return "| " + " | ".join(cells) + " |"


def ops_page(ops: list[OpDef]) -> Iterator[str]:
    yield "# Ops"
    yield LEGEND.format(count=len(ops))
    yield "\n".join([COLUMNS, *map(row, ops)])
