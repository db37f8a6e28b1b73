// Reads tf.train.Example and SequenceExample in place, so that features which nobody wants cost
// next to nothing and the others are copied once. A message has at most 2 GB.
#ifndef KEEN_LIB_FORMATS_RECORDS_EXAMPLE_H_
#define KEEN_LIB_FORMATS_RECORDS_EXAMPLE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "lib/support/dtype.h"

namespace keen::records {

// A checked list of values, which points into the message.
class Feature {
 public:
  // Nothing if the bytes are damaged.
  static std::optional<Feature> Parse(absl::string_view bytes);

  // f32, i64 or string. Invalid for a feature that holds no list.
  DType dtype() const { return dtype_; }
  int64_t count() const { return count_; }
  // `elements` has room for count() elements of a tensor of the dtype.
  void CopyTo(void* elements) const;
  void Prefetch() const { __builtin_prefetch(list_.data()); }

 private:
  absl::string_view list_;
  DType dtype_ = DType::kInvalid;
  int32_t count_ = 0;
};

// The values are the numbers of the fields.
enum class FeatureMap : uint8_t {
  kFeatures = 1,  // of an Example, or the context of a SequenceExample
  kFeatureLists = 2,
};

// Gives each key with the bytes of its Feature or FeatureList. Of equal keys, the last counts.
// False if the message is damaged.
bool ForEachEntry(absl::string_view example, FeatureMap map,
                  absl::FunctionRef<void(absl::string_view key, absl::string_view value)> visit);

// Appends the steps of a FeatureList. False if it is damaged.
bool AppendSteps(absl::string_view feature_list, std::vector<Feature>& steps);

}  // namespace keen::records

#endif  // KEEN_LIB_FORMATS_RECORDS_EXAMPLE_H_
