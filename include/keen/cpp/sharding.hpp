// The sharded tensors of keen/sharding.h.
//
//   Mesh mesh({{"data", 2}, {"model", 2}});
//   Tensor y = MatMul(mesh.Shard(x, {"data"}), mesh.Shard(w, {"", "model"}));
#ifndef KEEN_CPP_SHARDING_HPP_
#define KEEN_CPP_SHARDING_HPP_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "keen/cpp/variable.hpp"
#include "keen/sharding.h"

namespace keen {
inline namespace v1 {

// For each of a tensor's first axes, the mesh axes that split it: "", "data" or "data,model".
using Splits = std::vector<std::string>;

class Mesh {
 public:
  struct Axis {
    std::string name;
    int64_t size;
  };

  // By default, on the current context's first GPUs if it has enough, and else its first CPUs.
  explicit Mesh(const std::vector<Axis>& axes, const std::vector<std::string>& devices = {}) {
    std::vector<const char*> names;
    Shape sizes;
    double count = 1;
    for (const Axis& axis : axes) {
      names.push_back(axis.name.c_str());
      sizes.push_back(axis.size);
      count *= static_cast<double>(axis.size);
    }
    if (!devices.empty() && count != static_cast<double>(devices.size()))
      throw Error(TF_INVALID_ARGUMENT,
                  "Mesh: the sizes do not make " + std::to_string(devices.size()) + " devices");
    mesh_ = Checked(KEEN_GetMesh, CurrentContext(), static_cast<int>(axes.size()), names.data(),
                    sizes.data(), devices.empty() ? nullptr : Borrow(devices).data());
  }

  const KEEN_Mesh* get() const { return mesh_; }

  [[nodiscard]] Tensor Shard(const Tensor& x, const Splits& splits = {}) const {
    return Tensor::Adopt(Checked(KEEN_Shard, CurrentContext(), x.handle(), mesh_,
                                 Borrow(splits).data(), static_cast<int>(splits.size())));
  }
  void ShardVariable(const Variable& variable, const Splits& splits = {}) const {
    Checked(KEEN_ShardVariable, CurrentContext(), variable.resource().handle(), mesh_,
            Borrow(splits).data(), static_cast<int>(splits.size()));
  }

 private:
  friend class Shards;

  Mesh() = default;

  static std::vector<const char*> Borrow(const std::vector<std::string>& texts) {
    std::vector<const char*> pointers;
    pointers.reserve(texts.size());
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    return pointers;
  }

  const KEEN_Mesh* mesh_ = nullptr;
};

// How a tensor is split. Making one runs the pending ops.
class Shards {
 public:
  explicit Shards(const Tensor& x)
      : shards_(Checked(KEEN_GetShards, x.handle()), KEEN_DeleteShards) {}

  // 0 if the tensor is not sharded.
  int64_t size() const {
    return shards_ ? KEEN_MeshDeviceCount(KEEN_ShardsMesh(shards_.get())) : 0;
  }
  Tensor operator[](int64_t device) const {
    return Tensor::Adopt(Checked(KEEN_ShardsGet, shards_.get(), device));
  }
  // The mesh of a tensor that is sharded.
  Mesh mesh() const {
    Mesh mesh;
    mesh.mesh_ = KEEN_ShardsMesh(shards_.get());
    return mesh;
  }
  Splits splits() const {
    Splits all;
    while (const char* split = KEEN_ShardsSplit(shards_.get(), static_cast<int>(all.size())))
      all.emplace_back(split);
    return all;
  }

 private:
  std::unique_ptr<KEEN_Shards, void (*)(KEEN_Shards*)> shards_;
};

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_SHARDING_HPP_
