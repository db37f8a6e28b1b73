// Owning wrappers of graphs and functions, and just enough of the wire format to write messages.
#ifndef KEEN_UNITTESTS_C_API_GRAPH_SUPPORT_H_
#define KEEN_UNITTESTS_C_API_GRAPH_SUPPORT_H_

#include <string>
#include <vector>

#include "tensorflow/c/c_api_experimental.h"
#include "unittests/c_api/support/client.h"

namespace keen::test {

inline std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value % 128 + 128);
  return bytes + static_cast<char>(value);
}
inline std::string Field(uint64_t number, int64_t value) {
  return Varint(number * 8) + Varint(value);
}
inline std::string Field(uint64_t number, const std::string& bytes) {
  return Varint(number * 8 + 2) + Varint(bytes.size()) + bytes;
}

// A node of a GraphDef. `more` is further fields of the NodeDef.
inline std::string NodeField(const std::string& name, const std::string& op,
                             const std::vector<std::string>& inputs = {},
                             const std::string& more = "") {
  std::string bytes = Field(1, name) + Field(2, op);
  for (const std::string& input : inputs) bytes += Field(3, input);
  return Field(1, bytes + more);
}
inline std::string AttrField(const std::string& name, const std::string& value) {
  return Field(5, Field(1, name) + Field(2, value));
}
inline std::string FloatAttr(const std::string& name) {
  return AttrField(name, Field(6, TF_FLOAT));
}

struct Function : Owned<TF_Function, TF_DeleteFunction> {
  using Owned::Owned;

  std::string bytes() const {
    const Buffer buffer;
    TF_FunctionToFunctionDef(*this, buffer, ExpectOk());
    return buffer.bytes();
  }
};

struct ImportOptions : Owned<TF_ImportGraphDefOptions, TF_DeleteImportGraphDefOptions> {
  ImportOptions() : Owned(TF_NewImportGraphDefOptions()) {}
};

using Outputs = std::vector<TF_Output>;

inline TF_OperationDescription* Describe(TF_Graph* graph, const char* op, const std::string& name,
                                         const Outputs& inputs = {}) {
  TF_OperationDescription* desc = TF_NewOperation(graph, op, name.c_str());
  for (TF_Output input : inputs) TF_AddInput(desc, input);
  return desc;
}

inline TF_Output Finish(TF_OperationDescription* desc) {
  return {TF_FinishOperation(desc, ExpectOk()), 0};
}

inline Status TryFinish(TF_OperationDescription* desc) {
  Status status;
  const TF_Operation* oper = TF_FinishOperation(desc, status);
  EXPECT_EQ(oper != nullptr, status.code() == TF_OK);
  return status;
}

// "node:index"
inline std::string NameOf(TF_Output output) {
  return TF_OperationName(output.oper) + (":" + std::to_string(output.index));
}

struct Graph : Owned<TF_Graph, TF_DeleteGraph> {
  Graph() : Owned(TF_NewGraph()) {}

  TF_Output Add(const char* op, const std::string& name, const Outputs& inputs = {}) const {
    return Finish(Describe(*this, op, name, inputs));
  }
  // Of floats, in any shape.
  TF_Output Placeholder(const std::string& name) const {
    TF_OperationDescription* desc = Describe(*this, "Placeholder", name);
    TF_SetAttrType(desc, "dtype", TF_FLOAT);
    return Finish(desc);
  }
  TF_Output Input(const std::string& name, const Dims& dims, TF_DataType dtype = TF_FLOAT) const {
    TF_OperationDescription* desc = Describe(*this, "Placeholder", name);
    TF_SetAttrType(desc, "dtype", dtype);
    TF_SetAttrShape(desc, "shape", dims.data(), static_cast<int>(dims.size()));
    return Finish(desc);
  }
  TF_Output Constant(const std::string& name, const Tensor& value) const {
    TF_OperationDescription* desc = Describe(*this, "Const", name);
    TF_SetAttrType(desc, "dtype", TF_TensorType(value));
    TF_SetAttrTensor(desc, "value", value, ExpectOk());
    return Finish(desc);
  }

  TF_Operation* Find(const char* name) const { return TF_GraphOperationByName(*this, name); }
  Dims ShapeOf(TF_Output output) const {
    Dims dims(TF_GraphGetTensorNumDims(*this, output, ExpectOk()));
    TF_GraphGetTensorShape(*this, output, dims.data(), static_cast<int>(dims.size()), ExpectOk());
    return dims;
  }
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (size_t position = 0; TF_Operation* oper = TF_GraphNextOperation(*this, &position);) {
      all.emplace_back(TF_OperationName(oper));
    }
    return all;
  }
  std::string bytes() const {
    const Buffer buffer;
    TF_GraphToGraphDef(*this, buffer, ExpectOk());
    return buffer.bytes();
  }
  Status Import(const std::string& graph_def, const ImportOptions& options = {}) const {
    Status status;
    TF_GraphImportGraphDef(*this, Buffer(graph_def), options, status);
    return status;
  }
  Function ToFunction(const char* name, const Outputs& inputs, const Outputs& outputs,
                      TF_Status* status) const {
    return Function(TF_GraphToFunction(*this, name, 0, -1, nullptr, static_cast<int>(inputs.size()),
                                       inputs.data(), static_cast<int>(outputs.size()),
                                       outputs.data(), nullptr, nullptr, nullptr, status));
  }
};

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_C_API_GRAPH_SUPPORT_H_
