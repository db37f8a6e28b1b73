// Questions about ops, and eager ops' attributes as messages.
#include <array>

#include "unittests/c_api/graph/support.h"

namespace keen::test {
namespace {

using ShapeList = Owned<TF_ShapeAndTypeList, TF_DeleteShapeAndTypeList>;

TEST(OpQueries, TheOpListHasEachOpDef) {
  const Buffer def;
  TF_GraphGetOpDef(Graph(), "MatMul", def, ExpectOk());
  EXPECT_THAT(def.bytes(),
              HasSubstr(Field(1, "transpose_a") + Field(2, "bool") + Field(3, Field(5, 0))));
  EXPECT_NE(Buffer(TF_GetAllOpList()).bytes().find(Field(1, def.bytes())), std::string::npos);
}

TEST(OpQueries, TellStateAndListLengths) {
  EXPECT_EQ(TF_OpIsStateful("ReadVariableOp", ExpectOk()), 1);
  EXPECT_EQ(TF_OpIsStateful("Mul", ExpectOk()), 0);
  EXPECT_STREQ(TF_GetNumberAttrForOpListInput("AddN", 0, ExpectOk()), "N");
  const Status status;
  TF_GetNumberAttrForOpListInput("Mul", 0, status);
  EXPECT_THAT(status, HasCode(TF_NOT_FOUND));
  TF_GetNumberAttrForOpListInput("Mul", 2, status);
  EXPECT_THAT(status, IsInvalid());
}

TEST(OpQueries, ListKernelsWithTheirDTypes) {
  const std::string kernels = Buffer(TF_GetRegisteredKernelsForOp("Sqrt", ExpectOk())).bytes();
  EXPECT_THAT(kernels, HasSubstr(Field(1, "Sqrt") + Field(2, "CPU")));
  EXPECT_THAT(kernels, HasSubstr(Field(1, "T")));
  EXPECT_THAT(Buffer(TF_GetAllRegisteredKernels(ExpectOk())).bytes(), HasSubstr(kernels));
  EXPECT_EQ(Buffer(TF_GetRegisteredKernelsForOp("Unknown", ExpectOk())).bytes(), "");
}

TEST(ApiDefs, AreLaidOverTheOpDefs) {
  const Owned<TF_ApiDefMap, TF_DeleteApiDefMap> map(
      TF_NewApiDefMap(Buffer(TF_GetAllOpList()), ExpectOk()));
  const auto put = [&](const std::string& text) {
    Status status;
    TF_ApiDefMapPut(map, text.data(), text.size(), status);
    return status;
  };
  EXPECT_THAT(put(R"(op { graph_op_name: "Unknown" }
op {
  graph_op_name: "Neg"
  in_arg { name: "x" rename_to: "value" }
  description: <<END
Negates `x`:

"so"
END
})"),
              IsOk());
  EXPECT_THAT(put("op { graph_op_name: 'Neg' summary: 'lost' } op { graph_op_name: 'Neg' attr { "
                  "name: 'U' } }"),
              AllOf(HasCode(TF_FAILED_PRECONDITION), Says("Neg: has no attribute \"U\"")));
  EXPECT_THAT(put("op {\n sumary: '' }"), AllOf(IsInvalid(), Says("line 2")));
  const std::string def = Buffer(TF_ApiDefMapGet(map, "Neg", 3, ExpectOk())).bytes();
  EXPECT_THAT(def, HasSubstr(Field(4, Field(1, "x") + Field(2, "value"))));
  EXPECT_THAT(def, HasSubstr(Field(8, "Negates `value`:\n\n\"so\"")));
  EXPECT_THAT(def, testing::Not(HasSubstr("lost")));
  EXPECT_EQ(TF_ApiDefMapGet(map, "Unknown", 7, ExpectOk()), nullptr);
  EXPECT_THAT(put(""), HasCode(TF_FAILED_PRECONDITION));
}

TEST(OpProtos, SetAndSerializeAttrs) {
  const Context context;
  Op op(context, "Cast", {Scalar(2.5F)});
  const std::string value = Field(6, TF_INT32);
  TFE_OpSetAttrValueProto(op, "DstT", value.data(), value.size(), ExpectOk());
  const Buffer attrs;
  TFE_OpAttrsSerialize(TFE_OpGetAttrs(op), attrs, ExpectOk());
  EXPECT_THAT(attrs.bytes(), HasSubstr(Field(1, "Cast")));
  EXPECT_THAT(attrs.bytes(), HasSubstr(Field(1, "DstT") + Field(2, value)));
  EXPECT_THAT(op.Run().values<int32_t>(), ElementsAre(2));
}

TEST(OpProtos, ATensorTakesAProtosValue) {
  const Tensor tensor = Tensor::Of<float>({0}, {});
  TF_TensorFromProto(Buffer(Field(1, TF_INT32) + Field(2, Field(2, Field(1, 3))) + Field(7, 8)),
                     tensor, ExpectOk());
  EXPECT_THAT(tensor.values<int32_t>(), ElementsAre(8, 8, 8));
}

Dims InferShape(const char* name, const std::vector<Dims>& shapes, TF_Tensor** tensors,
                TF_Status* status) {
  const Context context;
  const ShapeList inputs(TF_NewShapeAndTypeList(static_cast<int>(shapes.size())));
  for (int i = 0; i < shapes.size(); ++i) {
    TF_ShapeAndTypeListSetShape(inputs, i, shapes[i].data(), static_cast<int>(shapes[i].size()));
  }
  TF_ShapeAndTypeList* outputs = nullptr;
  TFE_InferShapes(Op(context, name), inputs, tensors, nullptr, nullptr, &outputs, nullptr, status);
  const ShapeList owned(outputs);
  if (outputs == nullptr) return {};
  return {outputs->items[0].dims, outputs->items[0].dims + outputs->items[0].num_dims};
}

TEST(InferShapes, UsesShapesAndValues) {
  EXPECT_THAT(InferShape("MatMul", {{-1, 2}, {2, 4}}, nullptr, ExpectOk()), ElementsAre(-1, 4));
  const Tensor sizes = Tensor::Of<int32_t>({-1, 3}, {2});
  std::array<TF_Tensor*, 2> tensors = {nullptr, sizes};
  EXPECT_THAT(InferShape("Reshape", {{2, 6}, {2}}, tensors.data(), ExpectOk()), ElementsAre(4, 3));
  const Status status;
  InferShape("MatMul", {{3, 2}, {3, 4}}, nullptr, status);
  EXPECT_THAT(status, IsInvalid());
}

}  // namespace
}  // namespace keen::test
