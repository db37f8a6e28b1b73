// What the conformance corpus cannot say of the ops that parse: large, damaged and untidy input.
#include "unittests/host_ops/strings.h"

namespace keen::test {
namespace {

using namespace std::string_literals;

// Of under 128 bytes.
std::string Field(char number, const std::string& payload) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(payload.size())} +
         payload;
}

// Its feature "ids" has the bytes, which are below 128, as integers.
std::string ExampleOf(const std::string& ids) {
  return Field(1, Field(1, Field(1, "ids") + Field(2, Field(3, Field(1, ids)))));
}

Op ParsingIds(const Context& context, const Handle& examples) {
  const Handle none = Strings({});
  Op op(context, "ParseExampleV2", {examples, none, none, none, Strings({"ids"})});
  TFE_OpSetAttrShapeList(op, "dense_shapes", nullptr, nullptr, 0, ExpectOk());
  return op.Types("Tdense", {})
      .Int("num_sparse", 0)
      .Types("sparse_types", {})
      .Types("ragged_value_types", {TF_INT64})
      .Types("ragged_split_types", {TF_INT64});
}

TEST(ParsingTest, ThreadsKeepTheOrderOfALargeBatch) {
  std::vector<std::string> examples;
  std::vector<int64_t> ids;
  for (int i = 0; i < 20000; ++i) {
    examples.push_back(ExampleOf(std::string(i % 7, static_cast<char>(i % 128))));
    ids.insert(ids.end(), i % 7, i % 128);
  }
  const Context context;
  EXPECT_EQ(ParsingIds(context, Strings(examples)).RunAll(2)[0].values<int64_t>(), ids);
  examples[15000].pop_back();
  EXPECT_THAT(ParsingIds(context, Strings(examples)).Try(2), Says("example 15000 is damaged"));
}

TEST(ParsingTest, AnUnfinishedIntegerIsRefused) {
  const Context context;
  for (const std::string& ids : {"\1\x80"s, std::string(10, '\x80') + "\1"})
    EXPECT_THAT(ParsingIds(context, Text(ExampleOf(ids))).Try(2), Says("\"ids\" of example 0"));
}

TEST(ParsingTest, CsvMayHaveAByteOrderMarkAndLineEnds) {
  const Context context;
  const Handle records =
      Strings({"\xEF\xBB\xBF"
               "1,a\r\n",
               "2,\"b\"\r", "3,\n"});
  const Handles columns =
      Op(context, "DecodeCSV", {records}).InputList({Scalar(0), Text("none")}).RunAll(2);
  EXPECT_THAT(columns[0].values<int32_t>(), ElementsAre(1, 2, 3));
  EXPECT_THAT(TextsOf(columns[1]), ElementsAre("a", "b", "none"));
}

TEST(ParsingTest, CompressedBytesThatEndTooSoonAreRefused) {
  const Context context;
  const auto decoding = [&](const std::string& bytes) {
    return Op(context, "DecodeCompressed", {Text(bytes)}).String("compression_type", "ZLIB");
  };
  const std::string whole = "\x78\x9c\x4b\x04\x00\x00\x62\x00\x62"s;
  EXPECT_EQ(TextOf(decoding(whole).Run()), "a");
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_THAT(decoding(whole.substr(0, size)).Try(), HasCode(TF_DATA_LOSS));
}

TEST(ParsingTest, DeepJsonIsRefused) {
  EXPECT_THAT(Context().Try("DecodeJSONExample", {Text(std::string(1 << 20, '['))}),
              Says("deeper"));
}

}  // namespace
}  // namespace keen::test
