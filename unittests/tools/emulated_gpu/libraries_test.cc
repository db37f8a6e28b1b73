// The emulated cuBLAS and NCCL.
#include <cublas_v2.h>
#include <nccl.h>

#include <bit>

#include "unittests/tools/emulated_gpu/fixture.h"

namespace keen::emu {
namespace {

using Libraries = EmulatedGpu;

Words Floats(std::initializer_list<float> values) {
  Words words;
  for (const float value : values) words.push_back(std::bit_cast<uint32_t>(value));
  return words;
}

void* Pointer(CUdeviceptr address) { return std::bit_cast<void*>(address); }

TEST_F(Libraries, ProductsAreColumnMajorCheckedAndQueued) {
  cublasHandle_t handle = nullptr;
  CUstream stream = NewStream();
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cublasSetStream(handle, stream), CUBLAS_STATUS_SUCCESS);
  const CUdeviceptr a = Upload(Floats({1, 2, 3, 4, 5, 6})),
                    b = Upload(Floats({1, 10, 100, 2, 0, 0})), c = Upload(Words(4));
  const float one = 1, zero = 0;
  const auto multiply = [&](cublasOperation_t on_a, int lda, int batches) {
    return cublasGemmStridedBatchedEx(handle, on_a, CUBLAS_OP_N, 2, 1, 3, &one, Pointer(a),
                                      CUDA_R_32F, lda, 0, Pointer(b), CUDA_R_32F, 3, 3, &zero,
                                      Pointer(c), CUDA_R_32F, 2, 2, batches, CUBLAS_COMPUTE_32F,
                                      CUBLAS_GEMM_DEFAULT);
  };
  EXPECT_EQ(multiply(CUBLAS_OP_N, 2, 2), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(Download(c, 4), Words(4));
  EXPECT_CUDA(cuStreamSynchronize(stream));
  EXPECT_EQ(Download(c, 4), Floats({531, 642, 2, 4}));
  EXPECT_EQ(multiply(CUBLAS_OP_T, 2, 1), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(multiply(CUBLAS_OP_T, 3, 1), CUBLAS_STATUS_SUCCESS);
  EXPECT_CUDA(cuStreamSynchronize(stream));
  EXPECT_EQ(Download(c, 2), Floats({321, 654}));
  EXPECT_EQ(multiply(CUBLAS_OP_N, 2, 3), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_EQ(cublasDestroy(handle), CUBLAS_STATUS_SUCCESS);
}

TEST_F(Libraries, CollectivesJoinTheStreamsOfAllRanks) {
  ncclComm_t ranks[2];
  ASSERT_EQ(ncclCommInitAll(ranks, 2, nullptr), ncclSuccess);
  // Rank 0 has {1, 2} and rank 1 has {10, 20}. Returns what rank 1 gets.
  const auto run = [&](size_t count, const std::function<void(int, void*, void*, CUstream)>& call) {
    CUstream stream = nullptr;
    CUdeviceptr result = 0;
    EXPECT_EQ(ncclGroupStart(), ncclSuccess);
    for (const int rank : {0, 1}) {
      EXPECT_CUDA(cuCtxSetCurrent(contexts_[rank]));
      const CUdeviceptr value = Upload({0, 0});
      stream = NewStream();
      EXPECT_CUDA(
          cuMemcpyHtoDAsync(value, (rank ? Floats({10, 20}) : Floats({1, 2})).data(), 8, stream));
      result = Upload(Words(count));
      call(rank, Pointer(value), Pointer(result), stream);
    }
    EXPECT_EQ(ncclGroupEnd(), ncclSuccess);
    EXPECT_EQ(Download(result, count), Words(count));
    EXPECT_CUDA(cuStreamSynchronize(stream));
    return Download(result, count);
  };
  EXPECT_EQ(run(2, [&](int r, void* x, void* y,
                       CUstream s) { ncclAllReduce(x, y, 2, ncclFloat, ncclSum, ranks[r], s); }),
            Floats({11, 22}));
  EXPECT_EQ(
      run(1, [&](int r, void* x, void* y,
                 CUstream s) { ncclReduceScatter(x, y, 1, ncclFloat, ncclProd, ranks[r], s); }),
      Floats({40}));
  EXPECT_EQ(run(4, [&](int r, void* x, void* y,
                       CUstream s) { ncclAllGather(x, y, 2, ncclFloat, ranks[r], s); }),
            Floats({1, 2, 10, 20}));
  EXPECT_EQ(run(2, [&](int r, void* x, void* y,
                       CUstream s) { ncclBroadcast(x, y, 2, ncclFloat, 0, ranks[r], s); }),
            Floats({1, 2}));
  EXPECT_EQ(run(2,
                [&](int r, void* x, void* y, CUstream s) {
                  ncclSend(x, 2, ncclFloat, 1 - r, ranks[r], s);
                  ncclRecv(y, 2, ncclFloat, 1 - r, ranks[r], s);
                }),
            Floats({1, 2}));
  void* const lonely = Pointer(Upload({0}));
  EXPECT_EQ(ncclAllReduce(lonely, lonely, 1, ncclFloat, ncclSum, ranks[1], nullptr),
            ncclInvalidUsage);
  for (ncclComm_t rank : ranks) EXPECT_EQ(ncclCommDestroy(rank), ncclSuccess);
}

}  // namespace
}  // namespace keen::emu
