set(eigen_avx2_sources linalg/decomposition_avx2.cc linalg/factorization_avx2.cc)
set(eigen_sources ${eigen_avx2_sources} linalg/decomposition_baseline.cc
                  linalg/factorization_baseline.cc linalg/schur.cc special/incomplete_integrals.cc)
keen_library(keen_host_ops PCH keen_base_pch
  SOURCES checked_call.cc
          audio/spectra.cc audio/wav_ops.cc
          control_flow/assert_op.cc control_flow/source_ops.cc
          control_flow/symbolic_gradient.cc
          data/dense_table.cc data/table.cc
          data/lookup_tables.cc data/ordering.cc data/ragged.cc data/segments.cc data/selection.cc
          data/ragged_conversion.cc
          data/quantization.cc
          data/suppression.cc data/top_k.cc
          datasets/batching.cc datasets/dataset.cc datasets/definition.cc datasets/files.cc
          datasets/iterators.cc datasets/mapping.cc datasets/sequences.cc datasets/shuffle.cc
          datasets/windows.cc
          image/draw_boxes.cc image/glimpses.cc image/scale_and_translate.cc
          io/checkpoints.cc io/files.cc io/image_codecs.cc io/summaries.cc
          io/serialized_summaries.cc io/summary_values.cc
          io/log_listeners.cc
          ${eigen_sources}
          linalg/banded.cc linalg/decomposition_gradients.cc linalg/decomposition_ops.cc
          linalg/fft_axis.cc linalg/fft_plan.cc linalg/fourier.cc
          linalg/linear_algebra.cc linalg/linear_algebra_gradients.cc linalg/matrix_batch.cc
          linalg/matrix_ops.cc
          lists/list_ops.cc lists/list_packing_ops.cc lists/stack_ops.cc lists/tensor_list.cc
          lists/step_objects.cc lists/tensor_array.cc lists/tensor_array_ops.cc
          lists/composite_ops.cc lists/list_batch_ops.cc
          lists/variant_array.cc lists/variant_ops.cc
          parsing/decoding_ops.cc parsing/example_batch.cc parsing/example_ops.cc
          parsing/example_parser.cc
          random/batches.cc random/candidate_ops.cc random/distributions.cc random/parametric_ops.cc
          random/samplers.cc random/stateful_ops.cc random/stateless_ops.cc random/streams.cc
          random/truncated_normal_ops.cc random/distorted_boxes.cc random/generators.cc
          sequences/block_lstm.cc sequences/ctc_decoders.cc sequences/ctc_logits.cc
          sequences/ctc_loss.cc
          sharding/shard_op.cc
          sparse/arithmetic.cc sparse/counts.cc sparse/crosses.cc sparse/edit_distance.cc
          sparse/empty_rows.cc sparse/layout.cc sparse/moved_values.cc sparse/segment_gradients.cc
          sparse/serialization.cc sparse/sets.cc sparse/sparse_tensor.cc
          special/incomplete_ops.cc
          strings/features.cc strings/formatting.cc strings/strings.cc strings/tokens.cc
          strings/unicode.cc
          variables/access.cc variables/indexed_ops.cc variables/optimizer_ops.cc
          variables/optimizers.cc variables/reference_ops.cc variables/variable_ops.cc
  DEPENDS keen_autodiff keen_checkpoint keen_codecs keen_records keen_runtime absl::cleanup
          ICU::uc ${KEEN_FARMHASH} ${KEEN_RE2})
set_source_files_properties(${eigen_sources}
                            PROPERTIES COMPILE_OPTIONS "-isystem;${EIGEN3_INCLUDE_DIR}")
# LLVM's scheduler makes Eigen's matmul tile spill its sums.
set_property(SOURCE ${eigen_avx2_sources} APPEND PROPERTY COMPILE_OPTIONS -mllvm -enable-misched=false)
