#include "lib/exec/input_forms.h"

#include <algorithm>

#include "lib/support/rearranged_copies.h"
#include "lib/support/status.h"

namespace keen {

InputForms::~InputForms() {
  for (const Buffer* buffer : leased_) buffer->copies().EndReading();
}

absl::Status InputForms::Resolve(absl::Span<const KernelCall* const> calls, int max_threads) {
  if (executable_.derived_operands.empty() &&
      std::ranges::none_of(
          calls, [](const KernelCall* call) { return call->packed_operand.has_value(); })) {
    for (size_t i = 0; i < inputs_.size(); ++i)
      addresses_[i] = static_cast<char*>(inputs_[i]->data());
    return absl::OkStatus();
  }
  sources_.resize(addresses_.size());
  for (size_t i = 0; i < inputs_.size(); ++i) sources_[i].buffer = inputs_[i];
  for (const DerivedOperand& operand : executable_.derived_operands)
    KEEN_RETURN_IF_ERROR(Derive(operand, max_threads));
  FindPacked(calls, max_threads);

  leased_.reserve(sources_.size());
  for (size_t i = 0; i < sources_.size(); ++i) {
    const auto [buffer, unpacked_reads, may_be_packed] = sources_[i];
    if (buffer == nullptr || unpacked_reads == 0) continue;
    const bool leases = may_be_packed && buffer->is_releasable();
    addresses_[i] = static_cast<char*>(leases ? buffer->copies().BeginReading() : buffer->data());
    if (leases) leased_.push_back(buffer);
  }
  return absl::OkStatus();
}

absl::Status InputForms::Derive(const DerivedOperand& operand, int max_threads) {
  const Launch::Argument from = operand.launch.arguments[0];
  Buffer& input = *inputs_[from.buffer];
  const auto fill = [&](const void* original, void* copy) {
    operand.launch.kernel->settled()->RunAll(
        {const_cast<char*>(static_cast<const char*>(original)) + from.byte_offset, copy},
        max_threads, nullptr);
  };
  Ref<Buffer> derived;
  if (!input.client_can_write())
    derived = input.copies().Find(operand.form, operand.bytes, /*requests=*/1, fill);
  if (!derived) {
    KEEN_ASSIGN_OR_RETURN(derived, Buffer::Allocate(operand.bytes));
    fill(input.data(), derived->data());
  }
  sources_[operand.launch.arguments[1].buffer].buffer =
      derived_.emplace_back(std::move(derived)).get();
  return absl::OkStatus();
}

void InputForms::FindPacked(absl::Span<const KernelCall* const> calls, int max_threads) {
  for (const Launch& launch : executable_.launches) {
    for (const Launch::Argument& argument : launch.arguments)
      ++sources_[argument.buffer].unpacked_reads;
  }
  packed_.resize(calls.size());
  for (size_t i = 0; i < calls.size(); ++i) {
    const std::optional<PackedOperand>& layout = calls[i]->packed_operand;
    if (!layout) continue;
    const auto [buffer, byte_offset] = executable_.launches[i].arguments[layout->argument];
    Source& source = sources_[buffer];
    if (source.buffer == nullptr) continue;
    source.may_be_packed = true;
    packed_[i] = layout->Find(*source.buffer, byte_offset, max_threads);
    if (packed_[i] && layout->is_only_use && --source.unpacked_reads == 0)
      layout->Replace(*source.buffer, byte_offset, packed_[i]);
  }
}

}  // namespace keen
