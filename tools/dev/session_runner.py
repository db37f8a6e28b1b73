"""Runs a SavedModel through TensorFlow's C API, for compare_saved_model.py.

Its arguments are a library and a folder. It reads a pickled list of runs, and writes their results.
"""

import ctypes
import pickle
import sys
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any

# A TF_DataType, a shape, and the elements: a list of strings, or else their bytes.
Value = tuple[int, list[int], bytes | list[bytes]]
# The feeds by the names of their tensors, and the name of the tensor to fetch for each key.
Run = tuple[dict[str, Value], dict[str, str]]

TF_STRING = 7
STRING_BYTES = 24  # of a TF_TString


class Output(ctypes.Structure):
    _fields_ = [("oper", c_void_p), ("index", c_int)]


class Session:
    def __init__(self, library: str, folder: str) -> None:
        self.library = ctypes.CDLL(library)
        self.status = self.pointer("TF_NewStatus")
        self.graph = self.pointer("TF_NewGraph")
        self.session = self.pointer(
            "TF_LoadSessionFromSavedModel", self.pointer("TF_NewSessionOptions"), None,
            folder.encode(), (c_char_p * 1)(b"serve"), 1, self.graph, None, self.status)
        self.check()

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        function = self.library[name]
        function.restype = result
        return function(*arguments)

    def pointer(self, name: str, *arguments: Any) -> c_void_p:
        return c_void_p(self.call(name, c_void_p, *arguments))

    def check(self) -> None:
        if self.call("TF_GetCode", c_int, self.status) != 0:
            sys.exit(self.call("TF_Message", c_char_p, self.status).decode())

    def outputs(self, names: list[str]) -> Any:
        parts = [name.rpartition(":") for name in names]
        return (Output * len(names))(*(
            Output(self.pointer("TF_GraphOperationByName", self.graph, node.encode()), int(index))
            for node, _, index in parts))

    def to_tensor(self, value: Value) -> c_void_p:
        dtype, shape, data = value
        size = len(data) * (STRING_BYTES if dtype == TF_STRING else 1)
        tensor = self.pointer("TF_AllocateTensor", dtype, (c_int64 * len(shape))(*shape),
                              len(shape), c_size_t(size))
        start = self.call("TF_TensorData", c_void_p, tensor)
        if isinstance(data, bytes):
            ctypes.memmove(start, data, size)
            return tensor
        for i, text in enumerate(data):
            cell = c_void_p(start + i * STRING_BYTES)
            self.call("TF_StringInit", None, cell)
            self.call("TF_StringCopy", None, cell, text, c_size_t(len(text)))
        return tensor

    def from_tensor(self, tensor: c_void_p) -> Value:
        dtype = self.call("TF_TensorType", c_int, tensor)
        shape = [self.call("TF_Dim", c_int64, tensor, axis)
                 for axis in range(self.call("TF_NumDims", c_int, tensor))]
        start = self.call("TF_TensorData", c_void_p, tensor)
        if dtype != TF_STRING:
            size = self.call("TF_TensorByteSize", c_size_t, tensor)
            return dtype, shape, ctypes.string_at(start, size)
        cells = [c_void_p(start + i * STRING_BYTES)
                 for i in range(self.call("TF_TensorElementCount", c_int64, tensor))]
        return dtype, shape, [ctypes.string_at(self.pointer("TF_StringGetDataPointer", cell),
                                               self.call("TF_StringGetSize", c_size_t, cell))
                              for cell in cells]

    def run(self, feeds: dict[str, Value], fetches: dict[str, str]) -> dict[str, Value]:
        values = (c_void_p * len(feeds))(*map(self.to_tensor, feeds.values()))
        results = (c_void_p * len(fetches))()
        self.call("TF_SessionRun", None, self.session, None, self.outputs(list(feeds)), values,
                  len(feeds), self.outputs(list(fetches.values())), results, len(fetches), None, 0,
                  None, self.status)
        self.check()
        return {key: self.from_tensor(c_void_p(result)) for key, result in zip(fetches, results)}


def main() -> None:
    session = Session(sys.argv[1], sys.argv[2])
    pickle.dump([session.run(*run) for run in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)


if __name__ == "__main__":
    main()
