file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cpu)
keen_tablegen(cpu/passes.h.inc cpu/passes.td -gen-pass-decls -name KeenCpu)
keen_tablegen(cpu/passes.md cpu/passes.td -gen-pass-doc)

keen_library(keen_compiler PCH keen_mlir_pch
  SOURCES compiler.cc dump.cc kernel_store.cc llvm_steps.cc partition.cc resource_guard.cc
          workbench.cc
          kernel/kernel.cc kernel/kernel_builder.cc kernel/kernel_importer.cc
          kernel/kernel_profile.cc kernel/lower_fusion.cc
          kernel/ranges.cc kernel/replace_fusions.cc kernel/shape_history.cc kernel/symbols.cc
          symbolic/fused_program.cc symbolic/program_sizes.cc symbolic/symbolic_fusion.cc
          symbolic/symbolic_program.cc symbolic/variant.cc
          interpreter/array_loops.cc interpreter/box_program.cc interpreter/interpret_dot.cc
          interpreter/interpret_loops.cc interpreter/strided_copy.cc
          vector/elementwise.cc vector/lowering.cc vector/scope.cc vector/shuffles.cc vector/simd.cc
          vector/sweeps.cc vector/transcendentals.cc
          cpu/emit_dot.cc cpu/emit_loops.cc cpu/emit_squares.cc cpu/emit_windows.cc cpu/lower_to_llvm.cc cpu/object_compiler.cc cpu/passes.cc
          cpu/schedule.cc cpu/schedule_dot.cc cpu/schedule_loops.cc cpu/passes.h.inc cpu/passes.md
          cpu/kernel_code.cc cpu/tiered_kernel.cc
          stages/assemble.cc stages/expansion.cc stages/forward_stores.cc stages/interleave_stores.cc stages/mask_reach.cc stages/narrow_dot.cc stages/quantize.cc
          stages/tiling.cc stages/winograd.cc stages/winograd_transforms.cc
          jit/background_compiler.cc jit/disk_cache.cc jit/loader.cc jit/perf_map.cc
  DEPENDS keen_exec keen_sharding_passes absl::cleanup
          MLIRArithToLLVM MLIRBuiltinToLLVMIRTranslation MLIRControlFlowToLLVM MLIRFuncToLLVM
          MLIRLLVMToLLVMIRTranslation MLIRMathToLLVM MLIRSCFToControlFlow MLIRTargetLLVMIRExport
          MLIRVectorToLLVM)

add_subdirectory(gpu)
