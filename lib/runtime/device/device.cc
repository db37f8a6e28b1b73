#include "lib/runtime/device/device.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "lib/support/mutex.h"
#include "lib/support/status.h"

namespace keen {
namespace {

bool ParseIdentifier(absl::string_view text, std::string& identifier) {
  identifier = text == "*" ? "" : std::string(text);
  const auto is_word = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  return text == "*" ||
         (!text.empty() && absl::ascii_isalpha(text[0]) && std::ranges::all_of(text, is_word));
}

bool ParseNumber(absl::string_view text, std::optional<int>& number) {
  number.reset();
  return text == "*" || (std::ranges::all_of(text, absl::ascii_isdigit) &&
                         absl::SimpleAtoi(text, &number.emplace()));
}

bool ParsePart(absl::string_view part, DeviceSpec& spec) {
  const std::vector<absl::string_view> words = absl::StrSplit(part, ':');
  if (words[0] == "device" && (words.size() == 2 || words.size() == 3)) {
    return ParseIdentifier(words[1], spec.type) &&
           ParseNumber(words.size() == 3 ? words[2] : "*", spec.index);
  }
  if (words.size() != 2) return false;
  if (words[0] == "job") return ParseIdentifier(words[1], spec.job);
  if (words[0] == "replica") return ParseNumber(words[1], spec.replica);
  if (words[0] == "task") return ParseNumber(words[1], spec.task);
  if (words[0] != "CPU" && words[0] != "cpu" && words[0] != "GPU" && words[0] != "gpu")
    return false;
  spec.type = absl::AsciiStrToUpper(words[0]);
  return ParseNumber(words[1], spec.index);
}

const Device& TheOneEqualTo(const Device& device) {
  static auto& mutex = *new Mutex;
  static auto& devices = *new std::map<std::tuple<std::string, Accelerator*, bool>, Device>;
  const std::scoped_lock lock(mutex);
  return devices.try_emplace({device.name, device.accelerator, device.is_remote}, device)
      .first->second;
}

}  // namespace

absl::StatusOr<DeviceSpec> DeviceSpec::Parse(absl::string_view text) {
  DeviceSpec spec;
  if (text.empty() || text == "/") return spec;
  bool valid = text[0] == '/';
  for (absl::string_view part : absl::StrSplit(text.substr(1), '/'))
    valid = valid && ParsePart(part, spec);
  if (valid) return spec;
  return InvalidArgument("malformed device name \"", text,
                         "\"; expected parts of /job:J/replica:R/task:T/device:TYPE:N");
}

std::string DeviceSpec::ToString() const {
  std::string text;
  if (!job.empty()) absl::StrAppend(&text, "/job:", job);
  if (replica) absl::StrAppend(&text, "/replica:", *replica);
  if (task) absl::StrAppend(&text, "/task:", *task);
  if (!type.empty() || index) {
    absl::StrAppend(&text, "/device:", type.empty() ? "*" : type, ":",
                    index ? absl::StrCat(*index) : "*");
  }
  return text;
}

bool DeviceSpec::Matches(const DeviceSpec& device) const {
  return (job.empty() || job == device.job) && (!replica || replica == device.replica) &&
         (!task || task == device.task) && (type.empty() || type == device.type) &&
         (!index || index == device.index);
}

const Device& Device::Named(const DeviceSpec& spec, Accelerator* accelerator) {
  return TheOneEqualTo({.spec = spec, .name = spec.ToString(), .accelerator = accelerator});
}

const Device& Device::Remote(const DeviceSpec& spec) {
  return TheOneEqualTo({.spec = spec, .name = spec.ToString(), .is_remote = true});
}

const Device& Device::Host() {
  static const Device& host = Named({"localhost", 0, 0, "CPU", 0});
  return host;
}

}  // namespace keen
