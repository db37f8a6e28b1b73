#include "lib/runtime/context/function_library.h"

namespace keen {

std::shared_ptr<const Function> FunctionTable::Find(absl::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.function;
}

FunctionTable& FunctionLibrary::MutableTable() {
  if (!table_->HasOneReference()) {
    auto copy = MakeRef<FunctionTable>();
    copy->entries_ = table_->entries_;
    table_ = std::move(copy);
  }
  return *table_;
}

absl::Status FunctionLibrary::Add(std::shared_ptr<const Function> function) {
  const std::scoped_lock lock(mutex_);
  FunctionTable::Entry& entry = MutableTable().entries_[function->op.name];
  if (!entry.function) {
    entry.function = std::move(function);
  } else if (entry.function->definition != function->definition) {
    return InvalidArgument("a different function called \"", function->op.name,
                           "\" is registered already");
  }
  ++entry.registrations;
  return absl::OkStatus();
}

absl::Status FunctionLibrary::Remove(absl::string_view name) {
  const std::scoped_lock lock(mutex_);
  auto& entries = MutableTable().entries_;
  const auto found = entries.find(name);
  if (found == entries.end())
    return InvalidArgument("there is no function called \"", name, "\" to remove");
  if (--found->second.registrations == 0) entries.erase(found);
  return absl::OkStatus();
}

Ref<FunctionTable> FunctionLibrary::Snapshot() const {
  const std::scoped_lock lock(mutex_);
  return table_;
}

}  // namespace keen
