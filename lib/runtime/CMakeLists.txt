keen_library(keen_runtime PCH keen_base_pch
  SOURCES call.cc call_key.cc call_observer.cc cancellation.cc client_memory.cc context.cc
          custom_device.cc device.cc device_exchange.cc dispatch.cc executor.cc function_library.cc
          handle.cc inner_op.cc
          named_variables.cc op_table.cc operation.cc placement.cc plan.cc plan_family.cc
          quick_call.cc recipe.cc remote.cc residence.cc shard_op.cc sharded_plan.cc shards.cc
          stack_ops.cc summary.cc task_exchange.cc tensor.cc thread_state.cc trace.cc
          trace_evaluation.cc trace_team.cc transfer.cc variable.cc
  DEPENDS keen_sharding keen_codegen keen_interpreter keen_ops LLVMSupport)
