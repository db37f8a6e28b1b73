// Reads the arguments that the attribute setters of ops and of nodes have in common.
#ifndef KEEN_LIB_C_API_ATTR_ARGUMENTS_H_
#define KEEN_LIB_C_API_ATTR_ARGUMENTS_H_

#include <string>

#include "lib/c_api/boundary.h"

namespace keen::c_api {

inline absl::StatusOr<std::string> ReadString(const void* value, size_t length) {
  if (length == 0) return std::string();
  KEEN_REQUIRE_NON_NULL(value);
  if (length > size_t{1} << 31)
    return InvalidArgument("a string of ", length, " bytes; the limit is 2 GiB");
  return std::string(static_cast<const char*>(value), length);
}

inline absl::StatusOr<PartialShape> ReadShape(const int64_t* dims, int num_dims) {
  if (num_dims < 0) return PartialShape{};
  if (num_dims > kMaxRank)
    return InvalidArgument("rank ", num_dims, " is above the limit of ", kMaxRank);
  if (num_dims > 0) KEEN_REQUIRE_NON_NULL(dims);
  return PartialShape{true, Dims(dims, dims + num_dims)};
}

// `element` makes the value at an index.
template <typename List, typename Element>
absl::StatusOr<List> ReadList(bool has_values, int num_values, Element element) {
  if (num_values < 0) return InvalidArgument("a list of length ", num_values);
  if (num_values > 0 && !has_values) return InvalidArgument("a null list of length ", num_values);
  List list;
  for (int i = 0; i < num_values; ++i) {
    KEEN_ASSIGN_OR_RETURN(auto value, absl::StatusOr<typename List::value_type>(element(i)));
    list.push_back(std::move(value));
  }
  return list;
}

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_ATTR_ARGUMENTS_H_
