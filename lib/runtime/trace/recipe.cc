#include "lib/runtime/trace/recipe.h"

#include <algorithm>

#include "lib/ir/interpreter/interpreter.h"
#include "lib/support/profile.h"
#include "llvm/ADT/ArrayRef.h"

namespace keen {
namespace {

// An entry weighs its key's words plus a fixed amount. This makes about 8,000 ordinary entries.
constexpr size_t kEntryWeight = 100;
constexpr size_t kMaxWeight = size_t{1} << 20;
constexpr int64_t kMaxConstantElements = 1 << 20;

absl::StatusOr<Ref<CallType>> MakeCallType(const OpDef& op, const AttrValues& attrs,
                                           absl::Span<const DType> dtypes) {
  auto type = MakeRef<CallType>();
  KEEN_ASSIGN_OR_RETURN(type->signature, Bind(op, attrs, dtypes));
  return type;
}

absl::StatusOr<Ref<Recipe>> MakeRecipe(const Signature& signature, TensorRefs inputs,
                                       absl::Span<const HostTensor> constants) {
  std::vector<TensorType> types;
  for (const Tensor* input : inputs) types.push_back(input->type);
  KEEN_ASSIGN_OR_RETURN(Expansion expansion, Expand(signature, types, constants));
  return MakeRef<Recipe>(std::move(expansion), Intern(signature.op->name));
}

bool IsShapeArithmetic(const Expansion& expansion) {
  const Program& program = expansion.program;
  const auto is_small = [&](ValueId value, DTypeSet dtypes) {
    const TensorType& type = program.TypeOf(value);
    return dtypes.Contains(type.dtype) && type.element_count() <= kMaxShapeLikeElements;
  };
  for (ValueId input = 0; input < std::ssize(expansion.inputs); ++input) {
    if (expansion.inputs[input].kind == Source::kLiteral) continue;
    if (!is_small(input, {DType::kI32, DType::kBool}) || program.TypeOf(input).rank() > 1)
      return false;
  }
  return std::ranges::all_of(program.results, [&](ValueId result) {
    return is_small(result, kIndexTypes | DType::kBool);
  });
}

}  // namespace

Recipe::Recipe(Expansion expansion, const char* op_name)
    : Expansion(std::move(expansion)),
      op_name(op_name),
      sizes(SizesOf(program)),
      fingerprints(Fingerprints::Of(program, sizes)) {
  for (ValueId result : program.results) {
    // Capped so that sums cannot wrap; no machine has this much.
    computed_bytes = std::min(computed_bytes + program.TypeOf(result).byte_size(), size_t{1} << 60);
  }
  for (ValueId value = 0; value < program.value_count(); ++value) {
    is_traceable = is_traceable && kMachineTypes.Contains(program.TypeOf(value).dtype);
  }
  cost = InterpretationCost(program);
  is_shape_arithmetic = IsShapeArithmetic(*this);
  only_records = is_traceable && checks.empty() && results.size() == 1 &&
                 results[0].source.kind == Source::kComputed;
}

template <typename T, typename Maker>
absl::StatusOr<Ref<T>> RecipeCache::Memoize(Memo<T>& memo, Maker make) {
  if (!key_.is_complete) return make();
  if (const auto found = memo.find(key_); found != memo.end()) return found->second;
  KEEN_ASSIGN_OR_RETURN(Ref<T> made, make());
  if (weight_ > kMaxWeight) Clear();
  weight_ += kEntryWeight + key_.words().size();
  memo.emplace(StoredCallKey(key_), made);
  return made;
}

Recipe* RecipeCache::FindKnownRecipe(const OpDef& op, const AttrValues& attrs, TensorRefs inputs) {
  key_.Start(op, attrs, inputs);
  const auto type = call_types_.find(key_);
  if (!key_.is_complete || type == call_types_.end()) return nullptr;
  const std::vector<int>& constants = type->second->signature.constant_inputs;
  if (constants.empty()) return type->second->recipe.get();
  for (int position : constants) {
    const Tensor& input = *inputs[position];
    // The buffer of a value that is sharded or on an accelerator has no bytes.
    if (input.cell->pending_in() != nullptr || input.cell->buffer->object() ||
        input.type.element_count() > kMaxConstantElements)
      return nullptr;
    key_.AddValues(input.type, *input.cell->buffer);
  }
  const auto recipe = recipes_.find(key_);
  return key_.is_complete && recipe != recipes_.end() ? recipe->second.get() : nullptr;
}

absl::StatusOr<Ref<CallType>> RecipeCache::FindCallType(const OpDef& op, const AttrValues& attrs,
                                                        TensorRefs inputs) {
  key_.Start(op, attrs, inputs);
  return Memoize(call_types_, [&]() -> absl::StatusOr<Ref<CallType>> {
    std::vector<DType> dtypes;
    for (const Tensor* input : inputs) dtypes.push_back(input->type.dtype);
    return MakeCallType(op, attrs, dtypes);
  });
}

absl::StatusOr<Ref<CallType>> RecipeCache::FindSignature(const OpDef& op, const AttrValues& attrs,
                                                         absl::Span<const DType> dtypes) {
  key_.Start(op, attrs, dtypes);
  // A function's address may come to be another's.
  if (op.composite_function) key_.is_complete = false;
  return Memoize(call_types_, [&] { return MakeCallType(op, attrs, dtypes); });
}

absl::StatusOr<Ref<Recipe>> RecipeCache::FindRecipe(CallType& type, TensorRefs inputs) {
  const Signature& signature = type.signature;
  if (signature.constant_inputs.empty()) {
    if (!type.recipe) {
      KEEN_ASSIGN_OR_RETURN(type.recipe, MakeRecipe(signature, inputs, {}));
    }
    return type.recipe;
  }

  absl::InlinedVector<HostTensor, 3> constants;
  for (int position : signature.constant_inputs) {
    const Tensor& input = *inputs[position];
    if (input.type.element_count() > kMaxConstantElements) {
      return InvalidArgument(signature.op->name, ": input ", position, " is ", ToString(input.type),
                             "; expected at most ", kMaxConstantElements, " elements");
    }
    KEEN_ASSIGN_OR_RETURN(constants.emplace_back(), input.Evaluate());
    key_.AddValues(input.type, *constants.back().buffer);
  }
  return Memoize(recipes_, [&] { return MakeRecipe(signature, inputs, constants); });
}

void RecipeCache::Clear() {
  call_types_.clear();
  recipes_.clear();
  weight_ = 0;
}

}  // namespace keen
