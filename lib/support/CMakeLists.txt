keen_library(keen_support PCH keen_base_pch
  SOURCES background_thread.cc buffer.cc crc32c.cc draft.cc elastic_pool.cc dtype.cc file.cc
          format_tensor.cc host_tensor.cc mapped_buffer.cc memory_pool.cc mutex.cc options.cc profile.cc
          rearranged_copies.cc small_blocks.cc system_limits.cc tensor_type.cc thread_pool.cc
  DEPENDS absl::flat_hash_map absl::function_ref absl::inlined_vector absl::node_hash_map
          absl::statusor absl::strings Threads::Threads)
