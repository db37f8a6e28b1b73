// Every public header compiles alone as C and as C++, and the values and layouts that clients
// compile in are those of libtensorflow 2.19.1 on a 64-bit target.

// clang-format off
// DEFINE: %{flags} = -fsyntax-only -Wall -Wextra -pedantic -Werror -I %keen_include
// RUN: find %keen_include -name '*.h' > %t
// RUN: xargs -n 1 %cc -std=c99 -Wstrict-prototypes %{flags} -DALONE %s -include < %t
// RUN: xargs -n 1 %cc -std=c11 -Wstrict-prototypes %{flags} -DALONE %s -include < %t
// RUN: xargs -n 1 %cxx -std=c++17 -x c++ %{flags} -DALONE %s -include < %t
// RUN: %cc -std=c11 %{flags} %s
// RUN: %cxx -std=c++17 -x c++ %{flags} %s
// clang-format on

#ifdef ALONE

// C forbids an empty translation unit, which a header of macros would leave.
typedef int NotEmpty;

#else

#include <assert.h>
#include <stddef.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/eager/c_api_experimental.h"
#include "tensorflow/c/eager/c_api_unified_experimental.h"

#define EXPECT(condition) static_assert(condition, #condition)

EXPECT(TF_OK == 0);
EXPECT(TF_CANCELLED == 1);
EXPECT(TF_UNKNOWN == 2);
EXPECT(TF_INVALID_ARGUMENT == 3);
EXPECT(TF_DEADLINE_EXCEEDED == 4);
EXPECT(TF_NOT_FOUND == 5);
EXPECT(TF_ALREADY_EXISTS == 6);
EXPECT(TF_PERMISSION_DENIED == 7);
EXPECT(TF_RESOURCE_EXHAUSTED == 8);
EXPECT(TF_FAILED_PRECONDITION == 9);
EXPECT(TF_ABORTED == 10);
EXPECT(TF_OUT_OF_RANGE == 11);
EXPECT(TF_UNIMPLEMENTED == 12);
EXPECT(TF_INTERNAL == 13);
EXPECT(TF_UNAVAILABLE == 14);
EXPECT(TF_DATA_LOSS == 15);
EXPECT(TF_UNAUTHENTICATED == 16);

EXPECT(TF_FLOAT == 1);
EXPECT(TF_DOUBLE == 2);
EXPECT(TF_INT32 == 3);
EXPECT(TF_UINT8 == 4);
EXPECT(TF_INT16 == 5);
EXPECT(TF_INT8 == 6);
EXPECT(TF_STRING == 7);
EXPECT(TF_COMPLEX == 8);
EXPECT(TF_COMPLEX64 == 8);
EXPECT(TF_INT64 == 9);
EXPECT(TF_BOOL == 10);
EXPECT(TF_QINT8 == 11);
EXPECT(TF_QUINT8 == 12);
EXPECT(TF_QINT32 == 13);
EXPECT(TF_BFLOAT16 == 14);
EXPECT(TF_QINT16 == 15);
EXPECT(TF_QUINT16 == 16);
EXPECT(TF_UINT16 == 17);
EXPECT(TF_COMPLEX128 == 18);
EXPECT(TF_HALF == 19);
EXPECT(TF_RESOURCE == 20);
EXPECT(TF_VARIANT == 21);
EXPECT(TF_UINT32 == 22);
EXPECT(TF_UINT64 == 23);
EXPECT(TF_FLOAT8_E5M2 == 24);
EXPECT(TF_FLOAT8_E4M3FN == 25);
EXPECT(TF_FLOAT8_E4M3FNUZ == 26);
EXPECT(TF_FLOAT8_E4M3B11FNUZ == 27);
EXPECT(TF_FLOAT8_E5M2FNUZ == 28);
EXPECT(TF_INT4 == 29);
EXPECT(TF_UINT4 == 30);

EXPECT(TF_ATTR_STRING == 0);
EXPECT(TF_ATTR_INT == 1);
EXPECT(TF_ATTR_FLOAT == 2);
EXPECT(TF_ATTR_BOOL == 3);
EXPECT(TF_ATTR_TYPE == 4);
EXPECT(TF_ATTR_SHAPE == 5);
EXPECT(TF_ATTR_TENSOR == 6);
EXPECT(TF_ATTR_PLACEHOLDER == 7);
EXPECT(TF_ATTR_FUNC == 8);

EXPECT(TF_TSTR_SMALL == 0);
EXPECT(TF_TSTR_LARGE == 1);
EXPECT(TF_TSTR_OFFSET == 2);
EXPECT(TF_TSTR_TYPE_MASK == 3);
EXPECT(TF_TSTR_VIEW == 3);

EXPECT(TFE_DEVICE_PLACEMENT_EXPLICIT == 0);
EXPECT(TFE_DEVICE_PLACEMENT_WARN == 1);
EXPECT(TFE_DEVICE_PLACEMENT_SILENT == 2);
EXPECT(TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32 == 3);

EXPECT(TFE_CUSTOM_DEVICE_VERSION == 4);
EXPECT(TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE == 9);
EXPECT(TF_TString_SmallCapacity == 22);

EXPECT(sizeof(TF_Code) == 4);
EXPECT(sizeof(TF_DataType) == 4);
EXPECT(sizeof(TF_AttrType) == 4);
EXPECT(sizeof(TF_TString_Type) == 4);
EXPECT(sizeof(TFE_ContextDevicePlacementPolicy) == 4);

EXPECT(sizeof(TFE_CancelCallback) == 16);
EXPECT(offsetof(TFE_CancelCallback, callback) == 0);
EXPECT(offsetof(TFE_CancelCallback, context) == 8);

EXPECT(sizeof(TFE_CustomDevice) == 56);
EXPECT(offsetof(TFE_CustomDevice, version) == 0);
EXPECT(offsetof(TFE_CustomDevice, copy_tensor_to_device) == 8);
EXPECT(offsetof(TFE_CustomDevice, copy_tensor_from_device) == 16);
EXPECT(offsetof(TFE_CustomDevice, execute) == 24);
EXPECT(offsetof(TFE_CustomDevice, delete_device) == 32);
EXPECT(offsetof(TFE_CustomDevice, pack) == 40);
EXPECT(offsetof(TFE_CustomDevice, shall_pin_to_this_device) == 48);

EXPECT(sizeof(TFE_CustomDeviceTensorHandle) == 40);
EXPECT(offsetof(TFE_CustomDeviceTensorHandle, version) == 0);
EXPECT(offsetof(TFE_CustomDeviceTensorHandle, num_dims) == 8);
EXPECT(offsetof(TFE_CustomDeviceTensorHandle, dim) == 16);
EXPECT(offsetof(TFE_CustomDeviceTensorHandle, deallocator) == 24);
EXPECT(offsetof(TFE_CustomDeviceTensorHandle, summarize) == 32);

EXPECT(sizeof(TF_AllocatorAttributes) == 16);
EXPECT(offsetof(TF_AllocatorAttributes, struct_size) == 0);
EXPECT(offsetof(TF_AllocatorAttributes, on_host) == 8);

EXPECT(sizeof(TF_AttrMetadata) == 32);
EXPECT(offsetof(TF_AttrMetadata, is_list) == 0);
EXPECT(offsetof(TF_AttrMetadata, list_size) == 8);
EXPECT(offsetof(TF_AttrMetadata, type) == 16);
EXPECT(offsetof(TF_AttrMetadata, total_size) == 24);

EXPECT(sizeof(TF_Buffer) == 24);
EXPECT(offsetof(TF_Buffer, data) == 0);
EXPECT(offsetof(TF_Buffer, length) == 8);
EXPECT(offsetof(TF_Buffer, data_deallocator) == 16);

EXPECT(sizeof(TF_Input) == 16);
EXPECT(offsetof(TF_Input, oper) == 0);
EXPECT(offsetof(TF_Input, index) == 8);

EXPECT(sizeof(TF_Output) == 16);
EXPECT(offsetof(TF_Output, oper) == 0);
EXPECT(offsetof(TF_Output, index) == 8);

EXPECT(sizeof(TF_Shape) == 16);
EXPECT(offsetof(TF_Shape, num_dims) == 0);
EXPECT(offsetof(TF_Shape, dim_sizes) == 8);

EXPECT(sizeof(TF_ShapeAndType) == 24);
EXPECT(offsetof(TF_ShapeAndType, num_dims) == 0);
EXPECT(offsetof(TF_ShapeAndType, dims) == 8);
EXPECT(offsetof(TF_ShapeAndType, dtype) == 16);

EXPECT(sizeof(TF_ShapeAndTypeList) == 16);
EXPECT(offsetof(TF_ShapeAndTypeList, num_items) == 0);
EXPECT(offsetof(TF_ShapeAndTypeList, items) == 8);

EXPECT(sizeof(TF_StringView) == 16);
EXPECT(offsetof(TF_StringView, data) == 0);
EXPECT(offsetof(TF_StringView, len) == 8);

EXPECT(sizeof(TF_TString) == 24);
EXPECT(offsetof(TF_TString, u) == 0);

EXPECT(sizeof(TF_TString_Large) == 24);
EXPECT(offsetof(TF_TString_Large, size) == 0);
EXPECT(offsetof(TF_TString_Large, cap) == 8);
EXPECT(offsetof(TF_TString_Large, ptr) == 16);

EXPECT(sizeof(TF_TString_Offset) == 12);
EXPECT(offsetof(TF_TString_Offset, size) == 0);
EXPECT(offsetof(TF_TString_Offset, offset) == 4);
EXPECT(offsetof(TF_TString_Offset, count) == 8);

EXPECT(sizeof(TF_TString_Raw) == 24);
EXPECT(offsetof(TF_TString_Raw, raw) == 0);

EXPECT(sizeof(TF_TString_Small) == 24);
EXPECT(offsetof(TF_TString_Small, size) == 0);
EXPECT(offsetof(TF_TString_Small, str) == 1);

EXPECT(sizeof(TF_TString_View) == 16);
EXPECT(offsetof(TF_TString_View, size) == 0);
EXPECT(offsetof(TF_TString_View, ptr) == 8);

EXPECT(sizeof(TF_WhileParams) == 72);
EXPECT(offsetof(TF_WhileParams, ninputs) == 0);
EXPECT(offsetof(TF_WhileParams, cond_graph) == 8);
EXPECT(offsetof(TF_WhileParams, cond_inputs) == 16);
EXPECT(offsetof(TF_WhileParams, cond_output) == 24);
EXPECT(offsetof(TF_WhileParams, body_graph) == 40);
EXPECT(offsetof(TF_WhileParams, body_inputs) == 48);
EXPECT(offsetof(TF_WhileParams, body_outputs) == 56);
EXPECT(offsetof(TF_WhileParams, name) == 64);

#ifdef __cplusplus

#include <type_traits>

// C++ clients set only the callbacks that they need.
EXPECT(TFE_CustomDevice{}.version == TFE_CUSTOM_DEVICE_VERSION);
EXPECT(TFE_CustomDeviceTensorHandle{}.version == TFE_CUSTOM_DEVICE_VERSION);

// This tag is part of the mangled names of the DLPack functions.
EXPECT((std::is_same<TF_Status, struct TSL_Status>::value));

#endif  // __cplusplus
#endif  // ALONE
