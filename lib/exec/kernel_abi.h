// The contract between a compiled kernel and the code that launches it. It is plain C and needs no
// other header of Keen's.
//
// A kernel receives a table of 64-bit words. For a kernel with N buffers and P parameters:
//
//   words 0 to N-1      The address of each buffer. Buffers are dense and row-major, and a bool
//                       is a byte in which anything but 0 is true.
//   word N              The address of the right operand of the kernel's matmul, packed as
//                       packed_operand.h describes, or null. Only a CPU kernel reads it.
//   words N+1 to N+P    The sizes, strides and constants that a shape-generic kernel does not have
//                       in its code, each an int64_t.
//
// A kernel cannot fail, allocates nothing, and touches only its buffers and its scratch memory.
#ifndef KEEN_LIB_EXEC_KERNEL_ABI_H_
#define KEEN_LIB_EXEC_KERNEL_ABI_H_

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): C includes this too.

// Changes whenever a kernel that was compiled before could no longer be launched.
#define KEEN_KERNEL_ABI_VERSION 1

// Each kernel has an object file or a PTX module of its own, in which it has this name.
#define KEEN_KERNEL_SYMBOL "kernel"

// Where the parts of the table start.
#define KEEN_KERNEL_PACKED_OPERAND_WORD(buffer_count) (buffer_count)
#define KEEN_KERNEL_FIRST_PARAMETER_WORD(buffer_count) ((buffer_count) + 1)

// A CPU kernel runs the tasks [begin, end), and several threads may run different tasks at once.
// Each buffer is aligned for its elements. `scratch` is aligned to 64 bytes and belongs to the
// calling thread. The caller has set the processor to flush denormals to zero. A kernel that
// streams packed weights finds in the first int64_t of `scratch` what the thread will read after
// these tasks, as a distance in bytes from the packed operand. It only prefetches from there.
// NOLINTNEXTLINE(modernize-use-using): C includes this too.
typedef void (*KEEN_CpuKernel)(void* const* table, int64_t begin, int64_t end, void* scratch);

// A GPU kernel is `.entry kernel(.param .u64 table)`, with the table in device memory. It takes a
// one-dimensional grid of blocks of this many threads, and no dynamic shared memory.
#define KEEN_GPU_KERNEL_THREADS_PER_BLOCK 256
// Each of its buffers lies in an allocation that starts at a multiple of this many bytes.
#define KEEN_GPU_KERNEL_ALIGNMENT 16

#endif  // KEEN_LIB_EXEC_KERNEL_ABI_H_
