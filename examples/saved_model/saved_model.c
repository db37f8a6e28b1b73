// Loads a SavedModel and runs it once, in plain C. It uses only TensorFlow's API.
//
//   saved_model FOLDER INPUT OUTPUT NUMBER...
//
// INPUT and OUTPUT are the names of tensors, which `keen-run FOLDER` lists. The numbers are one row
// of the input, which may be f32 or i32. The output must be f32.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

static void Fail(const char* message, const char* detail) {
  fprintf(stderr, "saved_model: %s%s\n", message, detail);
  exit(EXIT_FAILURE);
}

static void Check(const TF_Status* status) {
  if (TF_GetCode(status) != TF_OK) Fail(TF_Message(status), "");
}

// A tensor's name is that of a node, and then a colon and the number of one of its outputs.
static TF_Output FindTensor(TF_Graph* graph, char* name) {
  TF_Output tensor = {NULL, 0};
  char* colon = strrchr(name, ':');
  if (colon != NULL) {
    *colon = '\0';
    tensor.index = (int)strtol(colon + 1, NULL, 10);
  }
  tensor.oper = TF_GraphOperationByName(graph, name);
  if (tensor.oper == NULL) Fail("the model has no node called ", name);
  return tensor;
}

// A batch of one row.
static TF_Tensor* ParseRow(TF_DataType dtype, char** words, int count) {
  if (dtype != TF_FLOAT && dtype != TF_INT32) Fail("the input is neither f32 nor i32", "");
  const int64_t shape[] = {1, count};
  TF_Tensor* row = TF_AllocateTensor(dtype, shape, 2, count * TF_DataTypeSize(dtype));
  if (row == NULL) Fail("out of memory", "");
  for (int i = 0; i < count; ++i) {
    char* end = NULL;
    if (dtype == TF_FLOAT) {
      ((float*)TF_TensorData(row))[i] = strtof(words[i], &end);
    } else {
      ((int32_t*)TF_TensorData(row))[i] = (int32_t)strtol(words[i], &end, 10);
    }
    if (end == words[i] || *end != '\0') Fail("not a number of the input's type: ", words[i]);
  }
  return row;
}

int main(int argc, char** argv) {
  if (argc < 5) Fail("expected FOLDER INPUT OUTPUT NUMBER...", "");
  TF_Status* status = TF_NewStatus();
  TF_Graph* graph = TF_NewGraph();
  TF_SessionOptions* options = TF_NewSessionOptions();
  const char* tags[] = {"serve"};
  TF_Session* session = TF_LoadSessionFromSavedModel(options, /*run_options=*/NULL, argv[1], tags,
                                                     1, graph, /*meta_graph_def=*/NULL, status);
  TF_DeleteSessionOptions(options);
  Check(status);

  const TF_Output input = FindTensor(graph, argv[2]);
  const TF_Output output = FindTensor(graph, argv[3]);
  TF_Tensor* row = ParseRow(TF_OperationOutputType(input), argv + 4, argc - 4);
  TF_Tensor* result = NULL;
  TF_SessionRun(session, /*run_options=*/NULL, &input, &row, 1, &output, &result, 1,
                /*targets=*/NULL, 0, /*run_metadata=*/NULL, status);
  Check(status);
  if (TF_TensorType(result) != TF_FLOAT) Fail("the output is not f32", "");
  for (int64_t i = 0; i < TF_TensorElementCount(result); ++i)
    printf("%.4f\n", ((const float*)TF_TensorData(result))[i]);

  TF_DeleteTensor(result);
  TF_DeleteTensor(row);
  TF_DeleteSession(session, status);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return EXIT_SUCCESS;
}
