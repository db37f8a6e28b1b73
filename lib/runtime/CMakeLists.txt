keen_library(keen_runtime PCH keen_base_pch
  SOURCES device/device.cc device/residence.cc
          plan/plan.cc plan/plan_cache.cc
          mesh/device_collective.cc mesh/host_collective.cc mesh/sharded_plan.cc mesh/shards.cc
          mesh/stages.cc mesh/cluster_collective.cc
          trace/call_key.cc trace/recipe.cc trace/tensor.cc trace/thread_state.cc trace/trace.cc
          trace/cut_policy.cc trace/device_schedule.cc trace/evaluator.cc trace/memory_check.cc
          trace/pending_ops.cc trace/selection.cc trace/trace_team.cc
          context/context.cc context/custom_device.cc context/function_library.cc
          context/named_variables.cc context/op_table.cc context/placement.cc context/remote.cc
          eager/call.cc eager/call_depth.cc eager/call_observer.cc eager/cancellation.cc
          eager/client_memory.cc eager/closure.cc
          eager/dispatch.cc eager/executor.cc eager/handle.cc eager/inner_op.cc eager/operation.cc
          eager/quick_call.cc eager/summary.cc eager/transfer.cc eager/variable.cc
  DEPENDS keen_compiler keen_interpreter keen_ops LLVMSupport)

add_subdirectory(cuda)
