// The TensorList ops.
#include <numeric>

#include "unittests/graph/functions/support.h"

namespace keen::test {
namespace {

Handle AnyShape() { return Scalar(-1); }

class Lists : public FunctionTest {
 protected:
  Op List(const std::string& op, const Handles& inputs) const {
    return Op(context, ("TensorList" + op).c_str(), inputs).Type("element_dtype", TF_FLOAT);
  }
  Handle Empty(int max_size = -1, TF_DataType dtype = TF_FLOAT) const {
    return Op(context, "EmptyTensorList", {AnyShape(), Scalar(max_size)})
        .Type("element_dtype", dtype)
        .Run();
  }
  Handle Of(const Handle& rows) const { return List("FromTensor", {rows, AnyShape()}).Run(); }
  Handle Stack(const Handle& list) const { return List("Stack", {list, AnyShape()}).Run(); }
};
KEEN_TEST_IN_EVERY_MODE(Lists);

TEST_P(Lists, AreValues) {
  const Handle original = Of(Vector<float>({1, 2, 3}));
  const Handle changed = List("SetItem", {original, Scalar(1), Scalar(9.0F)}).Run();
  const Handle longer = List("PushBack", {original, Scalar(4.0F)}).Run();
  const Handles popped = List("PopBack", {original, AnyShape()}).RunAll(2);
  EXPECT_THAT(Stack(original).values(), ElementsAre(1, 2, 3));
  EXPECT_THAT(Stack(changed).values(), ElementsAre(1, 9, 3));
  EXPECT_THAT(Stack(longer).values(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(Stack(popped[0]).values(), ElementsAre(1, 2));
  EXPECT_THAT(popped[1].values(), ElementsAre(3));
  EXPECT_THAT(List("Length", {longer}).Run().values<int>(), ElementsAre(4));
}

TEST_P(Lists, GrowAndShrinkAcrossTheLevelsOfTheirTree) {
  std::vector<float> expected(70);
  std::iota(expected.begin(), expected.end(), 1);
  Handle list = Empty();
  for (float value : expected) list = List("PushBack", {list, Scalar(value)}).Run();
  for (int size : {70, 64, 67, 9, 20, 0, 3}) {
    list = List("Resize", {list, Scalar(size)}).Run();
    expected.resize(size);
    EXPECT_EQ(List("Stack", {list, Vector<int>({})}).Run().values(), expected);
  }
}

TEST_P(Lists, UnsetElementsAreZerosOfTheShapeThatIsKnown) {
  Handle list = List("Reserve", {Vector<int>({-1}), Scalar(2)}).Run();
  EXPECT_THAT(List("ElementShape", {list}).Type("shape_type", TF_INT32).Run().values<int>(),
              ElementsAre(-1));
  EXPECT_THAT(Outcome(List("GetItem", {list, Scalar(0), AnyShape()})), IsInvalid());
  EXPECT_THAT(Outcome(List("Stack", {list, AnyShape()})), IsInvalid());
  EXPECT_THAT(List("Stack", {list, Vector<int>({3})}).Run().dims(), ElementsAre(2, 3));
  list = List("SetItem", {list, Scalar(1), Vector<float>({5, 6})}).Run();
  EXPECT_THAT(List("GetItem", {list, Scalar(0), AnyShape()}).Run().values(), ElementsAre(0, 0));
  EXPECT_THAT(Stack(list).values(), ElementsAre(0, 0, 5, 6));
}

TEST_P(Lists, ScatterAndGather) {
  const Handle rows = Array<float>({1, 2, 3, 4}, {2, 2});
  const Handle indices = Vector<int>({2, 0});
  const Handle list = List("Scatter", {rows, indices, AnyShape()}).Run();
  EXPECT_THAT(Stack(list).values(), ElementsAre(3, 4, 0, 0, 1, 2));
  EXPECT_THAT(Stack(List("ScatterV2", {rows, indices, AnyShape(), Scalar(5)}).Run()).dims(),
              ElementsAre(5, 2));
  EXPECT_THAT(
      Stack(List("ScatterIntoExistingList", {list, rows, Vector<int>({1, 3})}).Run()).values(),
      ElementsAre(3, 4, 1, 2, 1, 2, 3, 4));
  EXPECT_THAT(List("Gather", {list, Vector<int>({2, 2, 1}), AnyShape()}).Run().values(),
              ElementsAre(1, 2, 1, 2, 0, 0));
}

TEST_P(Lists, SplitAndConcat) {
  const Handle list =
      List("Split", {Vector<float>({1, 2, 3}), AnyShape(), Vector<int64_t>({2, 0, 1})}).Run();
  const Handles joined = List("Concat", {list}).RunAll(2);
  EXPECT_THAT(joined[0].values(), ElementsAre(1, 2, 3));
  EXPECT_THAT(joined[1].values<int64_t>(), ElementsAre(2, 0, 1));
  const Handle longer = List("Resize", {list, Scalar(4)}).Run();
  EXPECT_THAT(Outcome(List("Concat", {longer})), IsInvalid());
  EXPECT_THAT(
      List("ConcatV2", {longer, AnyShape(), Vector<int64_t>({2, 0, 1, 2})}).RunAll(2)[0].values(),
      ElementsAre(1, 2, 3, 0, 0));
}

TEST_P(Lists, DoNotFollowTheClientsMemory) {
  const Tensor memory = Tensor::Of<float>({1, 2}, {2});
  const Handle rows = Of(Handle(memory));
  const Handle whole = List("PushBack", {Empty(), Handle(memory)}).Run();
  memory.data()[0] = 99;
  EXPECT_THAT(Stack(rows).values(), ElementsAre(1, 2));
  EXPECT_THAT(Stack(whole).values(), ElementsAre(1, 2));
}

TEST_P(Lists, RefuseWhatDoesNotFit) {
  const Handle x = Vector<float>({1, 2});
  const Handle list = Of(x);
  for (const Op& op : {
           List("GetItem", {list, Scalar(2), AnyShape()}),
           List("GetItem", {list, Vector<int>({}), AnyShape()}),
           List("SetItem", {list, Scalar(-1), Scalar(1.0F)}),
           List("SetItem", {list, Scalar(0), Scalar(1)}),
           List("SetItem", {List("Reserve", {Vector<int>({3}), Scalar(1)}).Run(), Scalar(0), x}),
           List("Stack", {List("PushBack", {list, x}).Run(), AnyShape()}),
           List("Stack", {list, AnyShape()}).Int("num_elements", 3),
           List("PushBack", {Empty(0), x}),
           List("PopBack", {Empty(), AnyShape()}),
           List("Reserve", {AnyShape(), Scalar(-1)}),
           List("Reserve", {Scalar(2), Scalar(1)}),
           List("FromTensor", {Scalar(1.0F), AnyShape()}),
           List("Scatter", {x, Vector<int>({0, -1}), AnyShape()}),
           List("ScatterV2", {x, Vector<int>({0, 2}), AnyShape(), Scalar(2)}),
           List("Split", {x, AnyShape(), Vector<int64_t>({1})}),
           List("Concat", {list}),
       }) {
    EXPECT_THAT(Outcome(op), IsInvalid()) << TFE_OpGetName(op, ExpectOk());
  }
  EXPECT_THAT(Outcome(List("Reserve", {AnyShape(), Scalar(2000000000)})),
              HasCode(TF_RESOURCE_EXHAUSTED));
}

TEST_P(Lists, HaveZerosAndSumsInAFunction) {
  Add(Def("F")
          .In("a", TF_VARIANT)
          .In("b", TF_VARIANT)
          .Node("zeros", "ZerosLike", {"a"}, {{"T", TF_VARIANT}})
          .Node("sum", "AddN", {"a", "zeros:y:0", "b"}, {{"T", TF_VARIANT}, {"N", 3}})
          .Out("sum:sum:0", TF_VARIANT));
  const Handle sparse = List("Scatter", {Vector<float>({5}), Vector<int>({1}), AnyShape()}).Run();
  EXPECT_THAT(Stack(context.Run("F", {Of(Vector<float>({1, 2})), sparse})).values(),
              ElementsAre(1, 7));
  EXPECT_THAT(Outcome("F", {Empty(), sparse}), IsInvalid());
}

TEST_P(Lists, AnOptionalHoldsValuesOrNothing) {
  const auto get = [&](const Handle& optional) {
    Op op(context, "OptionalGetValue", {optional});
    const int64_t* dims = nullptr;
    const int rank = 0;
    TFE_OpSetAttrShapeList(op, "output_shapes", &dims, &rank, 1, ExpectOk());
    return op.Types("output_types", {TF_FLOAT});
  };
  const Handle some = Op(context, "OptionalFromValue").InputList({Scalar(4.0F)}).Run();
  const Handle none = context.Run("OptionalNone", {});
  EXPECT_THAT(get(some).Run().values(), ElementsAre(4));
  EXPECT_THAT(context.Run("OptionalHasValue", {none}).values<uint8_t>(), ElementsAre(0));
  EXPECT_THAT(Outcome(get(none)), IsInvalid());
}

TEST_P(Lists, AnOptionalIsNotAList) {
  const Handle none = context.Run("OptionalNone", {});
  EXPECT_THAT(Outcome("TensorListResize", {none, Scalar(1)}),
              Fails(TF_INVALID_ARGUMENT, "not a list"));
}

TEST_P(Lists, NestOnlySoDeep) {
  Handle list = Empty();
  const auto wrap = [&] { return List("PushBack", {Empty(-1, TF_VARIANT), list}); };
  for (int depth = 1; depth < 64; ++depth) list = wrap().Run();
  EXPECT_THAT(Outcome(wrap()), HasCode(TF_RESOURCE_EXHAUSTED));
}

}  // namespace
}  // namespace keen::test
