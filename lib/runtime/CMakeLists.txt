keen_library(keen_runtime PCH keen_base_pch
  SOURCES builtin_ops.cc context.cc device.cc dispatch.cc operation.cc plan.cc recipe.cc tensor.cc
          thread_state.cc trace.cc trace_evaluation.cc variable_ops.cc
  DEPENDS keen_codegen keen_interpreter keen_ops LLVMSupport)
