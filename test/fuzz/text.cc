// Text, as each kind of message that Keen reads from text.
#include "lib/formats/api_defs/api_def_map.h"
#include "lib/formats/protos/config.pb.h"
#include "lib/formats/protos/saved_model.pb.h"
#include "lib/formats/text/text_format.h"
#include "test/fuzz/fuzzer.h"

namespace keen::fuzz {
namespace {

template <typename Message>
void ReadAs(absl::string_view text) {
  const absl::Status status = ParseText<Message>(text).status();
  Expect(status.ok() || absl::IsInvalidArgument(status), status.ToString());
}

void ReadAsApiDefs(absl::string_view text) {
  static const auto ops = ParseText<proto::OpList>(R"(
      op {
        name: "Op" input_arg { name: "a" } input_arg { name: "b" } output_arg { name: "c" }
        attr { name: "T" default_value { type: DT_FLOAT } } description: "`Op` of `a`"
      })");
  ApiDefMap map(ops.value());
  const std::string before = map.Get("Op").value_or(proto::ApiDef()).SerializeAsString();
  const bool has_failed = !map.Put(text).ok();
  const proto::ApiDef after = map.Get("Op").value_or(proto::ApiDef());
  Expect(after.in_arg_size() == 2 && after.arg_order_size() == 2, "an op keeps its inputs");
  Expect(!has_failed || after.SerializeAsString() == before, "a failure changes nothing");
}

}  // namespace
}  // namespace keen::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace keen;
  const absl::string_view text(reinterpret_cast<const char*>(data), size);
  fuzz::ReadAs<proto::SavedModel>(text);
  fuzz::ReadAs<proto::GraphDef>(text);
  fuzz::ReadAs<proto::ServerDef>(text);
  fuzz::ReadAsApiDefs(text);
  return 0;
}
