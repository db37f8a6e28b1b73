#include "lib/distributed/cluster/spec/server_def_text.h"

#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "lib/formats/serialization/varint.h"
#include "lib/formats/serialization/wire.h"
#include "lib/support/status.h"

namespace keen::cluster {
namespace {

constexpr int kMaxDepth = 32;

enum Kind : uint8_t { kText, kNumber, kFloat, kDouble, kMessage, kUnread };

struct Field {
  absl::string_view parent;
  absl::string_view name;
  int number;
  Kind kind;
};

constexpr absl::string_view kRoot = "ServerDef";
constexpr absl::string_view kConfig = "default_session_config";
constexpr auto kFields = std::to_array<Field>({
    {kRoot, "cluster", 1, kMessage},
    {kRoot, "job_name", 2, kText},
    {kRoot, "task_index", 3, kNumber},
    {kRoot, kConfig, 4, kMessage},
    {kRoot, "protocol", 5, kText},
    {kRoot, "port", 6, kNumber},
    {kRoot, "cluster_device_filters", 7, kUnread},
    {kRoot, "replica", 8, kNumber},
    {"cluster", "job", 1, kMessage},
    {"job", "name", 1, kText},
    {"job", "tasks", 2, kMessage},
    {"tasks", "key", 1, kNumber},
    {"tasks", "value", 2, kText},
    {kConfig, "device_count", 1, kMessage},
    {kConfig, "intra_op_parallelism_threads", 2, kNumber},
    {kConfig, "gpu_options", 6, kMessage},
    {kConfig, "allow_soft_placement", 7, kNumber},
    {kConfig, "log_device_placement", 8, kNumber},
    {kConfig, "operation_timeout_in_ms", 11, kNumber},
    {kConfig, "isolate_session_state", 15, kNumber},
    {kConfig, "experimental", 16, kMessage},
    {"device_count", "key", 1, kText},
    {"device_count", "value", 2, kNumber},
    {"gpu_options", "per_process_gpu_memory_fraction", 1, kDouble},
    {"gpu_options", "visible_device_list", 5, kText},
    // No field of the config's own `experimental` has one of these names.
    {"gpu_options", "experimental", 9, kMessage},
    {"experimental", "virtual_devices", 1, kMessage},
    {"experimental", "kernel_tracker_max_pending", 9, kNumber},
    {"experimental", "gpu_host_mem_limit_in_mb", 13, kFloat},
    {"experimental", "num_virtual_devices_per_gpu", 15, kNumber},
    {"experimental", "gpu_system_memory_size_in_mb", 16, kNumber},
    {"experimental", "collective_group_leader", 1, kText},
    {"experimental", "coordination_config", 23, kMessage},
    {"coordination_config", "service_type", 1, kText},
    {"coordination_config", "service_leader", 2, kText},
    {"coordination_config", "cluster_register_timeout_in_ms", 4, kNumber},
    {"coordination_config", "heartbeat_timeout_in_ms", 5, kNumber},
    {"coordination_config", "coordinated_job_list", 10, kMessage},
    {"coordinated_job_list", "name", 1, kText},
});

absl::Status WrongKind(const Field& field) {
  return InvalidArgument(field.name, " has the wrong kind of value");
}

template <typename Real>
absl::Status AppendReal(const Field& field, absl::string_view text, std::string& wire) {
  double read = 0;
  if (!absl::SimpleAtod(text, &read)) return WrongKind(field);
  const auto value = static_cast<Real>(read);
  AppendVarint(wire, field.number << 3 | (sizeof value == 8 ? 1 : 5));
  wire.append(reinterpret_cast<const char*>(&value), sizeof value);
  return absl::OkStatus();
}

// Translates the text to the wire format.
class Reader {
 public:
  explicit Reader(absl::string_view text) : rest_(text) {}

  // `closer` is empty at the top.
  absl::Status Message(absl::string_view parent, absl::string_view closer, bool is_in_config,
                       int depth, std::string& wire) {
    if (depth > kMaxDepth) return Expected("less nesting");
    while (closer.empty() ? !AtEnd() : !Take(closer)) {
      const absl::string_view name = Word();
      const auto* known = std::ranges::find_if(kFields, [&](const Field& field) {
        return field.parent == parent && field.name == name;
      });
      if (name.empty()) return Expected("a field");
      if (known == kFields.end() && !is_in_config)
        return InvalidArgument(parent, " has no field \"", name, "\"");
      const Field field = known != kFields.end() ? *known : Field{parent, "", 0, kUnread};
      Take(":");
      const bool is_list = Take("[");
      for (bool goes_on = !is_list || !Take("]"); goes_on; goes_on = is_list && !Take("]")) {
        KEEN_RETURN_IF_ERROR(Value(field, is_in_config, depth, wire));
        if (!Take(",")) Take(";");
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Value(const Field& field, bool is_in_config, int depth, std::string& wire) {
    std::string bytes;
    Kind kind = kMessage;
    if (const char* closer = Take("{") ? "}" : Take("<") ? ">" : nullptr) {
      const bool is_lenient = is_in_config || field.name == kConfig || field.kind == kUnread;
      KEEN_RETURN_IF_ERROR(Message(field.name, closer, is_lenient, depth + 1, bytes));
    } else if (AtQuote()) {
      kind = kText;
      while (AtQuote()) KEEN_RETURN_IF_ERROR(AppendQuoted(bytes));
    } else {
      kind = kNumber;
      if (bytes = std::string(Word()); bytes.empty()) return Expected("a value");
    }
    if (field.kind == kUnread) return absl::OkStatus();
    if (kind == kNumber && field.kind == kFloat) return AppendReal<float>(field, bytes, wire);
    if (kind == kNumber && field.kind == kDouble) return AppendReal<double>(field, bytes, wire);
    int64_t number = bytes == "true" || bytes == "True" ? 1 : 0;
    if (kind != field.kind || (kind == kNumber && number == 0 && bytes != "false" &&
                               bytes != "False" && !absl::SimpleAtoi(bytes, &number)))
      return WrongKind(field);
    if (number != static_cast<int32_t>(number) && !absl::EndsWith(field.name, "_in_ms"))
      return WrongKind(field);
    AppendVarint(wire, field.number << 3 | (kind == kNumber ? 0 : 2));
    AppendVarint(wire, kind == kNumber ? number : bytes.size());
    if (kind != kNumber) wire += bytes;
    return absl::OkStatus();
  }

  absl::Status AppendQuoted(std::string& bytes) {
    const absl::string_view quote = rest_.substr(0, 1);
    for (rest_.remove_prefix(1); !absl::ConsumePrefix(&rest_, quote);) {
      // An escape at a time, since Abseil would read more than two digits after \x.
      size_t length = absl::StartsWith(rest_, "\\") ? 2 : 1;
      while (length > 1 && length < std::min<size_t>(4, rest_.size()) &&
             absl::ascii_isxdigit(rest_[length]))
        ++length;
      std::string text;
      if (length > rest_.size() || !absl::CUnescape(rest_.substr(0, length), &text))
        return Expected("a whole string");
      bytes += text;
      rest_.remove_prefix(length);
    }
    return absl::OkStatus();
  }

  // Skips spaces and comments.
  bool AtEnd() {
    while (rest_ = absl::StripLeadingAsciiWhitespace(rest_), absl::ConsumePrefix(&rest_, "#"))
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    return rest_.empty();
  }
  bool AtQuote() { return !AtEnd() && (rest_[0] == '"' || rest_[0] == '\''); }
  bool Take(absl::string_view token) { return !AtEnd() && absl::ConsumePrefix(&rest_, token); }
  absl::string_view Word() {
    AtEnd();
    const auto is_part = [](char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("_-+.", c);
    };
    const absl::string_view word =
        rest_.substr(0, std::ranges::find_if_not(rest_, is_part) - rest_.begin());
    rest_.remove_prefix(word.size());
    return word;
  }
  absl::Status Expected(absl::string_view what) const {
    return InvalidArgument("expected ", what, " at \"", absl::CHexEscape(rest_.substr(0, 20)),
                           "\"");
  }

  absl::string_view rest_;
};

}  // namespace

absl::StatusOr<proto::ServerDef> ParseServerDefText(absl::string_view text) {
  std::string wire;
  KEEN_RETURN_IF_ERROR(
      WithContext("the text is no ServerDef", Reader(text).Message(kRoot, "", false, 0, wire)));
  return Parse<proto::ServerDef>(wire);
}

}  // namespace keen::cluster
