// What an op's expansion sees of one call, and the builder's whole vocabulary.
#ifndef KEEN_LIB_OPS_OP_CONTEXT_H_
#define KEEN_LIB_OPS_OP_CONTEXT_H_

#include <functional>
#include <optional>
#include <vector>

#include "lib/ops/builder/builder.h"
#include "lib/ops/builder/complex.h"
#include "lib/ops/builder/derivative.h"
#include "lib/ops/builder/elementwise.h"
#include "lib/ops/builder/layout.h"
#include "lib/ops/builder/reduction.h"
#include "lib/ops/builder/require.h"
#include "lib/ops/builder/scatter.h"
#include "lib/ops/builder/shapes.h"
#include "lib/ops/expansion.h"
#include "lib/ops/signature.h"

namespace keen {

// The values of a constant input. Each accessor rejects a tensor that does not fit it.
class ConstantInput {
 public:
  ConstantInput(absl::string_view name, const HostTensor& tensor) : name_(name), tensor_(tensor) {}

  ConstantInput OfRank(int rank) const { return OfRank(rank, rank); }
  ConstantInput OfRank(int lowest, int highest) const;
  ConstantInput OfShape(DimSpan shape) const;

  // The only element.
  int64_t Int() const { return Single().At<int64_t>(0); }
  double Number() const { return Single().At<double>(0); }
  // Every element, in row-major order.
  Dims Ints() const;

 private:
  const HostTensor& Single() const;

  absl::string_view name_;
  const HostTensor& tensor_;
};

// Arguments are named by their position in OpDef::inputs.
class OpContext {
 public:
  OpContext(const Signature& signature, absl::Span<const TensorType> operands,
            absl::Span<const HostTensor> constants);
  // For an op whose inputs are the first of `outer`, in the same builder. Its checks are dropped.
  OpContext(OpContext& outer, const Signature& signature);

  ops::Builder& builder() { return builder_; }
  const Signature& signature() const { return signature_; }
  // Every input, and every output so far, by flat position.
  ops::Values operands() const { return operands_; }
  ops::Values outputs() const { return outputs_; }

  ops::Value input(int argument) const { return operands_[signature_.input_starts[argument]]; }
  absl::Span<const ops::Value> input_list(int argument) const;
  const std::string& input_name(int argument) const { return signature_.op->inputs[argument].name; }
  // `index` picks a tensor of a list.
  ConstantInput constant(int argument, int index = 0) const;

  template <typename T>
  const T& attr(absl::string_view name) const {
    return signature_.attr<T>(name);
  }
  bool has_attr(absl::string_view name) const { return signature_.op->FindAttr(name) != kNoAttr; }
  int argument_count() const { return static_cast<int>(signature_.op->inputs.size()); }

  DType output_dtype() const { return signature_.output_dtypes[outputs_.size()]; }

  // Gives the next output, converted to its declared dtype, so a formula may work in a wider one.
  void Return(ops::Value value);
  // See Expansion::Result::is_unconnected.
  void ReturnUnconnected(ops::Value value);

  // Has the runtime test an input's values. `test` outlives the context.
  void Check(int argument, std::function<absl::Status(const HostTensor&)> test);

  Expansion Finish();

 protected:
  void WidenOperands();

 private:
  const Signature& signature_;
  absl::Span<const HostTensor> constants_;
  std::optional<ops::Builder> own_builder_;
  ops::Builder& builder_;
  std::vector<ops::Value> operands_;
  std::vector<ops::Value> outputs_;
  std::vector<size_t> unconnected_outputs_;
  std::vector<ValueCheck> checks_;
};

}  // namespace keen

#endif  // KEEN_LIB_OPS_OP_CONTEXT_H_
