// The forms in which one run reads its inputs: as they lie, derived, or packed.
#ifndef KEEN_LIB_EXEC_INPUT_FORMS_H_
#define KEEN_LIB_EXEC_INPUT_FORMS_H_

#include "absl/container/inlined_vector.h"
#include "lib/exec/executable.h"

namespace keen {

// An input that is read only in panels gives its own memory back, so weights are not kept twice.
class InputForms {
 public:
  // `addresses` has one for each buffer.
  InputForms(const Executable& executable, absl::Span<Buffer* const> inputs,
             absl::Span<char*> addresses)
      : executable_(executable), inputs_(inputs), addresses_(addresses) {}
  InputForms(const InputForms&) = delete;
  InputForms& operator=(const InputForms&) = delete;
  ~InputForms();

  // Sets the addresses of the inputs and the derived operands, which are good until the end of the
  // scope. `calls` has one for each launch.
  absl::Status Resolve(absl::Span<const KernelCall* const> calls, int max_threads);
  // For each launch its packed operand or null; or empty.
  absl::Span<const Ref<Buffer>> packed() const { return packed_; }

 private:
  struct Source {
    Buffer* buffer = nullptr;
    int unpacked_reads = 0;
    bool may_be_packed = false;
  };

  absl::Status Derive(const DerivedOperand& operand, int max_threads);
  void FindPacked(absl::Span<const KernelCall* const> calls, int max_threads);

  const Executable& executable_;
  const absl::Span<Buffer* const> inputs_;
  const absl::Span<char*> addresses_;
  absl::InlinedVector<Source, 16> sources_;  // by buffer
  absl::InlinedVector<Ref<Buffer>, 8> packed_;
  std::vector<Ref<Buffer>> derived_;
  std::vector<Buffer*> leased_;
};

}  // namespace keen

#endif  // KEEN_LIB_EXEC_INPUT_FORMS_H_
