"""A task for a machine's ops to run on. It is in the same process, and reached over loopback."""

import ctypes

from c_api import Library

REMOTE_DEVICE = "/job:worker/replica:0/task:1/device:CPU:0"


class Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("length", ctypes.c_size_t)]


def server_def(lib: Library, task: int, worker_address: str) -> bytes:
    tasks = f"{{key: 0 value: '127.0.0.1:0'}}, {{key: 1 value: '{worker_address}'}}"
    text = (
        f"cluster {{job {{name: 'worker' tasks: [{tasks}]}}}} "
        f"job_name: 'worker' task_index: {task} protocol: 'grpc'"
    )
    pointer = lib.checked("TFE_GetServerDef", text.encode())
    buffer = Buffer.from_address(pointer)
    data = ctypes.string_at(buffer.data, buffer.length)
    lib.TF_DeleteBuffer(pointer)
    return data


class RemoteTask:
    def __init__(self, lib: Library) -> None:
        self.lib = lib
        definition = server_def(lib, 1, "127.0.0.1:0")
        server = lib.checked("TF_NewServer", definition, len(definition))
        lib.checked("TF_ServerStart", server)
        self.address: str = lib.TF_ServerTarget(server).decode().removeprefix("grpc://")

    def connect(self, context: int) -> None:
        definition = server_def(self.lib, 0, self.address)
        self.lib.checked("TFE_ContextSetServerDef", context, 0, definition, len(definition))
