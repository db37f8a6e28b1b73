// Random numbers.
#ifndef KEEN_CPP_RANDOM_HPP_
#define KEEN_CPP_RANDOM_HPP_

#include "keen/cpp/ops.hpp"

namespace keen {
inline namespace v1 {

// In [0, 1), and with mean 0 and variance 1. Calls with one seed other than 0 continue one stream,
// which is the same in every run. In a traced function, each call has a stream of its own.
inline Tensor RandomUniform(const Shape& shape, int64_t seed = 0, TF_DataType dtype = TF_FLOAT) {
  return Op("RandomUniform", {IntList(shape)}).Int("seed", seed).Type("dtype", dtype).Result();
}
inline Tensor RandomNormal(const Shape& shape, int64_t seed = 0, TF_DataType dtype = TF_FLOAT) {
  return Op("RandomStandardNormal", {IntList(shape)})
      .Int("seed", seed)
      .Type("dtype", dtype)
      .Result();
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_RANDOM_HPP_
