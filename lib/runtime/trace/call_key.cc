#include "lib/runtime/trace/call_key.h"

#include <bit>
#include <cstring>
#include <tuple>

namespace keen {

// Works on copies of the key's fields, which the compiler can keep in registers.
class CallKey::Writer {
 public:
  Writer(CallKey& key, size_t size, size_t hash) : key_(key), size_(size), hash_(hash) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() {
    const auto product = static_cast<__uint128_t>(hash_) * kOddNumber;
    key_.hash_ = static_cast<size_t>(product ^ (product >> 64));
    key_.size_ = size_;
  }

  void Op(const OpDef& op, const AttrValues& attrs) {
    key_.is_complete = true;
    (*this)(reinterpret_cast<int64_t>(&op));
    for (const AttrValue& attr : attrs) {
      if (const auto* dtype = std::get_if<DType>(&attr)) {
        // Negative, and so unlike the number of any alternative.
        (*this)(-1 - static_cast<int64_t>(static_cast<uint32_t>(*dtype)));
        continue;
      }
      (*this)(static_cast<int64_t>(attr.index()));
      if (!std::holds_alternative<std::monostate>(attr))
        std::tie(size_, hash_) = WithValue(key_, size_, hash_, attr);
    }
  }
  void Bytes(const void* data, size_t size) {
    (*this)(static_cast<int64_t>(size));
    for (size_t done = 0; done < size; done += sizeof(int64_t)) {
      int64_t word = 0;
      std::memcpy(&word, static_cast<const char*>(data) + done, std::min(sizeof word, size - done));
      (*this)(word);
    }
  }
  template <typename List>
  void Each(const List& list) {
    (*this)(static_cast<int64_t>(list.size()));
    for (const typename List::value_type& item : list) (*this)(item);
  }

  void operator()(int64_t value) {
    if (size_ == key_.words_.size()) [[unlikely]]
      Grow(key_);
    key_.words_[size_++] = value;
    hash_ = std::rotl(hash_, 13) + static_cast<size_t>(value) * kOddNumber;
  }
  void operator()(std::monostate) {}
  void operator()(bool value) { (*this)(int64_t{value ? 1 : 0}); }
  void operator()(float value) { (*this)(int64_t{std::bit_cast<int32_t>(value)}); }
  void operator()(DType value) { (*this)(static_cast<int64_t>(value)); }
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
  void operator()(const HostTensor&) { key_.is_complete = false; }
  void operator()(const FunctionRef&) { key_.is_complete = false; }
  void operator()(const MalformedAttr&) { key_.is_complete = false; }

 private:
  static constexpr size_t kOddNumber = 0x9e3779b97f4a7c15;

  // Apart, so that the writer of the common case stays in registers.
  [[gnu::noinline]] static std::pair<size_t, size_t> WithValue(CallKey& key, size_t size,
                                                               size_t hash, const AttrValue& attr) {
    Writer write(key, size, hash);
    std::visit(write, attr);
    return {write.size_, write.hash_};
  }
  [[gnu::noinline]] static void Grow(CallKey& key) { key.words_.resize(2 * key.words_.size()); }

  CallKey& key_;
  size_t size_;
  size_t hash_;
};

[[gnu::flatten]] void CallKey::Start(const OpDef& op, const AttrValues& attrs, TensorRefs inputs) {
  Writer write(*this, 0, 0);
  write.Op(op, attrs);
  write(static_cast<int64_t>(inputs.size()));
  for (const Tensor* input : inputs) {
    write(int64_t{input->type.rank()} << 32 | static_cast<uint32_t>(input->type.dtype));
    for (int64_t size : input->type.shape) write(size);
  }
}

void CallKey::Start(const OpDef& op, const AttrValues& attrs, absl::Span<const DType> dtypes) {
  Writer write(*this, 0, 0);
  write.Op(op, attrs);
  write(int64_t{-1});  // where the other has a count
  write.Each(dtypes);
}

void CallKey::AddValues(const TensorType& type, const Buffer& buffer) {
  if (type.dtype == DType::kString) is_complete = false;
  Writer(*this, size_, hash_).Bytes(buffer.data(), type.byte_size());
}

}  // namespace keen
