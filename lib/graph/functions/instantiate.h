// The body of a FunctionDef, for one set of attribute values.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_INSTANTIATE_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_INSTANTIATE_H_

#include <memory>

#include "lib/formats/protos/graph.pb.h"
#include "lib/formats/serialization/attr_proto.h"
#include "lib/graph/functions/body.h"

namespace keen {

// `signature` is that of a call of the function, and `attrs` has its attributes again, as messages.
// An unknown op or a missing attribute is NOT_FOUND; a malformed body is INVALID_ARGUMENT.
absl::StatusOr<std::shared_ptr<const Body>> Instantiate(const CallSite& site,
                                                        proto::FunctionDef definition,
                                                        const Signature& signature,
                                                        const AttrMap& attrs);

}  // namespace keen

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_INSTANTIATE_H_
