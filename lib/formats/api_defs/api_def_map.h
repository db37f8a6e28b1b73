// The names and the documentation that the generator of a binding gives to ops: TF_ApiDefMap.
#ifndef KEEN_LIB_FORMATS_API_DEFS_API_DEF_MAP_H_
#define KEEN_LIB_FORMATS_API_DEFS_API_DEF_MAP_H_

#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "lib/formats/protos/api_def.pb.h"
#include "lib/formats/protos/op_def.pb.h"

namespace keen {

class ApiDefMap {
 public:
  // Each op starts with the names and the descriptions of its OpDef.
  explicit ApiDefMap(const proto::OpList& ops);

  // Lays ApiDefs in text form over what the map has, and skips those of other ops. A string may be
  // written as the lines between "field: <<END" and "END". FAILED_PRECONDITION for an argument or
  // an attribute that the op lacks. A failure changes nothing.
  absl::Status Put(absl::string_view text);

  // Its descriptions use the new names.
  std::optional<proto::ApiDef> Get(absl::string_view op_name) const;

 private:
  absl::flat_hash_map<std::string, proto::ApiDef> defs_;
};

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_API_DEFS_API_DEF_MAP_H_
