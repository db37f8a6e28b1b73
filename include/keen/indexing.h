// NumPy's indexing. These calls run ordinary ops, so tapes record them and functions trace them.
#ifndef KEEN_INDEXING_H_
#define KEEN_INDEXING_H_

#include <stdbool.h>
#include <stdint.h>

#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum KEEN_IndexKind {
  KEEN_INDEX_AT = 0,        // `start`: a number, a tensor of integers, or a mask of bools
  KEEN_INDEX_RANGE = 1,     // `start:stop:step`, whose bounds are numbers or scalars, or not given
  KEEN_INDEX_NEW_AXIS = 2,  // `None`
  KEEN_INDEX_ELLIPSIS = 3,  // `...`
} KEEN_IndexKind;

// `tensor`, or `number` if that is null.
typedef struct KEEN_IndexValue {
  bool is_given;
  int64_t number;
  TFE_TensorHandle* tensor;
} KEEN_IndexValue;

// One of the indices between NumPy's brackets. Its kind says which of the other fields are read.
typedef struct KEEN_Index {
  KEEN_IndexKind kind;
  KEEN_IndexValue start;
  KEEN_IndexValue stop;
  int64_t step;
} KEEN_Index;

// `tensor[indices]`, for at most 30 indices. The caller owns the result.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_Select(TFE_Context* context, TFE_TensorHandle* tensor,
                                                    const KEEN_Index* indices, int num_indices,
                                                    TF_Status* status);

// A copy of `tensor` after `tensor[indices] = value`. The caller owns the result.
TF_CAPI_EXPORT extern TFE_TensorHandle* KEEN_UpdateSelection(
    TFE_Context* context, TFE_TensorHandle* tensor, const KEEN_Index* indices, int num_indices,
    TFE_TensorHandle* value, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // KEEN_INDEXING_H_
