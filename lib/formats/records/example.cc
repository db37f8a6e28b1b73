#include "lib/formats/records/example.h"

#include <cstring>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "tensorflow/c/tf_tstring.h"

namespace keen::records {
namespace {

using google::protobuf::io::CodedInputStream;
using Wire = google::protobuf::internal::WireFormatLite;

constexpr uint32_t Tag(int field, Wire::WireType type = Wire::WIRETYPE_LENGTH_DELIMITED) {
  return Wire::MakeTag(field, type);
}

CodedInputStream StreamOf(absl::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

// Calls `visit(tag, payload)` for each field while it returns true. False for damaged bytes too.
template <typename Visit>
bool ForEachField(absl::string_view message, Visit visit) {
  if (message.size() > INT32_MAX) return false;
  CodedInputStream stream = StreamOf(message);
  while (stream.CurrentPosition() < std::ssize(message)) {
    const uint32_t tag = stream.ReadTagNoLastTag();
    int start = stream.CurrentPosition();
    if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED) {
      int size = 0;
      if (!stream.ReadVarintSizeAsInt(&size)) return false;
      start = stream.CurrentPosition();
      if (!stream.Skip(size)) return false;
    } else if (!Wire::SkipField(&stream, tag)) {
      return false;
    }
    if (!visit(tag, absl::string_view(message.data() + start, stream.CurrentPosition() - start)))
      return false;
  }
  return true;
}

// The same for the payloads of a list's values. Each is a string, or a run of packed numbers, of
// which a number that is not packed is the shortest.
template <typename Visit>
bool ForEachRun(absl::string_view list, DType dtype, Visit visit) {
  const uint32_t unpacked = dtype == DType::kF32   ? Tag(1, Wire::WIRETYPE_FIXED32)
                            : dtype == DType::kI64 ? Tag(1, Wire::WIRETYPE_VARINT)
                                                   : Tag(1);
  return ForEachField(list, [&](uint32_t tag, absl::string_view run) {
    return (tag != Tag(1) && tag != unpacked) || visit(run);
  });
}

bool CountValues(absl::string_view run, DType dtype, int32_t& count) {
  if (dtype == DType::kString) {
    ++count;
    return true;
  }
  if (dtype == DType::kF32) {
    count += static_cast<int32_t>(run.size() / sizeof(float));
    return run.size() % sizeof(float) == 0;
  }
  constexpr int kMaxVarintBytes = 10;
  int pending = 0;
  for (const char byte : run) {
    const bool is_last = (byte & 0x80) == 0;
    count += is_last ? 1 : 0;
    pending = is_last ? 0 : pending + 1;
    if (pending == kMaxVarintBytes) return false;
  }
  return pending == 0;
}

}  // namespace

std::optional<Feature> Feature::Parse(absl::string_view bytes) {
  Feature feature;
  const auto choose_list = [&](uint32_t tag, absl::string_view list) {
    if (tag != Tag(1) && tag != Tag(2) && tag != Tag(3)) return true;
    feature.dtype_ = tag == Tag(1) ? DType::kString : tag == Tag(2) ? DType::kF32 : DType::kI64;
    feature.list_ = list;
    return true;
  };
  const auto count = [&](absl::string_view run) {
    return CountValues(run, feature.dtype_, feature.count_);
  };
  if (!ForEachField(bytes, choose_list) || !ForEachRun(feature.list_, feature.dtype_, count))
    return std::nullopt;
  return feature;
}

void Feature::CopyTo(void* elements) const {
  if (count_ == 0) return;
  int64_t done = 0;
  ForEachRun(list_, dtype_, [&](absl::string_view run) {
    if (dtype_ == DType::kString) {
      TF_TString_Copy(static_cast<TF_TString*>(elements) + done++, run.data(), run.size());
    } else if (dtype_ == DType::kF32) {
      std::memcpy(static_cast<float*>(elements) + done, run.data(), run.size());
      done += static_cast<int64_t>(run.size() / sizeof(float));
    } else {
      CodedInputStream stream = StreamOf(run);
      for (uint64_t value = 0; !stream.ExpectAtEnd() && stream.ReadVarint64(&value);)
        static_cast<uint64_t*>(elements)[done++] = value;
    }
    return true;
  });
}

bool ForEachEntry(absl::string_view example, FeatureMap map,
                  absl::FunctionRef<void(absl::string_view key, absl::string_view value)> visit) {
  const auto read_entry = [&](uint32_t entry_tag, absl::string_view entry) {
    if (entry_tag != Tag(1)) return true;
    absl::string_view key;
    absl::string_view value;
    const bool is_whole = ForEachField(entry, [&](uint32_t tag, absl::string_view payload) {
      if (tag == Tag(1)) key = payload;
      if (tag == Tag(2)) value = payload;
      return true;
    });
    if (is_whole) visit(key, value);
    return is_whole;
  };
  return ForEachField(example, [&](uint32_t tag, absl::string_view entries) {
    return tag != Tag(static_cast<int>(map)) || ForEachField(entries, read_entry);
  });
}

bool AppendSteps(absl::string_view feature_list, std::vector<Feature>& steps) {
  return ForEachField(feature_list, [&](uint32_t tag, absl::string_view bytes) {
    if (tag != Tag(1)) return true;
    const std::optional<Feature> step = Feature::Parse(bytes);
    if (step) steps.push_back(*step);
    return step.has_value();
  });
}

}  // namespace keen::records
