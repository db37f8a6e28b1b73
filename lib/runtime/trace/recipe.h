// An op made concrete, and the memo that lets a warm call skip all checking and expanding.
#ifndef KEEN_LIB_RUNTIME_TRACE_RECIPE_H_
#define KEEN_LIB_RUNTIME_TRACE_RECIPE_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "lib/compiler/symbolic/program_sizes.h"
#include "lib/ops/expansion.h"
#include "lib/ops/signature.h"
#include "lib/runtime/trace/call_key.h"
#include "lib/runtime/trace/tensor.h"

namespace keen {

struct DeviceMesh;

struct Recipe : RefCounted<Recipe>, Expansion {
  // `op_name` is as Origin::op. It is null for a recipe of several ops, whose instructions have
  // their origins already.
  Recipe(Expansion expansion, const char* op_name);

  const char* op_name;
  ProgramSizes sizes;
  // Of the program alone: calls that differ only in their literals share their plans.
  Fingerprints fingerprints;
  int op_count = 1;
  size_t computed_bytes = 0;
  double cost = 0;  // InterpretationCost
  // False if the program has a dtype, such as string, that only the interpreter knows.
  bool is_traceable = true;
  // Whether a call only has to be recorded, and has the program's one result as its own.
  bool only_records = false;
  // Whether it only computes shapes, or truth values, from others.
  bool is_shape_arithmetic = false;
  const DeviceMesh* mesh = nullptr;  // of a shard primitive
};

// An op with its attributes and operand types.
struct CallType : RefCounted<CallType> {
  Signature signature;
  // Null for a host op, and for one that has constant inputs.
  Ref<Recipe> recipe;
};

// For one thread. Bounded: when full, it starts over.
class RecipeCache {
 public:
  absl::StatusOr<Ref<CallType>> FindCallType(const OpDef& op, const AttrValues& attrs,
                                             TensorRefs inputs);

  // The same without a recipe, for operands whose shapes are not known yet.
  absl::StatusOr<Ref<CallType>> FindSignature(const OpDef& op, const AttrValues& attrs,
                                              absl::Span<const DType> dtypes);
  // `type` must come from the latest FindCallType. Evaluates the constant inputs.
  absl::StatusOr<Ref<Recipe>> FindRecipe(CallType& type, TensorRefs inputs);

  // What those two would find, or null if that takes any expanding or computing. It is valid until
  // the next call.
  Recipe* FindKnownRecipe(const OpDef& op, const AttrValues& attrs, TensorRefs inputs);

  void Clear();

 private:
  template <typename T>
  using Memo = absl::flat_hash_map<StoredCallKey, Ref<T>, CallKeyHash, CallKeyEqual>;

  // Looks up `key_`, or calls `make` and remembers what it made.
  template <typename T, typename Maker>
  absl::StatusOr<Ref<T>> Memoize(Memo<T>& memo, Maker make);

  CallKey key_;
  Memo<CallType> call_types_;
  Memo<Recipe> recipes_;
  size_t weight_ = 0;
};

}  // namespace keen

#endif  // KEEN_LIB_RUNTIME_TRACE_RECIPE_H_
