#include "lib/runtime/mesh/host_collective.h"

#include <cstring>

#include "lib/ir/interpreter/arithmetic.h"
#include "lib/support/float_mode.h"
#include "lib/support/thread_pool.h"

namespace keen::sharding {
namespace {

// A piece of a reduction stays in L1 while the members are added to it.
constexpr int64_t kPieceBytes = 16 << 10;
constexpr size_t kMinBytesPerThread = 64 << 10;

int ThreadsFor(size_t bytes) {
  return static_cast<int>(std::clamp<size_t>(bytes / kMinBytesPerThread, 1, ThreadLimit()));
}

// A box of elements in a row-major tensor.
struct Region {
  char* data;
  DimSpan shape;
  DimSpan start;
};

void CopyBox(const Region& from, const Region& to, DimSpan box, size_t element_bytes) {
  if (ElementCount(box) == 0) return;
  size_t outer = box.size();
  int64_t run = 1;
  while (outer > 0) {
    run *= box[--outer];
    if (box[outer] != from.shape[outer] || box[outer] != to.shape[outer]) break;
  }
  const Dims from_strides = RowMajorStrides(from.shape);
  const Dims to_strides = RowMajorStrides(to.shape);
  for (int64_t line = 0; line < ElementCount(box.first(outer)); ++line) {
    int64_t source = 0;
    int64_t target = 0;
    int64_t rest = line;
    for (size_t axis = box.size(); axis-- > 0;) {
      const int64_t coordinate =
          axis < outer ? std::exchange(rest, rest / box[axis]) % box[axis] : 0;
      source += (from.start[axis] + coordinate) * from_strides[axis];
      target += (to.start[axis] + coordinate) * to_strides[axis];
    }
    std::memcpy(to.data + target * element_bytes, from.data + source * element_bytes,
                run * element_bytes);
  }
}

absl::StatusOr<HostTensor> GatherGroup(const Mesh& mesh, const TensorType& type,
                                       const Sharding& sharding, const Blocks& blocks,
                                       const Dims& group) {
  KEEN_ASSIGN_OR_RETURN(HostTensor whole, HostTensor::Allocate(type));
  const Dims local = mesh.LocalType(type, sharding).shape;
  const Dims origin(type.rank(), 0);
  ParallelFor(
      std::ssize(group), 1, ThreadsFor(type.byte_size()), [&](int64_t begin, int64_t end, int) {
        for (int64_t device : DimSpan(group).subspan(begin, end - begin)) {
          const Mesh::Block block = mesh.BlockOf(device, type.shape, sharding);
          CopyBox({static_cast<char*>(blocks[device]->data()), local, origin},
                  {whole.data(), type.shape, block.start}, block.shape, ByteWidth(type.dtype));
        }
      });
  return whole;
}

template <typename T>
void Combine(Opcode opcode, const T* a, const T* b, T* result, int64_t count) {
  using Number = Arithmetic<T>;
  using Wide = interpreter::Wrapping<Number>;
  const auto apply = [&](auto combine) {
    for (int64_t i = 0; i < count; ++i)
      result[i] = ConvertScalar<T>(
          static_cast<Number>(combine(ConvertScalar<Number>(a[i]), ConvertScalar<Number>(b[i]))));
  };
  if (opcode == Opcode::kAllReduceMax) return apply(interpreter::Maximum<Number>);
  if (opcode == Opcode::kAllReduceMin) return apply(interpreter::Minimum<Number>);
  if (opcode == Opcode::kAllReduceProd) return apply(std::multiplies<Wide>());
  apply(std::plus<Wide>());
}

absl::StatusOr<HostTensor> ReduceGroup(Opcode opcode, const TensorType& type, const Blocks& blocks,
                                       const Dims& group) {
  if (group.size() == 1) return HostTensor{type, blocks[group[0]]};
  KEEN_ASSIGN_OR_RETURN(HostTensor total, HostTensor::Allocate(type));
  const ScopedFloatMode float_mode;
  const auto width = static_cast<int64_t>(ByteWidth(type.dtype));
  const auto bytes = static_cast<int64_t>(type.byte_size());
  const auto reduce = [&](int64_t begin, int64_t end, int) {
    for (int64_t piece = begin; piece < end; ++piece) {
      const int64_t start = piece * kPieceBytes;
      const auto member = [&](size_t i) {
        return static_cast<const char*>(blocks[group[i]]->data()) + start;
      };
      char* result = total.data() + start;
      for (size_t i = 1; i < group.size(); ++i) {
        CombineElements(opcode, type.dtype, i == 1 ? member(0) : result, member(i), result,
                        std::min(kPieceBytes, bytes - start) / width);
      }
    }
  };
  ParallelFor(CeilDiv(bytes, kPieceBytes), 4, ThreadsFor(bytes * group.size()), reduce);
  return total;
}

absl::StatusOr<Ref<Buffer>> TakeBlock(const Mesh& mesh, const HostTensor& whole,
                                      const Sharding& sharding, int64_t device) {
  KEEN_ASSIGN_OR_RETURN(HostTensor part,
                        HostTensor::Allocate(mesh.LocalType(whole.type, sharding)));
  const Mesh::Block block = mesh.BlockOf(device, whole.type.shape, sharding);
  if (block.shape != part.type.shape) std::memset(part.data(), 0, part.type.byte_size());
  CopyBox({whole.data(), whole.type.shape, block.start},
          {part.data(), part.type.shape, Dims(block.start.size(), 0)}, block.shape,
          ByteWidth(part.type.dtype));
  return std::move(part.buffer);
}

}  // namespace

std::vector<Dims> GroupsOf(const Mesh& mesh, const Primitive& collective) {
  if (!IsAllReduce(collective.opcode)) return mesh.Groups(collective.axes);
  Sharding across = mesh.Replicated();
  for (int64_t axis : collective.axes) across[axis] = 0;
  return mesh.Groups(across);
}

void CombineElements(Opcode opcode, DType dtype, const void* a, const void* b, void* result,
                     size_t count) {
  VisitMachineType(dtype, [&]<typename T>(T) {
    Combine(opcode, static_cast<const T*>(a), static_cast<const T*>(b), static_cast<T*>(result),
            count);
  });
}

absl::StatusOr<HostTensor> Merge(const Mesh& mesh, const Primitive& collective,
                                 const TensorType& operand_type, const Blocks& operand,
                                 const Dims& group) {
  return collective.opcode == Opcode::kAllGather
             ? GatherGroup(mesh, collective.type, collective.axes, operand, group)
             : ReduceGroup(collective.opcode, operand_type, operand, group);
}

absl::Status HandOut(const Mesh& mesh, const Primitive& collective, const HostTensor& merged,
                     const Dims& devices, Blocks& results) {
  for (int64_t device : devices) {
    KEEN_ASSIGN_OR_RETURN(results[device], collective.opcode == Opcode::kReduceScatter
                                               ? TakeBlock(mesh, merged, collective.axes, device)
                                               : merged.buffer);
  }
  return absl::OkStatus();
}

absl::StatusOr<Blocks> RunHostCollective(const Mesh& mesh, const Primitive& collective,
                                         const TensorType& operand_type, const Blocks& operand) {
  Blocks results(operand.size());
  for (const Dims& group : GroupsOf(mesh, collective)) {
    KEEN_ASSIGN_OR_RETURN(const HostTensor merged,
                          Merge(mesh, collective, operand_type, operand, group));
    KEEN_RETURN_IF_ERROR(HandOut(mesh, collective, merged, group, results));
  }
  return results;
}

absl::StatusOr<Blocks> Split(const Mesh& mesh, const HostTensor& whole, const Sharding& sharding) {
  Blocks blocks(mesh.device_count());
  for (int64_t device = 0; device < std::ssize(blocks); ++device) {
    KEEN_ASSIGN_OR_RETURN(blocks[device], TakeBlock(mesh, whole, sharding, device));
  }
  return blocks;
}

absl::StatusOr<HostTensor> Assemble(const Mesh& mesh, const TensorType& type,
                                    const Sharding& sharding, const Blocks& blocks) {
  return GatherGroup(mesh, type, sharding, blocks, mesh.Groups(sharding)[0]);
}

absl::StatusOr<HostTensor> PartOnDevice(const Mesh& mesh, const TensorType& type,
                                        const Sharding& sharding, const Blocks& blocks,
                                        int64_t device) {
  const Dims shape = mesh.BlockOf(device, type.shape, sharding).shape;
  KEEN_ASSIGN_OR_RETURN(HostTensor part, HostTensor::Allocate({type.dtype, shape}));
  const Dims origin(type.rank(), 0);
  CopyBox(
      {static_cast<char*>(blocks[device]->data()), mesh.LocalType(type, sharding).shape, origin},
      {part.data(), shape, origin}, shape, ByteWidth(type.dtype));
  return part;
}

}  // namespace keen::sharding
