#include "lib/runtime/recipe.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/xxhash.h"

namespace keen {
namespace {

// An entry weighs its key's words plus a fixed amount. This makes about 8,000 ordinary entries.
constexpr size_t kEntryWeight = 100;
constexpr size_t kMaxWeight = size_t{1} << 20;
constexpr int64_t kMaxConstantElements = 1 << 20;

struct KeyWriter {
  void Bytes(const void* data, size_t size) {
    words.push_back(static_cast<int64_t>(size));
    const size_t start = words.size();
    words.resize(start + CeilDiv(size, sizeof(int64_t)));
    if (size != 0) std::memcpy(&words[start], data, size);
  }
  template <typename List>
  void Each(const List& list) {
    words.push_back(static_cast<int64_t>(list.size()));
    for (const typename List::value_type& item : list) (*this)(item);
  }

  void operator()(std::monostate) {}
  void operator()(int64_t value) { words.push_back(value); }
  void operator()(bool value) { words.push_back(value ? 1 : 0); }
  void operator()(float value) { words.push_back(std::bit_cast<int32_t>(value)); }
  void operator()(DType value) { words.push_back(static_cast<int64_t>(value)); }
  void operator()(const std::string& value) { Bytes(value.data(), value.size()); }
  void operator()(const Dims& list) { Each(list); }
  void operator()(const PartialShape& shape) {
    (*this)(shape.has_rank);
    Each(shape.sizes);
  }
  template <typename T>
  void operator()(const std::vector<T>& list) {
    Each(list);
  }
  void operator()(const HostTensor&) { is_complete = false; }
  void operator()(const FunctionRef&) { is_complete = false; }
  void operator()(const MalformedAttr&) { is_complete = false; }

  std::vector<int64_t>& words;
  bool is_complete = true;
};

KeyWriter StartKey(std::vector<int64_t>& key, const OpDef& op, const AttrValues& attrs) {
  key.clear();
  KeyWriter writer{key};
  writer(reinterpret_cast<int64_t>(&op));
  for (const AttrValue& attr : attrs) {
    writer(static_cast<int64_t>(attr.index()));
    std::visit(writer, attr);
  }
  return writer;
}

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
  return MakeRef<Recipe>(std::move(expansion));
}

}  // namespace

Recipe::Recipe(Expansion expansion) : Expansion(std::move(expansion)) {
  const std::vector<int64_t> words = Encode(program);
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(
      {reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(int64_t)});
  fingerprint = {hash.low64, hash.high64};
  for (ValueId result : program.results) {
    // Capped so that sums cannot wrap; no machine has this much.
    computed_bytes = std::min(computed_bytes + program.TypeOf(result).byte_size(), size_t{1} << 60);
  }
  for (ValueId value = 0; value < program.value_count(); ++value) {
    is_traceable = is_traceable && kMachineTypes.Contains(program.TypeOf(value).dtype);
  }
}

template <typename T, typename Maker>
absl::StatusOr<Ref<T>> RecipeCache::Memoize(absl::flat_hash_map<std::vector<int64_t>, Ref<T>>& memo,
                                            Maker make) {
  if (!key_is_complete_) return make();
  if (const auto found = memo.find(key_); found != memo.end()) return found->second;
  KEEN_ASSIGN_OR_RETURN(Ref<T> made, make());
  if (weight_ > kMaxWeight) Clear();
  weight_ += kEntryWeight + key_.size();
  memo.emplace(key_, made);
  return made;
}

absl::StatusOr<Ref<CallType>> RecipeCache::FindCallType(const OpDef& op, const AttrValues& attrs,
                                                        TensorRefs inputs) {
  KeyWriter writer = StartKey(key_, op, attrs);
  writer(static_cast<int64_t>(inputs.size()));
  for (const Tensor* input : inputs) {
    writer(input->type.dtype);
    writer(input->type.shape);
  }
  key_is_complete_ = writer.is_complete;

  return Memoize(call_types_, [&]() -> absl::StatusOr<Ref<CallType>> {
    std::vector<DType> dtypes;
    for (const Tensor* input : inputs) dtypes.push_back(input->type.dtype);
    return MakeCallType(op, attrs, dtypes);
  });
}

absl::StatusOr<Ref<CallType>> RecipeCache::FindSignature(const OpDef& op, const AttrValues& attrs,
                                                         absl::Span<const DType> dtypes) {
  KeyWriter writer = StartKey(key_, op, attrs);
  writer(int64_t{-1});  // where FindCallType has a count
  writer.Each(dtypes);
  // A function's address may come to be another's.
  key_is_complete_ = writer.is_complete && !op.composite_function;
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
    KeyWriter{key_}.Bytes(constants.back().data(), input.type.byte_size());
    key_is_complete_ = key_is_complete_ && input.type.dtype != DType::kString;
  }
  return Memoize(recipes_, [&] { return MakeRecipe(signature, inputs, constants); });
}

void RecipeCache::Clear() {
  call_types_.clear();
  recipes_.clear();
  weight_ = 0;
}

}  // namespace keen
