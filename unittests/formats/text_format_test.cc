#include "lib/formats/text/text_format.h"

#include "gmock/gmock.h"
#include "lib/formats/protos/saved_model.pb.h"

namespace keen {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(TextFormat, SaysThatATextIsInUtf16) {
  const auto graph = ParseText<proto::GraphDef>(absl::string_view("\xff\xfen\0", 4));
  EXPECT_THAT(std::string(graph.status().message()), testing::HasSubstr("UTF-16"));
}

TEST(TextFormat, ReadsNamesOfTypesAndSkipsWhatKeenLacks) {
  const auto graph = ParseText<proto::GraphDef>(
      "\xef\xbb\xbf# A comment\r\nnode {\r\n"
      R"(name: "\377" experimental_debug_info { original_node_names: ["a", "b"] kind: SOME_NAME }
         attr { key: "\377" value { list { type: [DT_HALF, DT_INT32_REF] } } }
         experimental_type { type_id: TFT_ARRAY } })");
  ASSERT_TRUE(graph.ok()) << graph.status();
  const proto::NodeDef& node = graph->node(0);
  EXPECT_EQ(node.name(), "\377");
  EXPECT_THAT(node.attr().at("\377").list().type(), ElementsAre(19, 103));
  EXPECT_EQ(node.experimental_type().type_id(), 1001);
}

TEST(TextFormat, ExpandsValuesOfAnyType) {
  const auto meta_graph = ParseText<proto::MetaGraphDef>(R"(
      meta_info_def { any_info { [type.googleapis.com/some.Other] { a: 1 } } }
      collection_def { key: "c" value { any_list {
        value { [type.googleapis.com/tensorflow.AssetFileDef] { filename: "words" } }
        value { [type.googleapis.com/some.Other] { filename: 1 } }
        value { type_url: "u" value: "bytes" } } } })");
  ASSERT_TRUE(meta_graph.ok()) << meta_graph.status();
  const auto& values = meta_graph->collection_def().at("c").any_list().value();
  proto::AssetFileDef asset;
  ASSERT_TRUE(asset.ParseFromString(values[0].value()));
  EXPECT_EQ(asset.filename(), "words");
  EXPECT_EQ(values[1].type_url(), "type.googleapis.com/some.Other");
  EXPECT_EQ(values[2].value(), "bytes");
}

TEST(TextFormat, SaysWhereTheFaultIs) {
  const auto error = [](const std::string& text) {
    return std::string(ParseText<proto::GraphDef>(text).status().message());
  };
  EXPECT_THAT(error("node {\n name: 1 }"), HasSubstr("no GraphDef: line 2, column 8"));
  std::string deep = "node { experimental_type {";
  for (int i = 0; i < 100'000; ++i) deep += "args {";
  EXPECT_THAT(error(deep), HasSubstr("too deep"));
}

}  // namespace
}  // namespace keen
