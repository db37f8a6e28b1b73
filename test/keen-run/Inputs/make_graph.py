"""Prints a GraphDef in which one branch has ops that do not exist."""

import sys


def field(number, payload):
    return bytes([number << 3 | 2, len(payload)]) + payload


def node(name, op, source=None, type_attr=b"T"):
    is_float = field(5, field(1, type_attr) + field(2, b"\x30\x01"))
    return field(
        1, field(1, name) + field(2, op) + (field(3, source) if source else b"") + is_float
    )


sys.stdout.buffer.write(
    node(b"x", b"Placeholder", type_attr=b"dtype")
    + node(b"square", b"Square", b"x")
    + node(b"curious", b"Curious", b"x")
    + node(b"odd", b"\x1b[H" if "--escape" in sys.argv else b"Odd", b"curious")
)
