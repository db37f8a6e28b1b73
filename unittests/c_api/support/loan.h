// Floats in the client's own memory, lent to the library.
#ifndef KEEN_UNITTESTS_C_API_SUPPORT_LOAN_H_
#define KEEN_UNITTESTS_C_API_SUPPORT_LOAN_H_

#include <cstring>
#include <thread>

#include "unittests/c_api/support/client.h"

namespace keen::test {

class Loan {
 public:
  // The memory starts `misalignment` bytes past a multiple of 64.
  Loan(int64_t count, float value, size_t misalignment = 0)
      : count_(count), storage_(bytes() + 64 + misalignment) {
    data_ = storage_.data() + -reinterpret_cast<uintptr_t>(storage_.data()) % 64 + misalignment;
    Fill(value);
  }

  void* data() const { return data_; }
  size_t bytes() const { return count_ * sizeof(float); }
  void Fill(float value) {
    for (size_t at = 0; at < bytes(); at += sizeof value)
      std::memcpy(data_ + at, &value, sizeof value);
  }
  template <typename T = float>
  std::vector<T> values() const {
    std::vector<T> values(count_);
    std::memcpy(values.data(), data_, bytes());
    return values;
  }

  // `dims` is by default that of a vector of all the floats.
  Tensor AsTensor(Dims dims = {}) {
    if (dims.empty()) dims = {count_};
    return Tensor(TF_NewTensor(TF_FLOAT, dims.data(), dims.size(), data_, bytes(), Release, this));
  }
  Handle AsHandle(TFE_Context* context, TF_Status* status, Dims dims = {}) {
    if (dims.empty()) dims = {count_};
    return Handle(TFE_NewTensorHandleFromDeviceMemory(context, "CPU:0", TF_FLOAT, dims.data(),
                                                      dims.size(), data_, bytes(), Release, this,
                                                      status));
  }

  // The thread of each call of the deallocator.
  const std::vector<std::thread::id>& releases() const { return releases_; }

 private:
  static void Release(void* data, size_t length, void* argument) {
    Loan& loan = *static_cast<Loan*>(argument);
    EXPECT_EQ(data, loan.data());
    EXPECT_EQ(length, loan.bytes());
    loan.releases_.push_back(std::this_thread::get_id());
  }

  int64_t count_;
  std::vector<char> storage_;
  char* data_;
  std::vector<std::thread::id> releases_;
};

inline auto OnceOnThisThread() { return ElementsAre(std::this_thread::get_id()); }

}  // namespace keen::test

#endif  // KEEN_UNITTESTS_C_API_SUPPORT_LOAN_H_
