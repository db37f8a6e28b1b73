// The datasets that call functions or read files, and iterators in sessions. The conformance corpus
// has the others.
#include <zlib.h>

#include <filesystem>
#include <fstream>

#include "unittests/graph/functions/session_fixture.h"
#include "unittests/host_ops/strings.h"
#include "unittests/runtime/eager/support.h"

namespace keen::test {
namespace {

using namespace std::string_literals;

Handle Int64(int64_t value) { return Scalar(value); }

Attr OneUnknownShape() {
  Attr shapes;
  shapes.value.mutable_list()->add_shape()->set_unknown_rank(true);
  return shapes;
}

// For a node whose elements are one float.
Attrs OfFloats(Attrs attrs = {}, const char* types_name = "output_types") {
  attrs[types_name] = DTypes{TF_FLOAT};
  attrs["output_shapes"] = OneUnknownShape();
  return attrs;
}

Def Never() { return Def("Never").In("x").Const("no", TF_BOOL, {0}).Out("no:output:0", TF_BOOL); }

Def Binary(const std::string& op, TF_DataType result = TF_FLOAT) {
  return Def("Do" + op).In("x").In("y").Node("z", op, {"x", "y"}).Out("z:z:0", result);
}

class Datasets : public FunctionTest {
 protected:
  ~Datasets() override { std::filesystem::remove(path); }

  static Op Typed(Op op, TF_DataType dtype = TF_FLOAT, const char* types_name = "output_types") {
    const int64_t* sizes = nullptr;
    const int rank = -1;
    TFE_OpSetAttrShapeList(op, "output_shapes", &sizes, &rank, 1, ExpectOk());
    return op.Types(types_name, {dtype});
  }
  Handle Slices(const Handle& rows) const {
    return Typed(Op(context, "TensorSliceDataset").InputList({rows}), TF_FLOAT, "Toutput_types")
        .Run();
  }
  Handle Endless() const {
    return Typed({context, "RepeatDataset", {Slices(Vector({1.0F})), Int64(-1)}}).Run();
  }
  Op Calling(const char* op, const Handle& input, const char* attr, const std::string& function,
             const Handles& captures = {}) const {
    return Typed(Op(context, op, {input}).InputList(captures).Function(attr, function));
  }
  Handle Start(const Handle& dataset, TF_DataType dtype = TF_FLOAT) const {
    Handle iterator = Typed({context, "AnonymousIteratorV3"}, dtype).Run();
    Op(context, "MakeIterator", {dataset, iterator}).RunAll(0);
    return iterator;
  }
  Op Next(const Handle& iterator, TF_DataType dtype = TF_FLOAT) const {
    return Typed({context, "IteratorGetNext", {iterator}}, dtype);
  }
  std::vector<float> All(const Handle& dataset) const {
    const Handle batch =
        Typed({context, "BatchDatasetV2", {dataset, Int64(INT64_MAX), Scalar<uint8_t>(0)}}).Run();
    return Next(Start(batch)).Run().values();
  }
  Handle Reading(const char* op, const std::string& contents, const char* compression = "") const {
    std::ofstream(path, std::ios::binary) << contents;
    return Start(context.Run(op, {Text(path), Text(compression), Int64(0)}), TF_STRING);
  }
  std::string NextText(const Handle& iterator) const {
    return TextOf(Next(iterator, TF_STRING).Run());
  }

  const std::string path = testing::TempDir() + "keen-dataset-" + std::to_string(getpid());
};
KEEN_TEST_IN_EVERY_MODE(Datasets);

TEST_P(Datasets, KeepTheFunctionsAndTheValuesThatTheyWereMadeWith) {
  Add({Binary("Mul"), Binary("Greater", TF_BOOL)});
  const Tensor rows = Tensor::Of<float>({1, 2, 3, 4}, {4});
  const Tensor factor = Float(10);
  Handle dataset =
      Calling("MapDataset", Slices(Handle(rows)), "f", "DoMul", {Handle(factor)}).Run();
  dataset = Calling("FilterDataset", dataset, "predicate", "DoGreater", {Scalar(15.0F)}).Run();
  EXPECT_THAT(WaitForAll(context), IsOk());
  Remove("DoMul");
  rows.data()[3] = factor.data()[0] = 0;
  EXPECT_THAT(All(dataset), ElementsAre(20, 30, 40));
  EXPECT_THAT(All(dataset), ElementsAre(20, 30, 40));
}

TEST_P(Datasets, NeverLendAnElementsMemory) {
  Add(Unary("Negate", "Neg"));
  const Handle one = Typed(Op(context, "TensorDataset").InputList({Repeat(1.0F, kLarge)}), TF_FLOAT,
                           "Toutput_types")
                         .Run();
  Next(Start(one)).Run().Resolve().data()[0] = 5;
  EXPECT_THAT(Next(Start(Calling("MapDataset", one, "f", "Negate").Run())).Run(),
              IsFilled(-1.0F, kLarge));
  EXPECT_THAT(Next(Start(one)).Run(), IsFilled(1.0F, kLarge));
}

TEST_P(Datasets, InterleaveBlocksAndReduce) {
  Add({Binary("AddV2"),
       Def("Rows")
           .In("x")
           .Node("rows", "TensorSliceDataset", {"x"}, OfFloats({}, "Toutput_types"))
           .Out("rows:handle:0", TF_VARIANT)});
  const Handle rows = Slices(Array<float>({1, 2, 3, 4, 5, 6, 7, 8, 9}, {3, 3}));
  const auto interleaved = [&](int64_t cycle, int64_t block) {
    return Calling("InterleaveDataset", rows, "f", "Rows").Input(Int64(cycle)).Input(Int64(block));
  };
  EXPECT_THAT(All(interleaved(2, 2).Run()), ElementsAre(1, 2, 4, 5, 3, 6, 7, 8, 9));
  EXPECT_THAT(All(interleaved(INT64_MAX, 1).Run()), ElementsAre(1, 4, 7, 2, 5, 8, 3, 6, 9));
  EXPECT_THAT(Outcome(interleaved(0, 1)), Fails(TF_INVALID_ARGUMENT, "cycle_length is 0"));
  Op sum(context, "ReduceDataset", {Calling("FlatMapDataset", rows, "f", "Rows").Run()});
  sum.InputList({Scalar(100.0F)}).InputList({}).Function("f", "DoAddV2");
  EXPECT_THAT(Typed(sum).Run().values(), ElementsAre(145));
}

TEST_P(Datasets, RefuseAFunctionWhoseResultIsOfTheWrongKind) {
  Add(Unary("Negate", "Neg"));
  EXPECT_THAT(
      Outcome(Next(Start(Calling("FilterDataset", Endless(), "predicate", "Negate").Run()))),
      Fails(TF_INVALID_ARGUMENT, "expected a scalar of bool"));
  EXPECT_THAT(Outcome(Next(Start(Calling("FlatMapDataset", Endless(), "f", "Negate").Run()))),
              Fails(TF_INVALID_ARGUMENT, "expected a scalar of variant"));
}

TEST_P(Datasets, RefuseToUseTheirOwnIterator) {
  Add(Def("Pull")
          .In("x")
          .In("iterator", TF_RESOURCE)
          .Node("next", "IteratorGetNext", {"iterator"}, OfFloats())
          .Out("next:components:0"));
  const Handle iterator = Start(Endless());
  const Handle dataset = Calling("MapDataset", Endless(), "f", "Pull", {iterator}).Run();
  Op(context, "MakeIterator", {dataset, iterator}).RunAll(0);
  EXPECT_THAT(Outcome(Next(iterator)), Fails(TF_FAILED_PRECONDITION, "its own dataset"));
  Op(context, "MakeIterator", {Endless(), iterator}).RunAll(0);
}

TEST_P(Datasets, FailAndAreFreedHoweverLongTheirChain) {
  Handle dataset = Endless();
  for (int i = 0; i < 50000; ++i)
    dataset = Typed({context, "TakeDataset", {dataset, Int64(1)}}).Run();
  EXPECT_THAT(Outcome(Next(Start(dataset))), Fails(TF_RESOURCE_EXHAUSTED, "nested"));
}

TEST_P(Datasets, CanBeCancelledEvenIfTheyIgnoreErrors) {
  Add(Never());
  const Handle none = Calling("FilterDataset", Endless(), "predicate", "Never").Run();
  const Handle iterator = Start(Typed({context, "IgnoreErrorsDataset", {none}}).Run());
  const Canceller canceller;
  const std::jthread cancelling([&] {
    Linger();
    canceller.Cancel();
  });
  EXPECT_THAT(Outcome(Next(iterator).CancelledBy(canceller)), HasCode(TF_CANCELLED));
}

TEST_P(Datasets, GiveEachElementToOneThread) {
  const Handle iterator =
      Start(Typed({context, "RangeDataset", {Int64(0), Int64(400), Int64(1)}}).Run());
  EXPECT_THAT(WaitForAll(context), IsOk());
  std::atomic<int> sum = 0;
  InThreads(4, [&](int) {
    for (int i = 0; i < 100; ++i) sum += static_cast<int>(Next(iterator).Run().values()[0]);
  });
  EXPECT_EQ(sum, 399 * 200);
}

TEST_P(Datasets, ReadLinesOfAnyLength) {
  const std::string long_line(200000, 'x');
  const std::string text = "a\r\n\n" + long_line + "\nlast";
  std::string compressed(compressBound(text.size()), '\0');
  uLongf size = compressed.size();
  compress(reinterpret_cast<Bytef*>(compressed.data()), &size,
           reinterpret_cast<const Bytef*>(text.data()), text.size());
  for (const auto& [contents, compression] :
       {std::pair{text, ""}, {compressed.substr(0, size), "ZLIB"}}) {
    const Handle lines = Reading("TextLineDataset", contents, compression);
    for (const std::string& line : {"a"s, ""s, long_line, "last"s})
      EXPECT_EQ(NextText(lines), line);
    EXPECT_THAT(Outcome(Next(lines, TF_STRING)), HasCode(TF_OUT_OF_RANGE));
  }
  EXPECT_THAT(Outcome(Next(Reading("TextLineDataset", text, "GZIP"), TF_STRING)),
              Fails(TF_DATA_LOSS, "damaged"));
}

TEST_P(Datasets, ReadRecordsUpToTheDamage) {
  const std::string record =
      "\x03\x00\x00\x00\x00\x00\x00\x00\xb0\x99\x49\x0e"s + "abc" + "\x6e\x57\xf1\x21";
  std::string damaged = record;
  damaged[12] = 'x';
  for (const auto& [rest, problem] : {std::pair{damaged, "record 1 fails its checksum"},
                                      {record.substr(0, 14), "ends inside record 1"}}) {
    const Handle records = Reading("TFRecordDataset", record + rest);
    EXPECT_EQ(NextText(records), "abc");
    EXPECT_THAT(Outcome(Next(records, TF_STRING)), Fails(TF_DATA_LOSS, problem));
    EXPECT_THAT(Outcome(Next(records, TF_STRING)), HasCode(TF_OUT_OF_RANGE));
  }
}

class DatasetSessions : public Sessions {
 protected:
  // The node "forever" gives 1, 2, 3, 1, ...
  static Def Cycle(const std::string& name) {
    const auto of = [&](const std::string& node, const std::string& output) {
      return name.empty() ? node : node + ":" + output + ":0";
    };
    return Def(name)
        .Const("values", TF_FLOAT, {1, 2, 3}, {3})
        .Const("narrow", TF_INT32, {-1})
        .Node("count", "Cast", {of("narrow", "output")}, {{"SrcT", TF_INT32}, {"DstT", TF_INT64}})
        .Node("rows", "TensorSliceDataset", {of("values", "output")}, OfFloats({}, "Toutput_types"))
        .Node("forever", "RepeatDataset", {of("rows", "handle"), of("count", "y")}, OfFloats());
  }
  static Attrs Unnamed() {
    Attr empty;
    empty.value.set_s("");
    return OfFloats({{"shared_name", empty}, {"container", empty}});
  }
};
INSTANTIATE_TEST_SUITE_P(, DatasetSessions, testing::Values("never"));

TEST_P(DatasetSessions, EachNodeKeepsItsIteratorFromRunToRun) {
  Import(Cycle("")
             .Node("a", "IteratorV2", {}, Unnamed())
             .Node("start", "MakeIterator", {"forever", "a"}, {})
             .Node("next_a", "IteratorGetNext", {"a"}, OfFloats())
             .Node("b", "OneShotIterator", {},
                   OfFloats({{"dataset_factory", Attr::Function("Factory")}}))
             .Node("next_b", "IteratorGetNext", {"b"}, OfFloats()),
         {Cycle("Factory").Out("forever:handle:0", TF_VARIANT)});
  EXPECT_THAT(Try({}, {"next_a"}).status, HasCode(TF_FAILED_PRECONDITION));
  EXPECT_THAT(Run({}, {"next_b"}, {"start"}), ElementsAre(1));
  EXPECT_THAT(Run({}, {"next_a", "next_b"}), ElementsAre(1, 2));
  EXPECT_THAT(Run({}, {"next_a"}), ElementsAre(2));
  Run({}, {}, {"start"});
  EXPECT_THAT(Run({}, {"next_a", "next_b"}), ElementsAre(1, 3));
}

TEST_P(DatasetSessions, TheTimeoutEndsAnEndlessFilterAndTheWaitForIt) {
  Import(Cycle("")
             .Node("none", "FilterDataset", {"forever"},
                   OfFloats({{"predicate", Attr::Function("Never")}, {"Targuments", DTypes()}}))
             .Node("a", "IteratorV2", {}, Unnamed())
             .Node("start", "MakeIterator", {"none", "a"}, {})
             .Node("next", "IteratorGetNext", {"a"}, OfFloats()),
         {Never()});
  Run({}, {}, {"start"});
  run_options = Buffer("\x10\x14");
  InThreads(2, [&](int) { EXPECT_THAT(Try({}, {"next"}).status, HasCode(TF_DEADLINE_EXCEEDED)); });
}

TEST_P(DatasetSessions, ATemporaryVariableIsNewInEachRun) {
  Attr scalar;
  scalar.value.mutable_shape();
  Attr name;
  name.value.set_s("t");
  Import(Def("")
             .Node("t", "TemporaryVariable", {}, {{"dtype", TF_FLOAT}, {"shape", scalar}})
             .Const("step", TF_FLOAT, {2})
             .Node("added", "AssignAdd", {"t", "step"})
             .Node("end", "DestroyTemporaryVariable", {"added"},
                   {{"T", TF_FLOAT}, {"var_name", name}}));
  for (int run = 0; run < 2; ++run) EXPECT_THAT(Run({}, {"end"}), ElementsAre(2));
}

}  // namespace
}  // namespace keen::test
