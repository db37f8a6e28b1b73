#include "lib/runtime/eager/variable.h"

#include <utility>
#include <vector>

namespace keen {
namespace {

// While a variable frees an object: the values of the variables that have ended because of that.
thread_local std::vector<Ref<Cell>>* values_to_free = nullptr;

}  // namespace

// A variable may hold the last handle of another, in a chain of any length. So only the outermost
// frees values, one after the other.
Variable::~Variable() {
  if (!value_ || !IsObjectType(value_->type.dtype)) return;
  if (values_to_free != nullptr) {
    values_to_free->push_back(std::move(value_->cell));
    return;
  }
  std::vector<Ref<Cell>> values;
  values_to_free = &values;
  value_.reset();
  while (!values.empty()) {
    const Ref<Cell> next = std::move(values.back());
    values.pop_back();
  }
  values_to_free = nullptr;
}

}  // namespace keen
