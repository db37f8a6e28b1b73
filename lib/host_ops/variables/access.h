// How ops reach the values of variables.
#ifndef KEEN_LIB_HOST_OPS_VARIABLES_ACCESS_H_
#define KEEN_LIB_HOST_OPS_VARIABLES_ACCESS_H_

#include <functional>

#include "lib/ops/families.h"
#include "lib/runtime/eager/variable.h"

namespace keen {

// The shared_name that asks for a new variable which no name leads to.
inline constexpr absl::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

absl::Status HasNoValue(absl::StatusCode code, const Variable& variable);
// With the code that most ops give.
absl::Status HasNoValue(const Variable& variable);
// Needs the variable's lock.
absl::Status CheckDType(const Variable& variable, DType requested);
// `value` as the variable is to hold it: on its device, and split as it is. A value that lacks an
// axis which the variable splits stays as it is.
absl::StatusOr<Tensor> Placed(const HostCall& call, const Variable& variable, Tensor value);

// The host function of an op whose first inputs are variables, of the dtype in `type_attr`. Where
// the op has their handles, `expand` sees their values. If the op has no output, `expand` returns a
// new value for each variable, and either all are updated or none is. The call is atomic. A
// variable that is given twice takes the first of its new values.
std::function<absl::Status(HostCall&)> OnValues(const char* type_attr, ops::Expander expand);

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_VARIABLES_ACCESS_H_
