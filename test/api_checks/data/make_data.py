"""Writes the serialized FunctionDefs beside this file. Needs the tensorflow Python package."""

from pathlib import Path

from google.protobuf import text_format
from tensorflow.core.framework import function_pb2

FLOAT, INT, BOOL = "type: DT_FLOAT", "type: DT_INT32", "type: DT_BOOL"
RESOURCE = "type: DT_RESOURCE"
ANY = "type_attr: 'T'"
LOOP = {"i": INT, "n": INT, "x": FLOAT}
CPU = "/job:localhost/replica:0/task:0/device:CPU:"


def node(name, op, inputs=(), device="", **attrs):
    fields = [f"input: '{source}'" for source in inputs]
    fields += [f"attr {{ key: '{key}' value {{ {value} }} }}" for key, value in attrs.items()]
    return f"node_def {{ name: '{name}' op: '{op}' device: '{device}' {' '.join(fields)} }}"


def function(name, inputs, outputs, nodes, signature="", effect=None):
    """`inputs` maps names to types, and `outputs` to a type and a source. `effect` names a node."""
    header = [f"name: '{name}'", signature]
    header += [f"input_arg {{ name: '{arg}' {dtype} }}" for arg, dtype in inputs.items()]
    body = list(nodes)
    for arg, (dtype, source) in outputs.items():
        header.append(f"output_arg {{ name: '{arg}' {dtype} }}")
        body.append(f"ret {{ key: '{arg}' value: '{source}' }}")
    if effect:
        header.append(f"is_stateful: true control_output: '{effect}'")
        body.append(f"control_ret {{ key: '{effect}' value: '{effect}' }}")
    text = f"signature {{ {' '.join(header)} }} {' '.join(body)}"
    return text_format.Parse(text, function_pb2.FunctionDef()).SerializeToString(deterministic=True)


def one_op(name, op, inputs, result):
    return function(name, {"x": FLOAT}, {"y": (FLOAT, result)}, [node("n", op, inputs, T=FLOAT)])


FILES = {
    "twice": one_op("Twice", "AddV2", ["x", "x"], "n:z:0"),
    # Another body under the same name.
    "twice_squares": one_op("Twice", "Mul", ["x", "x"], "n:z:0"),
    "negate": one_op("Negate", "Neg", ["x"], "n:y:0"),
    "sum_and_product": function(
        "SumAndProduct",
        {"a": FLOAT, "b": FLOAT},
        {"s": (FLOAT, "add:z:0"), "p": (FLOAT, "mul:z:0")},
        [node("mul", "Mul", ["a", "b"], T=FLOAT), node("add", "AddV2", ["a", "b"], T=FLOAT)],
    ),
    "square_any": function(
        "SquareAny",
        {"x": ANY},
        {"y": (ANY, "n:z:0")},
        [node("n", "Mul", ["x", "x"], T="placeholder: 'T'")],
        signature="attr { name: 'T' type: 'type' }",
    ),
    "four_times": function(
        "FourTimes",
        {"x": FLOAT},
        {"y": (FLOAT, "outer:y:0")},
        [node("inner", "Twice", ["x"]), node("outer", "Twice", ["inner:y:0"])],
    ),
    "loop_cond": function(
        "LoopGoesOn", LOOP, {"more": (BOOL, "n1:z:0")}, [node("n1", "NotEqual", ["i", "n"], T=INT)]
    ),
    "loop_body": function(
        "LoopStep",
        LOOP,
        {"i2": (INT, "next:z:0"), "n2": (INT, "n"), "x2": (FLOAT, "twice:z:0")},
        [
            node(
                "one",
                "Const",
                dtype=INT,
                value="tensor { dtype: DT_INT32 tensor_shape {} int_val: 1 }",
            ),
            node("next", "AddV2", ["i", "one:output:0"], T=INT),
            node("twice", "AddV2", ["x", "x"], T=FLOAT),
        ],
    ),
    "bump": function(
        "Bump",
        {"v": RESOURCE, "x": FLOAT},
        {},
        [node("add", "AssignAddVariableOp", ["v", "x"], dtype=FLOAT)],
        effect="add",
    ),
    "guarded": function(
        "Guarded",
        {"ok": BOOL, "x": FLOAT},
        {"y": (FLOAT, "n:output:0")},
        [
            node("guard", "Assert", ["ok", "x"], T="list { type: DT_FLOAT }"),
            node("n", "Identity", ["x"], T=FLOAT),
        ],
        effect="guard",
    ),
    "guarded_reduce": function(
        "GuardedReduce",
        {"ok": BOOL, "x": FLOAT},
        {"y": (FLOAT, "n:data:0")},
        [
            node("guard", "Assert", ["ok", "x"], T="list { type: DT_FLOAT }"),
            node(
                "n",
                "CollectiveReduce",
                ["x", "^guard"],
                T=FLOAT,
                group_size="i: 2",
                group_key="i: 1",
                instance_key="i: 1",
                merge_op="s: 'Add'",
                final_op="s: 'Id'",
                subdiv_offsets="list {}",
            ),
        ],
        signature="is_stateful: true",
    ),
    "sum_packed_local": function(
        "SumPacked",
        {"v": RESOURCE},
        {"y": (FLOAT, "sum:z:0")},
        [
            node("a", "ReadVariableOp", ["v"], CPU + "0", dtype=FLOAT),
            node("b", "ReadVariableOp", ["v"], CPU + "1", dtype=FLOAT),
            node("sum", "AddV2", ["a:value:0", "b:value:0"], T=FLOAT),
        ],
        signature="is_stateful: true",
    ),
}

if __name__ == "__main__":
    for file_name, data in FILES.items():
        (Path(__file__).parent / f"{file_name}.pb").write_bytes(data)
