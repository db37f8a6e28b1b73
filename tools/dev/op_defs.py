"""The definitions of the public ops, as keen-op-table prints them."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Argument:
    """An input or an output. The fields that do not apply to it are empty."""

    name: str
    dtype: str
    type_attr: str
    count_attr: str
    type_list_attr: str

    @property
    def is_list(self) -> bool:
        return bool(self.count_attr or self.type_list_attr)


@dataclass
class Attr:
    name: str
    kind: str  # "int", "list(shape)"
    is_required: bool
    default: Any  # see ToJson in op_table.cc
    choices: list[str]

    @property
    def element_kind(self) -> str:
        return self.kind.removeprefix("list(").removesuffix(")")

    @property
    def is_list(self) -> bool:
        return self.kind != self.element_kind


@dataclass
class OpDef:
    name: str
    inputs: list[Argument]
    outputs: list[Argument]
    attrs: list[Attr]
    dtypes: str
    gradient: str
    runs_as: str

    @property
    def given_attrs(self) -> list[Attr]:
        """The attributes that do not follow from the inputs."""
        inferred = {name for argument in self.inputs
                    for name in (argument.type_attr, argument.count_attr, argument.type_list_attr)}
        return [attr for attr in self.attrs if attr.name not in inferred]

    @property
    def required_attrs(self) -> list[Attr]:
        return [attr for attr in self.given_attrs if attr.is_required]

    @property
    def optional_attrs(self) -> list[Attr]:
        return [attr for attr in self.given_attrs if not attr.is_required]


def read_ops(build: Path) -> list[OpDef]:
    """In the order of their names."""
    printed = subprocess.run([build / "bin/keen-op-table"], check=True, stdout=subprocess.PIPE)
    ops = json.loads(printed.stdout)
    for op in ops:
        for field, record in (("inputs", Argument), ("outputs", Argument), ("attrs", Attr)):
            op[field] = [record(**each) for each in op[field]]
    return sorted((OpDef(**op) for op in ops), key=lambda op: op.name)
