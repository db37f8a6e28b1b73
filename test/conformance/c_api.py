"""A ctypes binding of the part of TensorFlow's C API that cases use, and of Keen's tape."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_float, c_int, c_int64, c_size_t, c_ubyte, c_void_p
from typing import Any

STATUS_NAMES = (
    "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS "
    "PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE "
    "UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED"
).split()

Ptr = c_void_p
Ptrs = POINTER(Ptr)
SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "TF_NewStatus": (Ptr, []),
    "TF_DeleteStatus": (None, [Ptr]),
    "TF_GetCode": (c_int, [Ptr]),
    "TF_Message": (c_char_p, [Ptr]),
    "TF_AllocateTensor": (Ptr, [c_int, POINTER(c_int64), c_int, c_size_t]),
    "TF_DeleteTensor": (None, [Ptr]),
    "TF_TensorType": (c_int, [Ptr]),
    "TF_NumDims": (c_int, [Ptr]),
    "TF_Dim": (c_int64, [Ptr, c_int]),
    "TF_TensorByteSize": (c_size_t, [Ptr]),
    "TF_TensorData": (Ptr, [Ptr]),
    "TF_StringInit": (None, [Ptr]),
    "TF_StringCopy": (None, [Ptr, c_char_p, c_size_t]),
    "TF_StringGetDataPointer": (Ptr, [Ptr]),
    "TF_StringGetSize": (c_size_t, [Ptr]),
    "TFE_NewContextOptions": (Ptr, []),
    "TFE_ContextOptionsSetAsync": (None, [Ptr, c_ubyte]),
    "TFE_DeleteContextOptions": (None, [Ptr]),
    "TFE_NewContext": (Ptr, [Ptr, Ptr]),
    "TFE_DeleteContext": (None, [Ptr]),
    "TFE_NewTensorHandle": (Ptr, [Ptr, Ptr]),
    "TFE_DeleteTensorHandle": (None, [Ptr]),
    "TFE_TensorHandleDataType": (c_int, [Ptr]),
    "TFE_TensorHandleNumDims": (c_int, [Ptr, Ptr]),
    "TFE_TensorHandleDim": (c_int64, [Ptr, c_int, Ptr]),
    "TFE_TensorHandleResolve": (Ptr, [Ptr, Ptr]),
    "TFE_NewOp": (Ptr, [Ptr, c_char_p, Ptr]),
    "TFE_DeleteOp": (None, [Ptr]),
    "TFE_OpSetDevice": (None, [Ptr, c_char_p, Ptr]),
    "TFE_OpAddInput": (None, [Ptr, Ptr, Ptr]),
    "TFE_OpAddInputList": (None, [Ptr, POINTER(Ptr), c_int, Ptr]),
    "TFE_OpSetAttrBool": (None, [Ptr, c_char_p, c_ubyte]),
    "TFE_OpSetAttrInt": (None, [Ptr, c_char_p, c_int64]),
    "TFE_OpSetAttrFloat": (None, [Ptr, c_char_p, c_float]),
    "TFE_OpSetAttrString": (None, [Ptr, c_char_p, c_char_p, c_size_t]),
    "TFE_OpSetAttrType": (None, [Ptr, c_char_p, c_int]),
    "TFE_OpSetAttrShape": (None, [Ptr, c_char_p, POINTER(c_int64), c_int, Ptr]),
    "TFE_OpSetAttrIntList": (None, [Ptr, c_char_p, POINTER(c_int64), c_int]),
    "TFE_OpSetAttrTypeList": (None, [Ptr, c_char_p, POINTER(c_int), c_int]),
    "TFE_OpSetAttrBoolList": (None, [Ptr, c_char_p, POINTER(c_ubyte), c_int]),
    "TFE_OpSetAttrFloatList": (None, [Ptr, c_char_p, POINTER(c_float), c_int]),
    "TFE_OpSetAttrStringList": (None, [Ptr, c_char_p, POINTER(c_char_p), POINTER(c_size_t), c_int]),
    "TFE_OpSetAttrShapeList": (None, [Ptr, c_char_p, Ptrs, POINTER(c_int), c_int, Ptr]),
    "TFE_OpSetAttrTensor": (None, [Ptr, c_char_p, Ptr, Ptr]),
    "TFE_Execute": (None, [Ptr, POINTER(Ptr), POINTER(c_int), Ptr]),
    "TF_NewShapeAndTypeList": (Ptr, [c_int]),
    "TF_DeleteShapeAndTypeList": (None, [Ptr]),
    "TF_ShapeAndTypeListSetDtype": (None, [Ptr, c_int, c_int]),
    "TF_ShapeAndTypeListSetShape": (None, [Ptr, c_int, POINTER(c_int64), c_int]),
    "TFE_InferShapes": (None, [Ptr, Ptr, Ptrs, Ptr, Ptr, Ptr, Ptr, Ptr]),
    "TFE_ContextAsyncWait": (None, [Ptr, Ptr]),
    "TFE_ContextSetServerDef": (None, [Ptr, c_int, c_char_p, c_size_t, Ptr]),
    "TFE_GetServerDef": (Ptr, [c_char_p, Ptr]),
    "TF_DeleteBuffer": (None, [Ptr]),
    "TF_NewServer": (Ptr, [c_char_p, c_size_t, Ptr]),
    "TF_ServerStart": (None, [Ptr, Ptr]),
    "TF_ServerTarget": (c_char_p, [Ptr]),
    "KEEN_GetCounter": (c_int64, [c_int]),
    "KEEN_NewTape": (Ptr, [Ptr, c_ubyte, Ptr]),
    "KEEN_DeleteTape": (None, [Ptr]),
    "KEEN_TapeWatch": (None, [Ptr, Ptr, Ptr]),
    "KEEN_TapeGradient": (None, [Ptr, Ptrs, c_int, Ptrs, Ptrs, c_int, Ptrs, Ptr]),
}


class Violation(Exception):
    """The library broke the API's contract, or lacks a function the case needs."""


class StatusError(Exception):
    """A call left a status other than OK."""

    def __init__(self, function: str, code: str, message: str) -> None:
        super().__init__(function, code, message)
        self.function, self.code, self.message = function, code, message

    def __str__(self) -> str:
        return f"{self.function} gave {self.code}: {' '.join(self.message.split())[:200]}"


class Library:
    """Binds each function on first use, so a partial library can be scored."""

    def __init__(self, path: str) -> None:
        self.dll = ctypes.CDLL(path, mode=os.RTLD_LAZY)

    def __getattr__(self, name: str) -> Any:
        try:
            function = getattr(self.dll, name)
        except AttributeError:
            raise Violation(f"missing symbol {name}") from None
        function.restype, function.argtypes = SIGNATURES[name]
        setattr(self, name, function)
        return function

    def checked(self, name: str, *args: Any) -> Any:
        """Calls a function whose last parameter is a TF_Status."""
        status = self.TF_NewStatus()
        try:
            result = getattr(self, name)(*args, status)
            if code := self.TF_GetCode(status):
                label = STATUS_NAMES[code] if 0 < code < len(STATUS_NAMES) else str(code)
                message = (self.TF_Message(status) or b"").decode(errors="replace")
                raise StatusError(name, label, message)
            return result
        finally:
            self.TF_DeleteStatus(status)


def c_array(ctype: Any, items: Sequence[Any]) -> Any:
    return (ctype * len(items))(*items)
