// A matmul whose K is split, after a reversal of that axis.
#include <cstdio>

#include "keen/keen.hpp"

int main() {
  keen::SetCpuDevices(2);
  const keen::Mesh mesh({{"x", 2}});
  const keen::Tensor axes({1}, std::vector<int32_t>{0});
  const keen::Tensor a = mesh.Shard(keen::Full({5, 6}, 1), {"", "x"});
  const keen::Tensor b = mesh.Shard(Exp(keen::Full({6, 8}, 0)), {"x"});
  std::printf("%g\n", Sum(MatMul(a, keen::Op("ReverseV2", {b, axes}).Result())).item());
}
