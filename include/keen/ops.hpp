// A function for each op, with TensorFlow's names. docs/typed-ops.md explains the signatures.
//
//   Tensor y = ops::MatMul(a, b, {.transpose_a = true});
//   auto [values, indices] = ops::TopKV2(y, 3);
//
// Generated from the source by `cmake --build build --target update-docs`.
#ifndef KEEN_OPS_HPP_
#define KEEN_OPS_HPP_

#include <cstdint>
#include <string>
#include <vector>

#include "keen/cpp/op_call.hpp"
#include "keen/cpp/op_input.hpp"

namespace keen {
inline namespace v1 {
namespace ops {

inline Tensor Abs(const Input& x) { return detail::OpCall("Abs", {{x, "T"}}).Result(); }

inline Tensor AccumulateNV2(const InputList& inputs, const PartialShape& shape) {
  return detail::OpCall("AccumulateNV2", {{inputs, "T"}}).Set("shape", shape).Result();
}

inline Tensor Acos(const Input& x) { return detail::OpCall("Acos", {{x, "T"}}).Result(); }

inline Tensor Acosh(const Input& x) { return detail::OpCall("Acosh", {{x, "T"}}).Result(); }

inline Tensor Add(const Input& x, const Input& y) {
  return detail::OpCall("Add", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor AddN(const InputList& inputs) {
  return detail::OpCall("AddN", {{inputs, "T"}}).Result();
}

inline Tensor AddV2(const Input& x, const Input& y) {
  return detail::OpCall("AddV2", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor AdjustContrastv2(const Input& images, const Input& contrast_factor) {
  return detail::OpCall("AdjustContrastv2", {{images, "T", TF_FLOAT}, {contrast_factor, TF_FLOAT}})
      .Result();
}

inline Tensor AdjustHue(const Input& images, const Input& delta) {
  return detail::OpCall("AdjustHue", {{images, "T", TF_FLOAT}, {delta, TF_FLOAT}}).Result();
}

inline Tensor AdjustSaturation(const Input& images, const Input& scale) {
  return detail::OpCall("AdjustSaturation", {{images, "T", TF_FLOAT}, {scale, TF_FLOAT}}).Result();
}

struct AllOptions {
  bool keep_dims = false;
};
inline Tensor All(const Input& input, const Input& reduction_indices,
                  const AllOptions& options = {}) {
  return detail::OpCall("All", {{input, TF_BOOL}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

struct AllCandidateSamplerOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
struct AllCandidateSamplerOutputs {
  Tensor sampled_candidates;
  Tensor true_expected_count;
  Tensor sampled_expected_count;
};
inline AllCandidateSamplerOutputs AllCandidateSampler(
    const Input& true_classes, int64_t num_true, int64_t num_sampled, bool unique,
    const AllCandidateSamplerOptions& options = {}) {
  const auto results =
      detail::OpCall("AllCandidateSampler", {{true_classes, TF_INT64}})
          .Set("num_true", num_true)
          .Set("num_sampled", num_sampled)
          .Set("unique", unique)
          .Set("seed", options.seed)
          .Set("seed2", options.seed2)
          .Run({"sampled_candidates", "true_expected_count", "sampled_expected_count"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct AngleOptions {
  TF_DataType Tout = TF_FLOAT;
};
inline Tensor Angle(const Input& input, const AngleOptions& options = {}) {
  return detail::OpCall("Angle", {{input, "T", TF_COMPLEX64}}).Set("Tout", options.Tout).Result();
}

inline Tensor AnonymousHashTable(TF_DataType key_dtype, TF_DataType value_dtype) {
  return detail::OpCall("AnonymousHashTable", {})
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Result();
}

inline Tensor AnonymousIterator(const std::vector<TF_DataType>& output_types,
                                const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("AnonymousIterator", {})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

struct AnonymousIteratorV2Outputs {
  Tensor handle;
  Tensor deleter;
};
inline AnonymousIteratorV2Outputs AnonymousIteratorV2(
    const std::vector<TF_DataType>& output_types, const std::vector<PartialShape>& output_shapes) {
  const auto results = detail::OpCall("AnonymousIteratorV2", {})
                           .Set("output_types", output_types)
                           .Set("output_shapes", output_shapes)
                           .Run({"handle", "deleter"});
  return {results[0][0], results[1][0]};
}

inline Tensor AnonymousIteratorV3(const std::vector<TF_DataType>& output_types,
                                  const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("AnonymousIteratorV3", {})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

struct AnonymousMutableDenseHashTableOptions {
  PartialShape value_shape = {};
  int64_t initial_num_buckets = 131072;
  float max_load_factor = 0.8f;
};
inline Tensor AnonymousMutableDenseHashTable(
    const Input& empty_key, const Input& deleted_key, TF_DataType value_dtype,
    const AnonymousMutableDenseHashTableOptions& options = {}) {
  return detail::OpCall("AnonymousMutableDenseHashTable",
                        {{empty_key, "key_dtype"}, {deleted_key, "key_dtype"}})
      .Set("value_dtype", value_dtype)
      .Set("value_shape", options.value_shape)
      .Set("initial_num_buckets", options.initial_num_buckets)
      .Set("max_load_factor", options.max_load_factor)
      .Result();
}

inline Tensor AnonymousMutableHashTable(TF_DataType key_dtype, TF_DataType value_dtype) {
  return detail::OpCall("AnonymousMutableHashTable", {})
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Result();
}

struct AnonymousMutableHashTableOfTensorsOptions {
  PartialShape value_shape = {};
};
inline Tensor AnonymousMutableHashTableOfTensors(
    TF_DataType key_dtype, TF_DataType value_dtype,
    const AnonymousMutableHashTableOfTensorsOptions& options = {}) {
  return detail::OpCall("AnonymousMutableHashTableOfTensors", {})
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Set("value_shape", options.value_shape)
      .Result();
}

struct AnonymousSeedGeneratorOutputs {
  Tensor handle;
  Tensor deleter;
};
inline AnonymousSeedGeneratorOutputs AnonymousSeedGenerator(const Input& seed, const Input& seed2,
                                                            const Input& reshuffle) {
  const auto results = detail::OpCall("AnonymousSeedGenerator",
                                      {{seed, TF_INT64}, {seed2, TF_INT64}, {reshuffle, TF_BOOL}})
                           .Run({"handle", "deleter"});
  return {results[0][0], results[1][0]};
}

struct AnyOptions {
  bool keep_dims = false;
};
inline Tensor Any(const Input& input, const Input& reduction_indices,
                  const AnyOptions& options = {}) {
  return detail::OpCall("Any", {{input, TF_BOOL}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

struct ApplyAdaMaxOptions {
  bool use_locking = false;
};
inline Tensor ApplyAdaMax(const Input& var, const Input& m, const Input& v,
                          const Input& beta1_power, const Input& lr, const Input& beta1,
                          const Input& beta2, const Input& epsilon, const Input& grad,
                          const ApplyAdaMaxOptions& options = {}) {
  return detail::OpCall("ApplyAdaMax", {{var, "T"},
                                        {m, "T"},
                                        {v, "T"},
                                        {beta1_power, "T"},
                                        {lr, "T"},
                                        {beta1, "T"},
                                        {beta2, "T"},
                                        {epsilon, "T"},
                                        {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApplyAdadeltaOptions {
  bool use_locking = false;
};
inline Tensor ApplyAdadelta(const Input& var, const Input& accum, const Input& accum_update,
                            const Input& lr, const Input& rho, const Input& epsilon,
                            const Input& grad, const ApplyAdadeltaOptions& options = {}) {
  return detail::OpCall("ApplyAdadelta", {{var, "T"},
                                          {accum, "T"},
                                          {accum_update, "T"},
                                          {lr, "T"},
                                          {rho, "T"},
                                          {epsilon, "T"},
                                          {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApplyAdagradOptions {
  bool use_locking = false;
  bool update_slots = true;
};
inline Tensor ApplyAdagrad(const Input& var, const Input& accum, const Input& lr, const Input& grad,
                           const ApplyAdagradOptions& options = {}) {
  return detail::OpCall("ApplyAdagrad", {{var, "T"}, {accum, "T"}, {lr, "T"}, {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Result();
}

struct ApplyAdagradDAOptions {
  bool use_locking = false;
};
inline Tensor ApplyAdagradDA(const Input& var, const Input& gradient_accumulator,
                             const Input& gradient_squared_accumulator, const Input& grad,
                             const Input& lr, const Input& l1, const Input& l2,
                             const Input& global_step, const ApplyAdagradDAOptions& options = {}) {
  return detail::OpCall("ApplyAdagradDA", {{var, "T"},
                                           {gradient_accumulator, "T"},
                                           {gradient_squared_accumulator, "T"},
                                           {grad, "T"},
                                           {lr, "T"},
                                           {l1, "T"},
                                           {l2, "T"},
                                           {global_step, TF_INT64}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApplyAdagradV2Options {
  bool use_locking = false;
  bool update_slots = true;
};
inline Tensor ApplyAdagradV2(const Input& var, const Input& accum, const Input& lr,
                             const Input& epsilon, const Input& grad,
                             const ApplyAdagradV2Options& options = {}) {
  return detail::OpCall("ApplyAdagradV2",
                        {{var, "T"}, {accum, "T"}, {lr, "T"}, {epsilon, "T"}, {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Result();
}

struct ApplyAdamOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline Tensor ApplyAdam(const Input& var, const Input& m, const Input& v, const Input& beta1_power,
                        const Input& beta2_power, const Input& lr, const Input& beta1,
                        const Input& beta2, const Input& epsilon, const Input& grad,
                        const ApplyAdamOptions& options = {}) {
  return detail::OpCall("ApplyAdam", {{var, "T"},
                                      {m, "T"},
                                      {v, "T"},
                                      {beta1_power, "T"},
                                      {beta2_power, "T"},
                                      {lr, "T"},
                                      {beta1, "T"},
                                      {beta2, "T"},
                                      {epsilon, "T"},
                                      {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Result();
}

struct ApplyCenteredRMSPropOptions {
  bool use_locking = false;
};
inline Tensor ApplyCenteredRMSProp(const Input& var, const Input& mg, const Input& ms,
                                   const Input& mom, const Input& lr, const Input& rho,
                                   const Input& momentum, const Input& epsilon, const Input& grad,
                                   const ApplyCenteredRMSPropOptions& options = {}) {
  return detail::OpCall("ApplyCenteredRMSProp", {{var, "T"},
                                                 {mg, "T"},
                                                 {ms, "T"},
                                                 {mom, "T"},
                                                 {lr, "T"},
                                                 {rho, "T"},
                                                 {momentum, "T"},
                                                 {epsilon, "T"},
                                                 {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApplyFtrlOptions {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline Tensor ApplyFtrl(const Input& var, const Input& accum, const Input& linear,
                        const Input& grad, const Input& lr, const Input& l1, const Input& l2,
                        const Input& lr_power, const ApplyFtrlOptions& options = {}) {
  return detail::OpCall("ApplyFtrl", {{var, "T"},
                                      {accum, "T"},
                                      {linear, "T"},
                                      {grad, "T"},
                                      {lr, "T"},
                                      {l1, "T"},
                                      {l2, "T"},
                                      {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Result();
}

struct ApplyFtrlV2Options {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline Tensor ApplyFtrlV2(const Input& var, const Input& accum, const Input& linear,
                          const Input& grad, const Input& lr, const Input& l1, const Input& l2,
                          const Input& l2_shrinkage, const Input& lr_power,
                          const ApplyFtrlV2Options& options = {}) {
  return detail::OpCall("ApplyFtrlV2", {{var, "T"},
                                        {accum, "T"},
                                        {linear, "T"},
                                        {grad, "T"},
                                        {lr, "T"},
                                        {l1, "T"},
                                        {l2, "T"},
                                        {l2_shrinkage, "T"},
                                        {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Result();
}

struct ApplyGradientDescentOptions {
  bool use_locking = false;
};
inline Tensor ApplyGradientDescent(const Input& var, const Input& alpha, const Input& delta,
                                   const ApplyGradientDescentOptions& options = {}) {
  return detail::OpCall("ApplyGradientDescent", {{var, "T"}, {alpha, "T"}, {delta, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApplyMomentumOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline Tensor ApplyMomentum(const Input& var, const Input& accum, const Input& lr,
                            const Input& grad, const Input& momentum,
                            const ApplyMomentumOptions& options = {}) {
  return detail::OpCall("ApplyMomentum",
                        {{var, "T"}, {accum, "T"}, {lr, "T"}, {grad, "T"}, {momentum, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Result();
}

struct ApplyProximalAdagradOptions {
  bool use_locking = false;
};
inline Tensor ApplyProximalAdagrad(const Input& var, const Input& accum, const Input& lr,
                                   const Input& l1, const Input& l2, const Input& grad,
                                   const ApplyProximalAdagradOptions& options = {}) {
  return detail::OpCall("ApplyProximalAdagrad",
                        {{var, "T"}, {accum, "T"}, {lr, "T"}, {l1, "T"}, {l2, "T"}, {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApplyProximalGradientDescentOptions {
  bool use_locking = false;
};
inline Tensor ApplyProximalGradientDescent(
    const Input& var, const Input& alpha, const Input& l1, const Input& l2, const Input& delta,
    const ApplyProximalGradientDescentOptions& options = {}) {
  return detail::OpCall("ApplyProximalGradientDescent",
                        {{var, "T"}, {alpha, "T"}, {l1, "T"}, {l2, "T"}, {delta, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApplyRMSPropOptions {
  bool use_locking = false;
};
inline Tensor ApplyRMSProp(const Input& var, const Input& ms, const Input& mom, const Input& lr,
                           const Input& rho, const Input& momentum, const Input& epsilon,
                           const Input& grad, const ApplyRMSPropOptions& options = {}) {
  return detail::OpCall("ApplyRMSProp", {{var, "T"},
                                         {ms, "T"},
                                         {mom, "T"},
                                         {lr, "T"},
                                         {rho, "T"},
                                         {momentum, "T"},
                                         {epsilon, "T"},
                                         {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ApproxTopKOptions {
  int64_t reduction_dimension = -1;
  float recall_target = 0.95f;
  bool is_max_k = true;
  int64_t reduction_input_size_override = -1;
  bool aggregate_to_topk = true;
};
struct ApproxTopKOutputs {
  Tensor values;
  Tensor indices;
};
inline ApproxTopKOutputs ApproxTopK(const Input& input, int64_t k,
                                    const ApproxTopKOptions& options = {}) {
  const auto results =
      detail::OpCall("ApproxTopK", {{input, "T"}})
          .Set("k", k)
          .Set("reduction_dimension", options.reduction_dimension)
          .Set("recall_target", options.recall_target)
          .Set("is_max_k", options.is_max_k)
          .Set("reduction_input_size_override", options.reduction_input_size_override)
          .Set("aggregate_to_topk", options.aggregate_to_topk)
          .Run({"values", "indices"});
  return {results[0][0], results[1][0]};
}

struct ApproximateEqualOptions {
  float tolerance = 1e-05f;
};
inline Tensor ApproximateEqual(const Input& x, const Input& y,
                               const ApproximateEqualOptions& options = {}) {
  return detail::OpCall("ApproximateEqual", {{x, "T"}, {y, "T"}})
      .Set("tolerance", options.tolerance)
      .Result();
}

struct ArgMaxOptions {
  TF_DataType output_type = TF_INT64;
};
inline Tensor ArgMax(const Input& input, const Input& dimension,
                     const ArgMaxOptions& options = {}) {
  return detail::OpCall("ArgMax", {{input, "T"}, {dimension, "Tidx"}})
      .Set("output_type", options.output_type)
      .Result();
}

struct ArgMinOptions {
  TF_DataType output_type = TF_INT64;
};
inline Tensor ArgMin(const Input& input, const Input& dimension,
                     const ArgMinOptions& options = {}) {
  return detail::OpCall("ArgMin", {{input, "T"}, {dimension, "Tidx"}})
      .Set("output_type", options.output_type)
      .Result();
}

struct AsStringOptions {
  int64_t precision = -1;
  bool scientific = false;
  bool shortest = false;
  int64_t width = -1;
  std::string fill = "";
};
inline Tensor AsString(const Input& input, const AsStringOptions& options = {}) {
  return detail::OpCall("AsString", {{input, "T"}})
      .Set("precision", options.precision)
      .Set("scientific", options.scientific)
      .Set("shortest", options.shortest)
      .Set("width", options.width)
      .Set("fill", options.fill)
      .Result();
}

inline Tensor Asin(const Input& x) { return detail::OpCall("Asin", {{x, "T"}}).Result(); }

inline Tensor Asinh(const Input& x) { return detail::OpCall("Asinh", {{x, "T"}}).Result(); }

struct AssertOptions {
  int64_t summarize = 3;
};
inline void Assert(const Input& condition, const InputList& data,
                   const AssertOptions& options = {}) {
  detail::OpCall("Assert", {{condition, TF_BOOL}, {data}})
      .Set("summarize", options.summarize)
      .Run({});
}

inline Tensor AssertCardinalityDataset(const Input& input_dataset, const Input& cardinality,
                                       const std::vector<TF_DataType>& output_types,
                                       const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("AssertCardinalityDataset",
                        {{input_dataset, TF_VARIANT}, {cardinality, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

struct AssignOptions {
  bool validate_shape = true;
  bool use_locking = true;
};
inline Tensor Assign(const Input& ref, const Input& value, const AssignOptions& options = {}) {
  return detail::OpCall("Assign", {{ref, "T"}, {value, "T"}})
      .Set("validate_shape", options.validate_shape)
      .Set("use_locking", options.use_locking)
      .Result();
}

struct AssignAddOptions {
  bool use_locking = false;
};
inline Tensor AssignAdd(const Input& ref, const Input& value,
                        const AssignAddOptions& options = {}) {
  return detail::OpCall("AssignAdd", {{ref, "T"}, {value, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

inline void AssignAddVariableOp(const Input& resource, const Input& value) {
  detail::OpCall("AssignAddVariableOp", {{resource, TF_RESOURCE}, {value, "dtype"}}).Run({});
}

struct AssignSubOptions {
  bool use_locking = false;
};
inline Tensor AssignSub(const Input& ref, const Input& value,
                        const AssignSubOptions& options = {}) {
  return detail::OpCall("AssignSub", {{ref, "T"}, {value, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

inline void AssignSubVariableOp(const Input& resource, const Input& value) {
  detail::OpCall("AssignSubVariableOp", {{resource, TF_RESOURCE}, {value, "dtype"}}).Run({});
}

struct AssignVariableOpOptions {
  bool validate_shape = false;
};
inline void AssignVariableOp(const Input& resource, const Input& value,
                             const AssignVariableOpOptions& options = {}) {
  detail::OpCall("AssignVariableOp", {{resource, TF_RESOURCE}, {value, "dtype"}})
      .Set("validate_shape", options.validate_shape)
      .Run({});
}

inline Tensor Atan(const Input& x) { return detail::OpCall("Atan", {{x, "T"}}).Result(); }

inline Tensor Atan2(const Input& y, const Input& x) {
  return detail::OpCall("Atan2", {{y, "T"}, {x, "T"}}).Result();
}

inline Tensor Atanh(const Input& x) { return detail::OpCall("Atanh", {{x, "T"}}).Result(); }

struct AudioSpectrogramOptions {
  bool magnitude_squared = false;
};
inline Tensor AudioSpectrogram(const Input& input, int64_t window_size, int64_t stride,
                               const AudioSpectrogramOptions& options = {}) {
  return detail::OpCall("AudioSpectrogram", {{input, TF_FLOAT}})
      .Set("window_size", window_size)
      .Set("stride", stride)
      .Set("magnitude_squared", options.magnitude_squared)
      .Result();
}

struct AudioSummaryOptions {
  int64_t max_outputs = 3;
};
inline Tensor AudioSummary(const Input& tag, const Input& tensor, float sample_rate,
                           const AudioSummaryOptions& options = {}) {
  return detail::OpCall("AudioSummary", {{tag, TF_STRING}, {tensor, TF_FLOAT}})
      .Set("sample_rate", sample_rate)
      .Set("max_outputs", options.max_outputs)
      .Result();
}

struct AudioSummaryV2Options {
  int64_t max_outputs = 3;
};
inline Tensor AudioSummaryV2(const Input& tag, const Input& tensor, const Input& sample_rate,
                             const AudioSummaryV2Options& options = {}) {
  return detail::OpCall("AudioSummaryV2",
                        {{tag, TF_STRING}, {tensor, TF_FLOAT}, {sample_rate, TF_FLOAT}})
      .Set("max_outputs", options.max_outputs)
      .Result();
}

struct AvgPoolOptions {
  std::string data_format = "NHWC";
};
inline Tensor AvgPool(const Input& value, const std::vector<int64_t>& ksize,
                      const std::vector<int64_t>& strides, const std::string& padding,
                      const AvgPoolOptions& options = {}) {
  return detail::OpCall("AvgPool", {{value, "T"}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct AvgPool3DOptions {
  std::string data_format = "NDHWC";
};
inline Tensor AvgPool3D(const Input& input, const std::vector<int64_t>& ksize,
                        const std::vector<int64_t>& strides, const std::string& padding,
                        const AvgPool3DOptions& options = {}) {
  return detail::OpCall("AvgPool3D", {{input, "T"}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct AvgPool3DGradOptions {
  std::string data_format = "NDHWC";
};
inline Tensor AvgPool3DGrad(const Input& orig_input_shape, const Input& grad,
                            const std::vector<int64_t>& ksize, const std::vector<int64_t>& strides,
                            const std::string& padding, const AvgPool3DGradOptions& options = {}) {
  return detail::OpCall("AvgPool3DGrad", {{orig_input_shape, TF_INT32}, {grad, "T"}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct AvgPoolGradOptions {
  std::string data_format = "NHWC";
};
inline Tensor AvgPoolGrad(const Input& orig_input_shape, const Input& grad,
                          const std::vector<int64_t>& ksize, const std::vector<int64_t>& strides,
                          const std::string& padding, const AvgPoolGradOptions& options = {}) {
  return detail::OpCall("AvgPoolGrad", {{orig_input_shape, TF_INT32}, {grad, "T"}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct BandedTriangularSolveOptions {
  bool lower = true;
  bool adjoint = false;
};
inline Tensor BandedTriangularSolve(const Input& matrix, const Input& rhs,
                                    const BandedTriangularSolveOptions& options = {}) {
  return detail::OpCall("BandedTriangularSolve", {{matrix, "T"}, {rhs, "T"}})
      .Set("lower", options.lower)
      .Set("adjoint", options.adjoint)
      .Result();
}

struct BatchDatasetOptions {
  std::string metadata = "";
};
inline Tensor BatchDataset(const Input& input_dataset, const Input& batch_size,
                           const std::vector<TF_DataType>& output_types,
                           const std::vector<PartialShape>& output_shapes,
                           const BatchDatasetOptions& options = {}) {
  return detail::OpCall("BatchDataset", {{input_dataset, TF_VARIANT}, {batch_size, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct BatchDatasetV2Options {
  bool parallel_copy = false;
  std::string metadata = "";
};
inline Tensor BatchDatasetV2(const Input& input_dataset, const Input& batch_size,
                             const Input& drop_remainder,
                             const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes,
                             const BatchDatasetV2Options& options = {}) {
  return detail::OpCall(
             "BatchDatasetV2",
             {{input_dataset, TF_VARIANT}, {batch_size, TF_INT64}, {drop_remainder, TF_BOOL}})
      .Set("parallel_copy", options.parallel_copy)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct BatchFunctionOptions {
  int64_t max_enqueued_batches = 10;
  std::vector<int64_t> allowed_batch_sizes = {};
  std::string container = "";
  std::string shared_name = "";
  std::string batching_queue = "";
  int64_t low_priority_max_batch_size = 0;
  int64_t low_priority_batch_timeout_micros = 0;
  std::vector<int64_t> low_priority_allowed_batch_sizes = {};
  int64_t low_priority_max_enqueued_batches = 0;
  std::string mixed_priority_policy = "low_priority_padding_with_max_batch_size";
  std::string batch_padding_policy = "PAD_UP";
  bool enable_large_batch_splitting = false;
};
inline Tensors BatchFunction(const InputList& in_tensors, const InputList& captured_tensors,
                             const Function& f, int64_t num_batch_threads, int64_t max_batch_size,
                             int64_t batch_timeout_micros, const std::vector<TF_DataType>& Tout,
                             const BatchFunctionOptions& options = {}) {
  return detail::OpCall("BatchFunction", {{in_tensors}, {captured_tensors}})
      .Set("f", f)
      .Set("num_batch_threads", num_batch_threads)
      .Set("max_batch_size", max_batch_size)
      .Set("batch_timeout_micros", batch_timeout_micros)
      .Set("max_enqueued_batches", options.max_enqueued_batches)
      .Set("allowed_batch_sizes", options.allowed_batch_sizes)
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("batching_queue", options.batching_queue)
      .Set("low_priority_max_batch_size", options.low_priority_max_batch_size)
      .Set("low_priority_batch_timeout_micros", options.low_priority_batch_timeout_micros)
      .Set("low_priority_allowed_batch_sizes", options.low_priority_allowed_batch_sizes)
      .Set("low_priority_max_enqueued_batches", options.low_priority_max_enqueued_batches)
      .Set("mixed_priority_policy", options.mixed_priority_policy)
      .Set("batch_padding_policy", options.batch_padding_policy)
      .Set("Tout", Tout)
      .Set("enable_large_batch_splitting", options.enable_large_batch_splitting)
      .Run({"out_tensors"})[0];
}

struct BatchMatMulOptions {
  bool adj_x = false;
  bool adj_y = false;
  bool grad_x = false;
  bool grad_y = false;
};
inline Tensor BatchMatMul(const Input& x, const Input& y, const BatchMatMulOptions& options = {}) {
  return detail::OpCall("BatchMatMul", {{x, "T"}, {y, "T"}})
      .Set("adj_x", options.adj_x)
      .Set("adj_y", options.adj_y)
      .Set("grad_x", options.grad_x)
      .Set("grad_y", options.grad_y)
      .Result();
}

struct BatchMatMulV2Options {
  bool adj_x = false;
  bool adj_y = false;
  bool grad_x = false;
  bool grad_y = false;
};
inline Tensor BatchMatMulV2(const Input& x, const Input& y,
                            const BatchMatMulV2Options& options = {}) {
  return detail::OpCall("BatchMatMulV2", {{x, "T"}, {y, "T"}})
      .Set("adj_x", options.adj_x)
      .Set("adj_y", options.adj_y)
      .Set("grad_x", options.grad_x)
      .Set("grad_y", options.grad_y)
      .Result();
}

struct BatchMatMulV3Options {
  bool adj_x = false;
  bool adj_y = false;
  bool grad_x = false;
  bool grad_y = false;
};
inline Tensor BatchMatMulV3(const Input& x, const Input& y, TF_DataType Tout,
                            const BatchMatMulV3Options& options = {}) {
  return detail::OpCall("BatchMatMulV3", {{x, "Ta"}, {y, "Tb"}})
      .Set("Tout", Tout)
      .Set("adj_x", options.adj_x)
      .Set("adj_y", options.adj_y)
      .Set("grad_x", options.grad_x)
      .Set("grad_y", options.grad_y)
      .Result();
}

inline Tensor BatchToSpace(const Input& input, const Input& crops, int64_t block_size) {
  return detail::OpCall("BatchToSpace", {{input, "T"}, {crops, "Tidx"}})
      .Set("block_size", block_size)
      .Result();
}

inline Tensor BatchToSpaceND(const Input& input, const Input& block_shape, const Input& crops) {
  return detail::OpCall("BatchToSpaceND",
                        {{input, "T"}, {block_shape, "Tblock_shape"}, {crops, "Tcrops"}})
      .Result();
}

inline Tensor BesselI0(const Input& x) { return detail::OpCall("BesselI0", {{x, "T"}}).Result(); }

inline Tensor BesselI0e(const Input& x) { return detail::OpCall("BesselI0e", {{x, "T"}}).Result(); }

inline Tensor BesselI1(const Input& x) { return detail::OpCall("BesselI1", {{x, "T"}}).Result(); }

inline Tensor BesselI1e(const Input& x) { return detail::OpCall("BesselI1e", {{x, "T"}}).Result(); }

inline Tensor BesselJ0(const Input& x) { return detail::OpCall("BesselJ0", {{x, "T"}}).Result(); }

inline Tensor BesselJ1(const Input& x) { return detail::OpCall("BesselJ1", {{x, "T"}}).Result(); }

inline Tensor BesselK0(const Input& x) { return detail::OpCall("BesselK0", {{x, "T"}}).Result(); }

inline Tensor BesselK0e(const Input& x) { return detail::OpCall("BesselK0e", {{x, "T"}}).Result(); }

inline Tensor BesselK1(const Input& x) { return detail::OpCall("BesselK1", {{x, "T"}}).Result(); }

inline Tensor BesselK1e(const Input& x) { return detail::OpCall("BesselK1e", {{x, "T"}}).Result(); }

inline Tensor BesselY0(const Input& x) { return detail::OpCall("BesselY0", {{x, "T"}}).Result(); }

inline Tensor BesselY1(const Input& x) { return detail::OpCall("BesselY1", {{x, "T"}}).Result(); }

inline Tensor Betainc(const Input& a, const Input& b, const Input& x) {
  return detail::OpCall("Betainc", {{a, "T"}, {b, "T"}, {x, "T"}}).Result();
}

struct BiasAddOptions {
  std::string data_format = "NHWC";
};
inline Tensor BiasAdd(const Input& value, const Input& bias, const BiasAddOptions& options = {}) {
  return detail::OpCall("BiasAdd", {{value, "T"}, {bias, "T"}})
      .Set("data_format", options.data_format)
      .Result();
}

struct BiasAddGradOptions {
  std::string data_format = "NHWC";
};
inline Tensor BiasAddGrad(const Input& out_backprop, const BiasAddGradOptions& options = {}) {
  return detail::OpCall("BiasAddGrad", {{out_backprop, "T"}})
      .Set("data_format", options.data_format)
      .Result();
}

inline Tensor BiasAddV1(const Input& value, const Input& bias) {
  return detail::OpCall("BiasAddV1", {{value, "T"}, {bias, "T"}}).Result();
}

inline Tensor Bincount(const Input& arr, const Input& size, const Input& weights) {
  return detail::OpCall("Bincount", {{arr, TF_INT32}, {size, TF_INT32}, {weights, "T"}}).Result();
}

inline Tensor Bitcast(const Input& input, TF_DataType type) {
  return detail::OpCall("Bitcast", {{input, "T"}}).Set("type", type).Result();
}

inline Tensor BitwiseAnd(const Input& x, const Input& y) {
  return detail::OpCall("BitwiseAnd", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor BitwiseOr(const Input& x, const Input& y) {
  return detail::OpCall("BitwiseOr", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor BitwiseXor(const Input& x, const Input& y) {
  return detail::OpCall("BitwiseXor", {{x, "T"}, {y, "T"}}).Result();
}

struct BlockLSTMOptions {
  float forget_bias = 1.0f;
  float cell_clip = 3.0f;
  bool use_peephole = false;
};
struct BlockLSTMOutputs {
  Tensor i;
  Tensor cs;
  Tensor f;
  Tensor o;
  Tensor ci;
  Tensor co;
  Tensor h;
};
inline BlockLSTMOutputs BlockLSTM(const Input& seq_len_max, const Input& x, const Input& cs_prev,
                                  const Input& h_prev, const Input& w, const Input& wci,
                                  const Input& wcf, const Input& wco, const Input& b,
                                  const BlockLSTMOptions& options = {}) {
  const auto results = detail::OpCall("BlockLSTM", {{seq_len_max, TF_INT64},
                                                    {x, "T"},
                                                    {cs_prev, "T"},
                                                    {h_prev, "T"},
                                                    {w, "T"},
                                                    {wci, "T"},
                                                    {wcf, "T"},
                                                    {wco, "T"},
                                                    {b, "T"}})
                           .Set("forget_bias", options.forget_bias)
                           .Set("cell_clip", options.cell_clip)
                           .Set("use_peephole", options.use_peephole)
                           .Run({"i", "cs", "f", "o", "ci", "co", "h"});
  return {results[0][0], results[1][0], results[2][0], results[3][0],
          results[4][0], results[5][0], results[6][0]};
}

struct BlockLSTMGradOutputs {
  Tensor x_grad;
  Tensor cs_prev_grad;
  Tensor h_prev_grad;
  Tensor w_grad;
  Tensor wci_grad;
  Tensor wcf_grad;
  Tensor wco_grad;
  Tensor b_grad;
};
inline BlockLSTMGradOutputs BlockLSTMGrad(const Input& seq_len_max, const Input& x,
                                          const Input& cs_prev, const Input& h_prev, const Input& w,
                                          const Input& wci, const Input& wcf, const Input& wco,
                                          const Input& b, const Input& i, const Input& cs,
                                          const Input& f, const Input& o, const Input& ci,
                                          const Input& co, const Input& h, const Input& cs_grad,
                                          const Input& h_grad, bool use_peephole) {
  const auto results = detail::OpCall("BlockLSTMGrad", {{seq_len_max, TF_INT64},
                                                        {x, "T"},
                                                        {cs_prev, "T"},
                                                        {h_prev, "T"},
                                                        {w, "T"},
                                                        {wci, "T"},
                                                        {wcf, "T"},
                                                        {wco, "T"},
                                                        {b, "T"},
                                                        {i, "T"},
                                                        {cs, "T"},
                                                        {f, "T"},
                                                        {o, "T"},
                                                        {ci, "T"},
                                                        {co, "T"},
                                                        {h, "T"},
                                                        {cs_grad, "T"},
                                                        {h_grad, "T"}})
                           .Set("use_peephole", use_peephole)
                           .Run({"x_grad", "cs_prev_grad", "h_prev_grad", "w_grad", "wci_grad",
                                 "wcf_grad", "wco_grad", "b_grad"});
  return {results[0][0], results[1][0], results[2][0], results[3][0],
          results[4][0], results[5][0], results[6][0], results[7][0]};
}

struct BlockLSTMGradV2Outputs {
  Tensor x_grad;
  Tensor cs_prev_grad;
  Tensor h_prev_grad;
  Tensor w_grad;
  Tensor wci_grad;
  Tensor wcf_grad;
  Tensor wco_grad;
  Tensor b_grad;
};
inline BlockLSTMGradV2Outputs BlockLSTMGradV2(
    const Input& seq_len_max, const Input& x, const Input& cs_prev, const Input& h_prev,
    const Input& w, const Input& wci, const Input& wcf, const Input& wco, const Input& b,
    const Input& i, const Input& cs, const Input& f, const Input& o, const Input& ci,
    const Input& co, const Input& h, const Input& cs_grad, const Input& h_grad, bool use_peephole) {
  const auto results = detail::OpCall("BlockLSTMGradV2", {{seq_len_max, TF_INT64},
                                                          {x, "T"},
                                                          {cs_prev, "T"},
                                                          {h_prev, "T"},
                                                          {w, "T"},
                                                          {wci, "T"},
                                                          {wcf, "T"},
                                                          {wco, "T"},
                                                          {b, "T"},
                                                          {i, "T"},
                                                          {cs, "T"},
                                                          {f, "T"},
                                                          {o, "T"},
                                                          {ci, "T"},
                                                          {co, "T"},
                                                          {h, "T"},
                                                          {cs_grad, "T"},
                                                          {h_grad, "T"}})
                           .Set("use_peephole", use_peephole)
                           .Run({"x_grad", "cs_prev_grad", "h_prev_grad", "w_grad", "wci_grad",
                                 "wcf_grad", "wco_grad", "b_grad"});
  return {results[0][0], results[1][0], results[2][0], results[3][0],
          results[4][0], results[5][0], results[6][0], results[7][0]};
}

struct BlockLSTMV2Options {
  float cell_clip = 0.0f;
  bool use_peephole = false;
};
struct BlockLSTMV2Outputs {
  Tensor i;
  Tensor cs;
  Tensor f;
  Tensor o;
  Tensor ci;
  Tensor co;
  Tensor h;
};
inline BlockLSTMV2Outputs BlockLSTMV2(const Input& seq_len_max, const Input& x,
                                      const Input& cs_prev, const Input& h_prev, const Input& w,
                                      const Input& wci, const Input& wcf, const Input& wco,
                                      const Input& b, const BlockLSTMV2Options& options = {}) {
  const auto results = detail::OpCall("BlockLSTMV2", {{seq_len_max, TF_INT64},
                                                      {x, "T"},
                                                      {cs_prev, "T"},
                                                      {h_prev, "T"},
                                                      {w, "T"},
                                                      {wci, "T"},
                                                      {wcf, "T"},
                                                      {wco, "T"},
                                                      {b, "T"}})
                           .Set("cell_clip", options.cell_clip)
                           .Set("use_peephole", options.use_peephole)
                           .Run({"i", "cs", "f", "o", "ci", "co", "h"});
  return {results[0][0], results[1][0], results[2][0], results[3][0],
          results[4][0], results[5][0], results[6][0]};
}

inline Tensor BroadcastArgs(const Input& s0, const Input& s1) {
  return detail::OpCall("BroadcastArgs", {{s0, "T"}, {s1, "T"}}).Result();
}

struct BroadcastGradientArgsOutputs {
  Tensor r0;
  Tensor r1;
};
inline BroadcastGradientArgsOutputs BroadcastGradientArgs(const Input& s0, const Input& s1) {
  const auto results =
      detail::OpCall("BroadcastGradientArgs", {{s0, "T"}, {s1, "T"}}).Run({"r0", "r1"});
  return {results[0][0], results[1][0]};
}

inline Tensor BroadcastTo(const Input& input, const Input& shape) {
  return detail::OpCall("BroadcastTo", {{input, "T"}, {shape, "Tidx"}}).Result();
}

inline Tensor Bucketize(const Input& input, const std::vector<float>& boundaries) {
  return detail::OpCall("Bucketize", {{input, "T"}}).Set("boundaries", boundaries).Result();
}

struct CTCBeamSearchDecoderOptions {
  bool merge_repeated = true;
};
struct CTCBeamSearchDecoderOutputs {
  Tensors decoded_indices;
  Tensors decoded_values;
  Tensors decoded_shape;
  Tensor log_probability;
};
inline CTCBeamSearchDecoderOutputs CTCBeamSearchDecoder(
    const Input& inputs, const Input& sequence_length, int64_t beam_width, int64_t top_paths,
    const CTCBeamSearchDecoderOptions& options = {}) {
  const auto results =
      detail::OpCall("CTCBeamSearchDecoder", {{inputs, "T", TF_FLOAT}, {sequence_length, TF_INT32}})
          .Set("beam_width", beam_width)
          .Set("top_paths", top_paths)
          .Set("merge_repeated", options.merge_repeated)
          .Run({"decoded_indices", "decoded_values", "decoded_shape", "log_probability"});
  return {results[0], results[1], results[2], results[3][0]};
}

struct CTCGreedyDecoderOptions {
  bool merge_repeated = false;
  int64_t blank_index = -1;
};
struct CTCGreedyDecoderOutputs {
  Tensor decoded_indices;
  Tensor decoded_values;
  Tensor decoded_shape;
  Tensor log_probability;
};
inline CTCGreedyDecoderOutputs CTCGreedyDecoder(const Input& inputs, const Input& sequence_length,
                                                const CTCGreedyDecoderOptions& options = {}) {
  const auto results =
      detail::OpCall("CTCGreedyDecoder", {{inputs, "T", TF_FLOAT}, {sequence_length, TF_INT32}})
          .Set("merge_repeated", options.merge_repeated)
          .Set("blank_index", options.blank_index)
          .Run({"decoded_indices", "decoded_values", "decoded_shape", "log_probability"});
  return {results[0][0], results[1][0], results[2][0], results[3][0]};
}

struct CTCLossOptions {
  bool preprocess_collapse_repeated = false;
  bool ctc_merge_repeated = true;
  bool ignore_longer_outputs_than_inputs = false;
};
struct CTCLossOutputs {
  Tensor loss;
  Tensor gradient;
};
inline CTCLossOutputs CTCLoss(const Input& inputs, const Input& labels_indices,
                              const Input& labels_values, const Input& sequence_length,
                              const CTCLossOptions& options = {}) {
  const auto results =
      detail::OpCall("CTCLoss", {{inputs, "T", TF_FLOAT},
                                 {labels_indices, TF_INT64},
                                 {labels_values, TF_INT32},
                                 {sequence_length, TF_INT32}})
          .Set("preprocess_collapse_repeated", options.preprocess_collapse_repeated)
          .Set("ctc_merge_repeated", options.ctc_merge_repeated)
          .Set("ignore_longer_outputs_than_inputs", options.ignore_longer_outputs_than_inputs)
          .Run({"loss", "gradient"});
  return {results[0][0], results[1][0]};
}

struct CTCLossV2Options {
  bool preprocess_collapse_repeated = false;
  bool ctc_merge_repeated = true;
  bool ignore_longer_outputs_than_inputs = false;
};
struct CTCLossV2Outputs {
  Tensor loss;
  Tensor gradient;
};
inline CTCLossV2Outputs CTCLossV2(const Input& inputs, const Input& labels_indices,
                                  const Input& labels_values, const Input& sequence_length,
                                  const CTCLossV2Options& options = {}) {
  const auto results =
      detail::OpCall("CTCLossV2", {{inputs, TF_FLOAT},
                                   {labels_indices, TF_INT64},
                                   {labels_values, TF_INT32},
                                   {sequence_length, TF_INT32}})
          .Set("preprocess_collapse_repeated", options.preprocess_collapse_repeated)
          .Set("ctc_merge_repeated", options.ctc_merge_repeated)
          .Set("ignore_longer_outputs_than_inputs", options.ignore_longer_outputs_than_inputs)
          .Run({"loss", "gradient"});
  return {results[0][0], results[1][0]};
}

struct CacheDatasetOptions {
  std::string metadata = "";
};
inline Tensor CacheDataset(const Input& input_dataset, const Input& filename,
                           const std::vector<TF_DataType>& output_types,
                           const std::vector<PartialShape>& output_shapes,
                           const CacheDatasetOptions& options = {}) {
  return detail::OpCall("CacheDataset", {{input_dataset, TF_VARIANT}, {filename, TF_STRING}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct CacheDatasetV2Options {
  std::string metadata = "";
};
inline Tensor CacheDatasetV2(const Input& input_dataset, const Input& filename, const Input& cache,
                             const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes,
                             const CacheDatasetV2Options& options = {}) {
  return detail::OpCall("CacheDatasetV2",
                        {{input_dataset, TF_VARIANT}, {filename, TF_STRING}, {cache, TF_RESOURCE}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct CaseOptions {
  std::vector<PartialShape> output_shapes = {};
};
inline Tensors Case(const Input& branch_index, const InputList& input,
                    const std::vector<TF_DataType>& Tout, const std::vector<Function>& branches,
                    const CaseOptions& options = {}) {
  return detail::OpCall("Case", {{branch_index, TF_INT32}, {input}})
      .Set("Tout", Tout)
      .Set("branches", branches)
      .Set("output_shapes", options.output_shapes)
      .Run({"output"})[0];
}

struct CastOptions {
  bool Truncate = false;
};
inline Tensor Cast(const Input& x, TF_DataType DstT, const CastOptions& options = {}) {
  return detail::OpCall("Cast", {{x, "SrcT"}})
      .Set("DstT", DstT)
      .Set("Truncate", options.Truncate)
      .Result();
}

inline Tensor Ceil(const Input& x) { return detail::OpCall("Ceil", {{x, "T"}}).Result(); }

inline Tensor CheckNumerics(const Input& tensor, const std::string& message) {
  return detail::OpCall("CheckNumerics", {{tensor, "T"}}).Set("message", message).Result();
}

inline Tensor CheckNumericsV2(const Input& tensor, const std::string& message) {
  return detail::OpCall("CheckNumericsV2", {{tensor, "T"}}).Set("message", message).Result();
}

inline Tensor Cholesky(const Input& input) {
  return detail::OpCall("Cholesky", {{input, "T"}}).Result();
}

inline Tensor ClipByValue(const Input& t, const Input& clip_value_min,
                          const Input& clip_value_max) {
  return detail::OpCall("ClipByValue", {{t, "T"}, {clip_value_min, "T"}, {clip_value_max, "T"}})
      .Result();
}

inline void CloseSummaryWriter(const Input& writer) {
  detail::OpCall("CloseSummaryWriter", {{writer, TF_RESOURCE}}).Run({});
}

struct CollectiveAllToAllV2Options {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
  bool is_stateless = false;
};
inline Tensor CollectiveAllToAllV2(const Input& input, const Input& group_size,
                                   const Input& group_key, const Input& instance_key,
                                   const InputList& ordering_token,
                                   const CollectiveAllToAllV2Options& options = {}) {
  return detail::OpCall("CollectiveAllToAllV2", {{input, "T"},
                                                 {group_size, TF_INT32},
                                                 {group_key, TF_INT32},
                                                 {instance_key, TF_INT32},
                                                 {ordering_token, TF_RESOURCE}})
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Set("is_stateless", options.is_stateless)
      .Result();
}

struct CollectiveAllToAllV3Options {
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveAllToAllV3(const Input& input, const Input& communicator,
                                   const Input& group_assignment,
                                   const CollectiveAllToAllV3Options& options = {}) {
  return detail::OpCall("CollectiveAllToAllV3",
                        {{input, "T"}, {communicator, TF_RESOURCE}, {group_assignment, TF_INT32}})
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveAssignGroupV2Outputs {
  Tensor group_size;
  Tensor group_key;
};
inline CollectiveAssignGroupV2Outputs CollectiveAssignGroupV2(const Input& group_assignment,
                                                              const Input& device_index,
                                                              const Input& base_key) {
  const auto results =
      detail::OpCall("CollectiveAssignGroupV2",
                     {{group_assignment, TF_INT32}, {device_index, TF_INT32}, {base_key, TF_INT32}})
          .Run({"group_size", "group_key"});
  return {results[0][0], results[1][0]};
}

struct CollectiveBcastRecvOptions {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveBcastRecv(TF_DataType T, int64_t group_size, int64_t group_key,
                                  int64_t instance_key, const PartialShape& shape,
                                  const CollectiveBcastRecvOptions& options = {}) {
  return detail::OpCall("CollectiveBcastRecv", {})
      .Set("T", T)
      .Set("group_size", group_size)
      .Set("group_key", group_key)
      .Set("instance_key", instance_key)
      .Set("shape", shape)
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveBcastRecvV2Options {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveBcastRecvV2(const Input& group_size, const Input& group_key,
                                    const Input& instance_key, const Input& shape, TF_DataType T,
                                    const CollectiveBcastRecvV2Options& options = {}) {
  return detail::OpCall("CollectiveBcastRecvV2", {{group_size, TF_INT32},
                                                  {group_key, TF_INT32},
                                                  {instance_key, TF_INT32},
                                                  {shape, "Tshape"}})
      .Set("T", T)
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveBcastSendOptions {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveBcastSend(const Input& input, int64_t group_size, int64_t group_key,
                                  int64_t instance_key, const PartialShape& shape,
                                  const CollectiveBcastSendOptions& options = {}) {
  return detail::OpCall("CollectiveBcastSend", {{input, "T"}})
      .Set("group_size", group_size)
      .Set("group_key", group_key)
      .Set("instance_key", instance_key)
      .Set("shape", shape)
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveBcastSendV2Options {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveBcastSendV2(const Input& input, const Input& group_size,
                                    const Input& group_key, const Input& instance_key,
                                    const CollectiveBcastSendV2Options& options = {}) {
  return detail::OpCall("CollectiveBcastSendV2", {{input, "T"},
                                                  {group_size, TF_INT32},
                                                  {group_key, TF_INT32},
                                                  {instance_key, TF_INT32}})
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveGatherOptions {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveGather(const Input& input, int64_t group_size, int64_t group_key,
                               int64_t instance_key, const PartialShape& shape,
                               const CollectiveGatherOptions& options = {}) {
  return detail::OpCall("CollectiveGather", {{input, "T"}})
      .Set("group_size", group_size)
      .Set("group_key", group_key)
      .Set("instance_key", instance_key)
      .Set("shape", shape)
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveGatherV2Options {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
  bool is_stateless = false;
};
inline Tensor CollectiveGatherV2(const Input& input, const Input& group_size,
                                 const Input& group_key, const Input& instance_key,
                                 const InputList& ordering_token,
                                 const CollectiveGatherV2Options& options = {}) {
  return detail::OpCall("CollectiveGatherV2", {{input, "T"},
                                               {group_size, TF_INT32},
                                               {group_key, TF_INT32},
                                               {instance_key, TF_INT32},
                                               {ordering_token, TF_RESOURCE}})
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Set("is_stateless", options.is_stateless)
      .Result();
}

struct CollectiveInitializeCommunicatorOptions {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveInitializeCommunicator(
    const Input& group_key, const Input& rank, const Input& group_size,
    const CollectiveInitializeCommunicatorOptions& options = {}) {
  return detail::OpCall("CollectiveInitializeCommunicator",
                        {{group_key, TF_INT32}, {rank, TF_INT32}, {group_size, TF_INT32}})
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveReduceOptions {
  std::vector<int64_t> wait_for = {};
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveReduce(const Input& input, int64_t group_size, int64_t group_key,
                               int64_t instance_key, const std::string& merge_op,
                               const std::string& final_op,
                               const std::vector<int64_t>& subdiv_offsets,
                               const CollectiveReduceOptions& options = {}) {
  return detail::OpCall("CollectiveReduce", {{input, "T"}})
      .Set("group_size", group_size)
      .Set("group_key", group_key)
      .Set("instance_key", instance_key)
      .Set("merge_op", merge_op)
      .Set("final_op", final_op)
      .Set("subdiv_offsets", subdiv_offsets)
      .Set("wait_for", options.wait_for)
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CollectiveReduceScatterV2Options {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
  bool is_stateless = false;
  int64_t max_subdivs_per_device = -1;
};
inline Tensor CollectiveReduceScatterV2(const Input& input, const Input& group_size,
                                        const Input& group_key, const Input& instance_key,
                                        const InputList& ordering_token,
                                        const std::string& merge_op, const std::string& final_op,
                                        const CollectiveReduceScatterV2Options& options = {}) {
  return detail::OpCall("CollectiveReduceScatterV2", {{input, "T"},
                                                      {group_size, TF_INT32},
                                                      {group_key, TF_INT32},
                                                      {instance_key, TF_INT32},
                                                      {ordering_token, TF_RESOURCE}})
      .Set("merge_op", merge_op)
      .Set("final_op", final_op)
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Set("is_stateless", options.is_stateless)
      .Set("max_subdivs_per_device", options.max_subdivs_per_device)
      .Result();
}

struct CollectiveReduceV2Options {
  std::string communication_hint = "auto";
  float timeout_seconds = 0.0f;
  bool is_stateless = false;
  int64_t max_subdivs_per_device = -1;
};
inline Tensor CollectiveReduceV2(const Input& input, const Input& group_size,
                                 const Input& group_key, const Input& instance_key,
                                 const InputList& ordering_token, const std::string& merge_op,
                                 const std::string& final_op,
                                 const CollectiveReduceV2Options& options = {}) {
  return detail::OpCall("CollectiveReduceV2", {{input, "T"},
                                               {group_size, TF_INT32},
                                               {group_key, TF_INT32},
                                               {instance_key, TF_INT32},
                                               {ordering_token, TF_RESOURCE}})
      .Set("merge_op", merge_op)
      .Set("final_op", final_op)
      .Set("communication_hint", options.communication_hint)
      .Set("timeout_seconds", options.timeout_seconds)
      .Set("is_stateless", options.is_stateless)
      .Set("max_subdivs_per_device", options.max_subdivs_per_device)
      .Result();
}

struct CollectiveReduceV3Options {
  float timeout_seconds = 0.0f;
};
inline Tensor CollectiveReduceV3(const Input& input, const Input& communicator,
                                 const Input& group_assignment, const std::string& reduction,
                                 const CollectiveReduceV3Options& options = {}) {
  return detail::OpCall("CollectiveReduceV3",
                        {{input, "T"}, {communicator, TF_RESOURCE}, {group_assignment, TF_INT32}})
      .Set("reduction", reduction)
      .Set("timeout_seconds", options.timeout_seconds)
      .Result();
}

struct CombinedNonMaxSuppressionOptions {
  bool pad_per_class = false;
  bool clip_boxes = true;
};
struct CombinedNonMaxSuppressionOutputs {
  Tensor nmsed_boxes;
  Tensor nmsed_scores;
  Tensor nmsed_classes;
  Tensor valid_detections;
};
inline CombinedNonMaxSuppressionOutputs CombinedNonMaxSuppression(
    const Input& boxes, const Input& scores, const Input& max_output_size_per_class,
    const Input& max_total_size, const Input& iou_threshold, const Input& score_threshold,
    const CombinedNonMaxSuppressionOptions& options = {}) {
  const auto results =
      detail::OpCall("CombinedNonMaxSuppression", {{boxes, TF_FLOAT},
                                                   {scores, TF_FLOAT},
                                                   {max_output_size_per_class, TF_INT32},
                                                   {max_total_size, TF_INT32},
                                                   {iou_threshold, TF_FLOAT},
                                                   {score_threshold, TF_FLOAT}})
          .Set("pad_per_class", options.pad_per_class)
          .Set("clip_boxes", options.clip_boxes)
          .Run({"nmsed_boxes", "nmsed_scores", "nmsed_classes", "valid_detections"});
  return {results[0][0], results[1][0], results[2][0], results[3][0]};
}

struct ComplexOptions {
  TF_DataType Tout = TF_COMPLEX64;
};
inline Tensor Complex(const Input& real, const Input& imag, const ComplexOptions& options = {}) {
  return detail::OpCall("Complex", {{real, "T", TF_FLOAT}, {imag, "T", TF_FLOAT}})
      .Set("Tout", options.Tout)
      .Result();
}

struct ComplexAbsOptions {
  TF_DataType Tout = TF_FLOAT;
};
inline Tensor ComplexAbs(const Input& x, const ComplexAbsOptions& options = {}) {
  return detail::OpCall("ComplexAbs", {{x, "T", TF_COMPLEX64}}).Set("Tout", options.Tout).Result();
}

inline Tensor CompositeTensorVariantFromComponents(const InputList& components,
                                                   const std::string& metadata) {
  return detail::OpCall("CompositeTensorVariantFromComponents", {{components}})
      .Set("metadata", metadata)
      .Result();
}

inline Tensors CompositeTensorVariantToComponents(const Input& encoded, const std::string& metadata,
                                                  const std::vector<TF_DataType>& Tcomponents) {
  return detail::OpCall("CompositeTensorVariantToComponents", {{encoded, TF_VARIANT}})
      .Set("metadata", metadata)
      .Set("Tcomponents", Tcomponents)
      .Run({"components"})[0];
}

struct ComputeAccidentalHitsOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
struct ComputeAccidentalHitsOutputs {
  Tensor indices;
  Tensor ids;
  Tensor weights;
};
inline ComputeAccidentalHitsOutputs ComputeAccidentalHits(
    const Input& true_classes, const Input& sampled_candidates, int64_t num_true,
    const ComputeAccidentalHitsOptions& options = {}) {
  const auto results = detail::OpCall("ComputeAccidentalHits",
                                      {{true_classes, TF_INT64}, {sampled_candidates, TF_INT64}})
                           .Set("num_true", num_true)
                           .Set("seed", options.seed)
                           .Set("seed2", options.seed2)
                           .Run({"indices", "ids", "weights"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor Concat(const Input& concat_dim, const InputList& values) {
  return detail::OpCall("Concat", {{concat_dim, TF_INT32}, {values, "T"}}).Result();
}

inline Tensors ConcatOffset(const Input& concat_dim, const InputList& shape) {
  return detail::OpCall("ConcatOffset", {{concat_dim, TF_INT32}, {shape, "shape_type"}})
      .Run({"offset"})[0];
}

inline Tensor ConcatV2(const InputList& values, const Input& axis) {
  return detail::OpCall("ConcatV2", {{values, "T"}, {axis, "Tidx"}}).Result();
}

struct ConcatenateDatasetOptions {
  std::string metadata = "";
};
inline Tensor ConcatenateDataset(const Input& input_dataset, const Input& another_dataset,
                                 const std::vector<TF_DataType>& output_types,
                                 const std::vector<PartialShape>& output_shapes,
                                 const ConcatenateDatasetOptions& options = {}) {
  return detail::OpCall("ConcatenateDataset",
                        {{input_dataset, TF_VARIANT}, {another_dataset, TF_VARIANT}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Conj(const Input& input) {
  return detail::OpCall("Conj", {{input, "T", TF_COMPLEX64}}).Result();
}

inline Tensor ConjugateTranspose(const Input& x, const Input& perm) {
  return detail::OpCall("ConjugateTranspose", {{x, "T"}, {perm, "Tperm"}}).Result();
}

inline Tensor Const(const Tensor& value, TF_DataType dtype) {
  return detail::OpCall("Const", {}).Set("value", value).Set("dtype", dtype).Result();
}

inline void ControlTrigger() { detail::OpCall("ControlTrigger", {}).Run({}); }

struct ConvOptions {
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "CHANNELS_LAST";
  std::vector<int64_t> dilations = {};
  int64_t batch_dims = 1;
  int64_t groups = 1;
};
inline Tensor Conv(const Input& input, const Input& filter, const std::vector<int64_t>& strides,
                   const std::string& padding, const ConvOptions& options = {}) {
  return detail::OpCall("Conv", {{input, "T"}, {filter, "T"}})
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Set("batch_dims", options.batch_dims)
      .Set("groups", options.groups)
      .Result();
}

struct Conv2DOptions {
  bool use_cudnn_on_gpu = true;
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1};
};
inline Tensor Conv2D(const Input& input, const Input& filter, const std::vector<int64_t>& strides,
                     const std::string& padding, const Conv2DOptions& options = {}) {
  return detail::OpCall("Conv2D", {{input, "T"}, {filter, "T"}})
      .Set("use_cudnn_on_gpu", options.use_cudnn_on_gpu)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct Conv2DBackpropFilterOptions {
  bool use_cudnn_on_gpu = true;
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1};
};
inline Tensor Conv2DBackpropFilter(const Input& input, const Input& filter_sizes,
                                   const Input& out_backprop, const std::vector<int64_t>& strides,
                                   const std::string& padding,
                                   const Conv2DBackpropFilterOptions& options = {}) {
  return detail::OpCall("Conv2DBackpropFilter",
                        {{input, "T"}, {filter_sizes, TF_INT32}, {out_backprop, "T"}})
      .Set("use_cudnn_on_gpu", options.use_cudnn_on_gpu)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct Conv2DBackpropInputOptions {
  bool use_cudnn_on_gpu = true;
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1};
};
inline Tensor Conv2DBackpropInput(const Input& input_sizes, const Input& filter,
                                  const Input& out_backprop, const std::vector<int64_t>& strides,
                                  const std::string& padding,
                                  const Conv2DBackpropInputOptions& options = {}) {
  return detail::OpCall("Conv2DBackpropInput",
                        {{input_sizes, TF_INT32}, {filter, "T"}, {out_backprop, "T"}})
      .Set("use_cudnn_on_gpu", options.use_cudnn_on_gpu)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct Conv3DOptions {
  std::string data_format = "NDHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1, 1};
};
inline Tensor Conv3D(const Input& input, const Input& filter, const std::vector<int64_t>& strides,
                     const std::string& padding, const Conv3DOptions& options = {}) {
  return detail::OpCall("Conv3D", {{input, "T"}, {filter, "T"}})
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct Conv3DBackpropFilterV2Options {
  std::string data_format = "NDHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1, 1};
};
inline Tensor Conv3DBackpropFilterV2(const Input& input, const Input& filter_sizes,
                                     const Input& out_backprop, const std::vector<int64_t>& strides,
                                     const std::string& padding,
                                     const Conv3DBackpropFilterV2Options& options = {}) {
  return detail::OpCall("Conv3DBackpropFilterV2",
                        {{input, "T"}, {filter_sizes, TF_INT32}, {out_backprop, "T"}})
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct Conv3DBackpropInputV2Options {
  std::string data_format = "NDHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1, 1};
};
inline Tensor Conv3DBackpropInputV2(const Input& input_sizes, const Input& filter,
                                    const Input& out_backprop, const std::vector<int64_t>& strides,
                                    const std::string& padding,
                                    const Conv3DBackpropInputV2Options& options = {}) {
  return detail::OpCall("Conv3DBackpropInputV2",
                        {{input_sizes, "Tshape"}, {filter, "T"}, {out_backprop, "T"}})
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

inline Tensor Cos(const Input& x) { return detail::OpCall("Cos", {{x, "T"}}).Result(); }

inline Tensor Cosh(const Input& x) { return detail::OpCall("Cosh", {{x, "T"}}).Result(); }

inline Tensor CountUpTo(const Input& ref, int64_t limit) {
  return detail::OpCall("CountUpTo", {{ref, "T"}}).Set("limit", limit).Result();
}

inline void CreateSummaryFileWriter(const Input& writer, const Input& logdir,
                                    const Input& max_queue, const Input& flush_millis,
                                    const Input& filename_suffix) {
  detail::OpCall("CreateSummaryFileWriter", {{writer, TF_RESOURCE},
                                             {logdir, TF_STRING},
                                             {max_queue, TF_INT32},
                                             {flush_millis, TF_INT32},
                                             {filename_suffix, TF_STRING}})
      .Run({});
}

struct CropAndResizeOptions {
  std::string method = "bilinear";
  float extrapolation_value = 0.0f;
};
inline Tensor CropAndResize(const Input& image, const Input& boxes, const Input& box_ind,
                            const Input& crop_size, const CropAndResizeOptions& options = {}) {
  return detail::OpCall(
             "CropAndResize",
             {{image, "T"}, {boxes, TF_FLOAT}, {box_ind, TF_INT32}, {crop_size, TF_INT32}})
      .Set("method", options.method)
      .Set("extrapolation_value", options.extrapolation_value)
      .Result();
}

struct CropAndResizeGradBoxesOptions {
  std::string method = "bilinear";
};
inline Tensor CropAndResizeGradBoxes(const Input& grads, const Input& image, const Input& boxes,
                                     const Input& box_ind,
                                     const CropAndResizeGradBoxesOptions& options = {}) {
  return detail::OpCall("CropAndResizeGradBoxes",
                        {{grads, TF_FLOAT}, {image, "T"}, {boxes, TF_FLOAT}, {box_ind, TF_INT32}})
      .Set("method", options.method)
      .Result();
}

struct CropAndResizeGradImageOptions {
  std::string method = "bilinear";
};
inline Tensor CropAndResizeGradImage(const Input& grads, const Input& boxes, const Input& box_ind,
                                     const Input& image_size, TF_DataType T,
                                     const CropAndResizeGradImageOptions& options = {}) {
  return detail::OpCall(
             "CropAndResizeGradImage",
             {{grads, TF_FLOAT}, {boxes, TF_FLOAT}, {box_ind, TF_INT32}, {image_size, TF_INT32}})
      .Set("T", T)
      .Set("method", options.method)
      .Result();
}

inline Tensor Cross(const Input& a, const Input& b) {
  return detail::OpCall("Cross", {{a, "T"}, {b, "T"}}).Result();
}

struct CumprodOptions {
  bool exclusive = false;
  bool reverse = false;
};
inline Tensor Cumprod(const Input& x, const Input& axis, const CumprodOptions& options = {}) {
  return detail::OpCall("Cumprod", {{x, "T"}, {axis, "Tidx"}})
      .Set("exclusive", options.exclusive)
      .Set("reverse", options.reverse)
      .Result();
}

struct CumsumOptions {
  bool exclusive = false;
  bool reverse = false;
};
inline Tensor Cumsum(const Input& x, const Input& axis, const CumsumOptions& options = {}) {
  return detail::OpCall("Cumsum", {{x, "T"}, {axis, "Tidx"}})
      .Set("exclusive", options.exclusive)
      .Set("reverse", options.reverse)
      .Result();
}

struct CumulativeLogsumexpOptions {
  bool exclusive = false;
  bool reverse = false;
};
inline Tensor CumulativeLogsumexp(const Input& x, const Input& axis,
                                  const CumulativeLogsumexpOptions& options = {}) {
  return detail::OpCall("CumulativeLogsumexp", {{x, "T"}, {axis, "Tidx"}})
      .Set("exclusive", options.exclusive)
      .Set("reverse", options.reverse)
      .Result();
}

struct DataFormatDimMapOptions {
  std::string src_format = "NHWC";
  std::string dst_format = "NCHW";
};
inline Tensor DataFormatDimMap(const Input& x, const DataFormatDimMapOptions& options = {}) {
  return detail::OpCall("DataFormatDimMap", {{x, "T"}})
      .Set("src_format", options.src_format)
      .Set("dst_format", options.dst_format)
      .Result();
}

struct DataFormatVecPermuteOptions {
  std::string src_format = "NHWC";
  std::string dst_format = "NCHW";
};
inline Tensor DataFormatVecPermute(const Input& x,
                                   const DataFormatVecPermuteOptions& options = {}) {
  return detail::OpCall("DataFormatVecPermute", {{x, "T"}})
      .Set("src_format", options.src_format)
      .Set("dst_format", options.dst_format)
      .Result();
}

struct DatasetCardinalityOptions {
  std::string cardinality_options = "";
};
inline Tensor DatasetCardinality(const Input& input_dataset,
                                 const DatasetCardinalityOptions& options = {}) {
  return detail::OpCall("DatasetCardinality", {{input_dataset, TF_VARIANT}})
      .Set("cardinality_options", options.cardinality_options)
      .Result();
}

struct DatasetToSingleElementOptions {
  std::string metadata = "";
};
inline Tensors DatasetToSingleElement(const Input& dataset,
                                      const std::vector<TF_DataType>& output_types,
                                      const std::vector<PartialShape>& output_shapes,
                                      const DatasetToSingleElementOptions& options = {}) {
  return detail::OpCall("DatasetToSingleElement", {{dataset, TF_VARIANT}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Run({"components"})[0];
}

inline Tensor Dawsn(const Input& x) { return detail::OpCall("Dawsn", {{x, "T"}}).Result(); }

struct DecodeAndCropJpegOptions {
  int64_t channels = 0;
  int64_t ratio = 1;
  bool fancy_upscaling = true;
  bool try_recover_truncated = false;
  float acceptable_fraction = 1.0f;
  std::string dct_method = "";
};
inline Tensor DecodeAndCropJpeg(const Input& contents, const Input& crop_window,
                                const DecodeAndCropJpegOptions& options = {}) {
  return detail::OpCall("DecodeAndCropJpeg", {{contents, TF_STRING}, {crop_window, TF_INT32}})
      .Set("channels", options.channels)
      .Set("ratio", options.ratio)
      .Set("fancy_upscaling", options.fancy_upscaling)
      .Set("try_recover_truncated", options.try_recover_truncated)
      .Set("acceptable_fraction", options.acceptable_fraction)
      .Set("dct_method", options.dct_method)
      .Result();
}

inline Tensor DecodeBase64(const Input& input) {
  return detail::OpCall("DecodeBase64", {{input, TF_STRING}}).Result();
}

struct DecodeBmpOptions {
  int64_t channels = 0;
};
inline Tensor DecodeBmp(const Input& contents, const DecodeBmpOptions& options = {}) {
  return detail::OpCall("DecodeBmp", {{contents, TF_STRING}})
      .Set("channels", options.channels)
      .Result();
}

struct DecodeCSVOptions {
  std::string field_delim = ",";
  bool use_quote_delim = true;
  std::string na_value = "";
  std::vector<int64_t> select_cols = {};
};
inline Tensors DecodeCSV(const Input& records, const InputList& record_defaults,
                         const DecodeCSVOptions& options = {}) {
  return detail::OpCall("DecodeCSV", {{records, TF_STRING}, {record_defaults}})
      .Set("field_delim", options.field_delim)
      .Set("use_quote_delim", options.use_quote_delim)
      .Set("na_value", options.na_value)
      .Set("select_cols", options.select_cols)
      .Run({"output"})[0];
}

struct DecodeCompressedOptions {
  std::string compression_type = "";
};
inline Tensor DecodeCompressed(const Input& bytes, const DecodeCompressedOptions& options = {}) {
  return detail::OpCall("DecodeCompressed", {{bytes, TF_STRING}})
      .Set("compression_type", options.compression_type)
      .Result();
}

inline Tensor DecodeGif(const Input& contents) {
  return detail::OpCall("DecodeGif", {{contents, TF_STRING}}).Result();
}

struct DecodeImageOptions {
  int64_t channels = 0;
  TF_DataType dtype = TF_UINT8;
  bool expand_animations = true;
};
inline Tensor DecodeImage(const Input& contents, const DecodeImageOptions& options = {}) {
  return detail::OpCall("DecodeImage", {{contents, TF_STRING}})
      .Set("channels", options.channels)
      .Set("dtype", options.dtype)
      .Set("expand_animations", options.expand_animations)
      .Result();
}

inline Tensor DecodeJSONExample(const Input& json_examples) {
  return detail::OpCall("DecodeJSONExample", {{json_examples, TF_STRING}}).Result();
}

struct DecodeJpegOptions {
  int64_t channels = 0;
  int64_t ratio = 1;
  bool fancy_upscaling = true;
  bool try_recover_truncated = false;
  float acceptable_fraction = 1.0f;
  std::string dct_method = "";
};
inline Tensor DecodeJpeg(const Input& contents, const DecodeJpegOptions& options = {}) {
  return detail::OpCall("DecodeJpeg", {{contents, TF_STRING}})
      .Set("channels", options.channels)
      .Set("ratio", options.ratio)
      .Set("fancy_upscaling", options.fancy_upscaling)
      .Set("try_recover_truncated", options.try_recover_truncated)
      .Set("acceptable_fraction", options.acceptable_fraction)
      .Set("dct_method", options.dct_method)
      .Result();
}

struct DecodePaddedRawOptions {
  bool little_endian = true;
};
inline Tensor DecodePaddedRaw(const Input& input_bytes, const Input& fixed_length,
                              TF_DataType out_type, const DecodePaddedRawOptions& options = {}) {
  return detail::OpCall("DecodePaddedRaw", {{input_bytes, TF_STRING}, {fixed_length, TF_INT32}})
      .Set("out_type", out_type)
      .Set("little_endian", options.little_endian)
      .Result();
}

struct DecodePngOptions {
  int64_t channels = 0;
  TF_DataType dtype = TF_UINT8;
};
inline Tensor DecodePng(const Input& contents, const DecodePngOptions& options = {}) {
  return detail::OpCall("DecodePng", {{contents, TF_STRING}})
      .Set("channels", options.channels)
      .Set("dtype", options.dtype)
      .Result();
}

struct DecodeRawOptions {
  bool little_endian = true;
};
inline Tensor DecodeRaw(const Input& bytes, TF_DataType out_type,
                        const DecodeRawOptions& options = {}) {
  return detail::OpCall("DecodeRaw", {{bytes, TF_STRING}})
      .Set("out_type", out_type)
      .Set("little_endian", options.little_endian)
      .Result();
}

struct DecodeWavOptions {
  int64_t desired_channels = -1;
  int64_t desired_samples = -1;
};
struct DecodeWavOutputs {
  Tensor audio;
  Tensor sample_rate;
};
inline DecodeWavOutputs DecodeWav(const Input& contents, const DecodeWavOptions& options = {}) {
  const auto results = detail::OpCall("DecodeWav", {{contents, TF_STRING}})
                           .Set("desired_channels", options.desired_channels)
                           .Set("desired_samples", options.desired_samples)
                           .Run({"audio", "sample_rate"});
  return {results[0][0], results[1][0]};
}

inline Tensor DeepCopy(const Input& x) { return detail::OpCall("DeepCopy", {{x, "T"}}).Result(); }

inline void DeleteIterator(const Input& handle, const Input& deleter) {
  detail::OpCall("DeleteIterator", {{handle, TF_RESOURCE}, {deleter, TF_VARIANT}}).Run({});
}

inline void DeleteSeedGenerator(const Input& handle, const Input& deleter) {
  detail::OpCall("DeleteSeedGenerator", {{handle, TF_RESOURCE}, {deleter, TF_VARIANT}}).Run({});
}

struct DenseBincountOptions {
  bool binary_output = false;
};
inline Tensor DenseBincount(const Input& input, const Input& size, const Input& weights,
                            const DenseBincountOptions& options = {}) {
  return detail::OpCall("DenseBincount", {{input, "Tidx"}, {size, "Tidx"}, {weights, "T"}})
      .Set("binary_output", options.binary_output)
      .Result();
}

struct DenseCountSparseOutputOptions {
  int64_t minlength = -1;
  int64_t maxlength = -1;
};
struct DenseCountSparseOutputOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_dense_shape;
};
inline DenseCountSparseOutputOutputs DenseCountSparseOutput(
    const Input& values, const Input& weights, bool binary_output,
    const DenseCountSparseOutputOptions& options = {}) {
  const auto results =
      detail::OpCall("DenseCountSparseOutput", {{values, "T"}, {weights, "output_type"}})
          .Set("minlength", options.minlength)
          .Set("maxlength", options.maxlength)
          .Set("binary_output", binary_output)
          .Run({"output_indices", "output_values", "output_dense_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct DenseToDenseSetOperationOptions {
  bool validate_indices = true;
};
struct DenseToDenseSetOperationOutputs {
  Tensor result_indices;
  Tensor result_values;
  Tensor result_shape;
};
inline DenseToDenseSetOperationOutputs DenseToDenseSetOperation(
    const Input& set1, const Input& set2, const std::string& set_operation,
    const DenseToDenseSetOperationOptions& options = {}) {
  const auto results = detail::OpCall("DenseToDenseSetOperation", {{set1, "T"}, {set2, "T"}})
                           .Set("set_operation", set_operation)
                           .Set("validate_indices", options.validate_indices)
                           .Run({"result_indices", "result_values", "result_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct DenseToSparseSetOperationOptions {
  bool validate_indices = true;
};
struct DenseToSparseSetOperationOutputs {
  Tensor result_indices;
  Tensor result_values;
  Tensor result_shape;
};
inline DenseToSparseSetOperationOutputs DenseToSparseSetOperation(
    const Input& set1, const Input& set2_indices, const Input& set2_values, const Input& set2_shape,
    const std::string& set_operation, const DenseToSparseSetOperationOptions& options = {}) {
  const auto results =
      detail::OpCall(
          "DenseToSparseSetOperation",
          {{set1, "T"}, {set2_indices, TF_INT64}, {set2_values, "T"}, {set2_shape, TF_INT64}})
          .Set("set_operation", set_operation)
          .Set("validate_indices", options.validate_indices)
          .Run({"result_indices", "result_values", "result_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct DepthToSpaceOptions {
  std::string data_format = "NHWC";
};
inline Tensor DepthToSpace(const Input& input, int64_t block_size,
                           const DepthToSpaceOptions& options = {}) {
  return detail::OpCall("DepthToSpace", {{input, "T"}})
      .Set("block_size", block_size)
      .Set("data_format", options.data_format)
      .Result();
}

struct DepthwiseConv2dNativeOptions {
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1};
};
inline Tensor DepthwiseConv2dNative(const Input& input, const Input& filter,
                                    const std::vector<int64_t>& strides, const std::string& padding,
                                    const DepthwiseConv2dNativeOptions& options = {}) {
  return detail::OpCall("DepthwiseConv2dNative", {{input, "T"}, {filter, "T"}})
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct DepthwiseConv2dNativeBackpropFilterOptions {
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1};
};
inline Tensor DepthwiseConv2dNativeBackpropFilter(
    const Input& input, const Input& filter_sizes, const Input& out_backprop,
    const std::vector<int64_t>& strides, const std::string& padding,
    const DepthwiseConv2dNativeBackpropFilterOptions& options = {}) {
  return detail::OpCall("DepthwiseConv2dNativeBackpropFilter",
                        {{input, "T"}, {filter_sizes, TF_INT32}, {out_backprop, "T"}})
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct DepthwiseConv2dNativeBackpropInputOptions {
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
  std::vector<int64_t> dilations = {1, 1, 1, 1};
};
inline Tensor DepthwiseConv2dNativeBackpropInput(
    const Input& input_sizes, const Input& filter, const Input& out_backprop,
    const std::vector<int64_t>& strides, const std::string& padding,
    const DepthwiseConv2dNativeBackpropInputOptions& options = {}) {
  return detail::OpCall("DepthwiseConv2dNativeBackpropInput",
                        {{input_sizes, TF_INT32}, {filter, "T"}, {out_backprop, "T"}})
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Set("dilations", options.dilations)
      .Result();
}

struct DequantizeOptions {
  std::string mode = "MIN_COMBINED";
  bool narrow_range = false;
  int64_t axis = -1;
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor Dequantize(const Input& input, const Input& min_range, const Input& max_range,
                         const DequantizeOptions& options = {}) {
  return detail::OpCall("Dequantize", {{input, "T"}, {min_range, TF_FLOAT}, {max_range, TF_FLOAT}})
      .Set("mode", options.mode)
      .Set("narrow_range", options.narrow_range)
      .Set("axis", options.axis)
      .Set("dtype", options.dtype)
      .Result();
}

struct DeserializeManySparseOutputs {
  Tensor sparse_indices;
  Tensor sparse_values;
  Tensor sparse_shape;
};
inline DeserializeManySparseOutputs DeserializeManySparse(const Input& serialized_sparse,
                                                          TF_DataType dtype) {
  const auto results = detail::OpCall("DeserializeManySparse", {{serialized_sparse, TF_STRING}})
                           .Set("dtype", dtype)
                           .Run({"sparse_indices", "sparse_values", "sparse_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct DeserializeSparseOutputs {
  Tensor sparse_indices;
  Tensor sparse_values;
  Tensor sparse_shape;
};
inline DeserializeSparseOutputs DeserializeSparse(const Input& serialized_sparse,
                                                  TF_DataType dtype) {
  const auto results =
      detail::OpCall("DeserializeSparse", {{serialized_sparse, "Tserialized", TF_STRING}})
          .Set("dtype", dtype)
          .Run({"sparse_indices", "sparse_values", "sparse_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct DestroyResourceOpOptions {
  bool ignore_lookup_error = true;
};
inline void DestroyResourceOp(const Input& resource, const DestroyResourceOpOptions& options = {}) {
  detail::OpCall("DestroyResourceOp", {{resource, TF_RESOURCE}})
      .Set("ignore_lookup_error", options.ignore_lookup_error)
      .Run({});
}

inline Tensor DestroyTemporaryVariable(const Input& ref, const std::string& var_name) {
  return detail::OpCall("DestroyTemporaryVariable", {{ref, "T"}})
      .Set("var_name", var_name)
      .Result();
}

inline Tensor DeviceIndex(const std::vector<std::string>& device_names) {
  return detail::OpCall("DeviceIndex", {}).Set("device_names", device_names).Result();
}

inline Tensor Diag(const Input& diagonal) {
  return detail::OpCall("Diag", {{diagonal, "T"}}).Result();
}

inline Tensor DiagPart(const Input& input) {
  return detail::OpCall("DiagPart", {{input, "T"}}).Result();
}

inline Tensor Digamma(const Input& x) { return detail::OpCall("Digamma", {{x, "T"}}).Result(); }

inline Tensor Dilation2D(const Input& input, const Input& filter,
                         const std::vector<int64_t>& strides, const std::vector<int64_t>& rates,
                         const std::string& padding) {
  return detail::OpCall("Dilation2D", {{input, "T"}, {filter, "T"}})
      .Set("strides", strides)
      .Set("rates", rates)
      .Set("padding", padding)
      .Result();
}

inline Tensor Dilation2DBackpropFilter(const Input& input, const Input& filter,
                                       const Input& out_backprop,
                                       const std::vector<int64_t>& strides,
                                       const std::vector<int64_t>& rates,
                                       const std::string& padding) {
  return detail::OpCall("Dilation2DBackpropFilter",
                        {{input, "T"}, {filter, "T"}, {out_backprop, "T"}})
      .Set("strides", strides)
      .Set("rates", rates)
      .Set("padding", padding)
      .Result();
}

inline Tensor Dilation2DBackpropInput(const Input& input, const Input& filter,
                                      const Input& out_backprop,
                                      const std::vector<int64_t>& strides,
                                      const std::vector<int64_t>& rates,
                                      const std::string& padding) {
  return detail::OpCall("Dilation2DBackpropInput",
                        {{input, "T"}, {filter, "T"}, {out_backprop, "T"}})
      .Set("strides", strides)
      .Set("rates", rates)
      .Set("padding", padding)
      .Result();
}

inline void DisableCopyOnRead(const Input& resource) {
  detail::OpCall("DisableCopyOnRead", {{resource, TF_RESOURCE}}).Run({});
}

inline Tensor Div(const Input& x, const Input& y) {
  return detail::OpCall("Div", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor DivNoNan(const Input& x, const Input& y) {
  return detail::OpCall("DivNoNan", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor DrawBoundingBoxes(const Input& images, const Input& boxes) {
  return detail::OpCall("DrawBoundingBoxes", {{images, "T", TF_FLOAT}, {boxes, TF_FLOAT}}).Result();
}

inline Tensor DrawBoundingBoxesV2(const Input& images, const Input& boxes, const Input& colors) {
  return detail::OpCall("DrawBoundingBoxesV2",
                        {{images, "T", TF_FLOAT}, {boxes, TF_FLOAT}, {colors, TF_FLOAT}})
      .Result();
}

inline Tensor DummyMemoryCache() { return detail::OpCall("DummyMemoryCache", {}).Result(); }

inline Tensor DummySeedGenerator() { return detail::OpCall("DummySeedGenerator", {}).Result(); }

inline Tensors DynamicPartition(const Input& data, const Input& partitions,
                                int64_t num_partitions) {
  return detail::OpCall("DynamicPartition", {{data, "T"}, {partitions, TF_INT32}})
      .Set("num_partitions", num_partitions)
      .Run({"outputs"})[0];
}

inline Tensor DynamicStitch(const InputList& indices, const InputList& data) {
  return detail::OpCall("DynamicStitch", {{indices, TF_INT32}, {data, "T"}}).Result();
}

struct EditDistanceOptions {
  bool normalize = true;
};
inline Tensor EditDistance(const Input& hypothesis_indices, const Input& hypothesis_values,
                           const Input& hypothesis_shape, const Input& truth_indices,
                           const Input& truth_values, const Input& truth_shape,
                           const EditDistanceOptions& options = {}) {
  return detail::OpCall("EditDistance", {{hypothesis_indices, TF_INT64},
                                         {hypothesis_values, "T"},
                                         {hypothesis_shape, TF_INT64},
                                         {truth_indices, TF_INT64},
                                         {truth_values, "T"},
                                         {truth_shape, TF_INT64}})
      .Set("normalize", options.normalize)
      .Result();
}

struct EigOptions {
  bool compute_v = true;
};
struct EigOutputs {
  Tensor e;
  Tensor v;
};
inline EigOutputs Eig(const Input& input, TF_DataType Tout, const EigOptions& options = {}) {
  const auto results = detail::OpCall("Eig", {{input, "T"}})
                           .Set("compute_v", options.compute_v)
                           .Set("Tout", Tout)
                           .Run({"e", "v"});
  return {results[0][0], results[1][0]};
}

inline Tensor Einsum(const InputList& inputs, const std::string& equation) {
  return detail::OpCall("Einsum", {{inputs, "T"}}).Set("equation", equation).Result();
}

inline Tensor Elu(const Input& features) {
  return detail::OpCall("Elu", {{features, "T"}}).Result();
}

inline Tensor EluGrad(const Input& gradients, const Input& outputs) {
  return detail::OpCall("EluGrad", {{gradients, "T"}, {outputs, "T"}}).Result();
}

struct EmptyOptions {
  bool init = false;
};
inline Tensor Empty(const Input& shape, TF_DataType dtype, const EmptyOptions& options = {}) {
  return detail::OpCall("Empty", {{shape, TF_INT32}})
      .Set("dtype", dtype)
      .Set("init", options.init)
      .Result();
}

inline Tensor EmptyTensorList(const Input& element_shape, const Input& max_num_elements,
                              TF_DataType element_dtype) {
  return detail::OpCall("EmptyTensorList",
                        {{element_shape, "shape_type"}, {max_num_elements, TF_INT32}})
      .Set("element_dtype", element_dtype)
      .Result();
}

struct EncodeBase64Options {
  bool pad = false;
};
inline Tensor EncodeBase64(const Input& input, const EncodeBase64Options& options = {}) {
  return detail::OpCall("EncodeBase64", {{input, TF_STRING}}).Set("pad", options.pad).Result();
}

struct EncodeJpegOptions {
  std::string format = "";
  int64_t quality = 95;
  bool progressive = false;
  bool optimize_size = false;
  bool chroma_downsampling = true;
  std::string density_unit = "in";
  int64_t x_density = 300;
  int64_t y_density = 300;
  std::string xmp_metadata = "";
};
inline Tensor EncodeJpeg(const Input& image, const EncodeJpegOptions& options = {}) {
  return detail::OpCall("EncodeJpeg", {{image, TF_UINT8}})
      .Set("format", options.format)
      .Set("quality", options.quality)
      .Set("progressive", options.progressive)
      .Set("optimize_size", options.optimize_size)
      .Set("chroma_downsampling", options.chroma_downsampling)
      .Set("density_unit", options.density_unit)
      .Set("x_density", options.x_density)
      .Set("y_density", options.y_density)
      .Set("xmp_metadata", options.xmp_metadata)
      .Result();
}

inline Tensor EncodeJpegVariableQuality(const Input& images, const Input& quality) {
  return detail::OpCall("EncodeJpegVariableQuality", {{images, TF_UINT8}, {quality, TF_INT32}})
      .Result();
}

struct EncodePngOptions {
  int64_t compression = -1;
};
inline Tensor EncodePng(const Input& image, const EncodePngOptions& options = {}) {
  return detail::OpCall("EncodePng", {{image, "T", TF_UINT8}})
      .Set("compression", options.compression)
      .Result();
}

inline Tensor EncodeWav(const Input& audio, const Input& sample_rate) {
  return detail::OpCall("EncodeWav", {{audio, TF_FLOAT}, {sample_rate, TF_INT32}}).Result();
}

inline Tensor EnsureShape(const Input& input, const PartialShape& shape) {
  return detail::OpCall("EnsureShape", {{input, "T"}}).Set("shape", shape).Result();
}

struct EnterOptions {
  bool is_constant = false;
  int64_t parallel_iterations = 10;
};
inline Tensor Enter(const Input& data, const std::string& frame_name,
                    const EnterOptions& options = {}) {
  return detail::OpCall("Enter", {{data, "T"}})
      .Set("frame_name", frame_name)
      .Set("is_constant", options.is_constant)
      .Set("parallel_iterations", options.parallel_iterations)
      .Result();
}

struct EqualOptions {
  bool incompatible_shape_error = true;
};
inline Tensor Equal(const Input& x, const Input& y, const EqualOptions& options = {}) {
  return detail::OpCall("Equal", {{x, "T"}, {y, "T"}})
      .Set("incompatible_shape_error", options.incompatible_shape_error)
      .Result();
}

inline Tensor Erf(const Input& x) { return detail::OpCall("Erf", {{x, "T"}}).Result(); }

inline Tensor Erfc(const Input& x) { return detail::OpCall("Erfc", {{x, "T"}}).Result(); }

inline Tensor Erfinv(const Input& x) { return detail::OpCall("Erfinv", {{x, "T"}}).Result(); }

struct EuclideanNormOptions {
  bool keep_dims = false;
};
inline Tensor EuclideanNorm(const Input& input, const Input& reduction_indices,
                            const EuclideanNormOptions& options = {}) {
  return detail::OpCall("EuclideanNorm", {{input, "T"}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

inline Tensor Exit(const Input& data) { return detail::OpCall("Exit", {{data, "T"}}).Result(); }

inline Tensor Exp(const Input& x) { return detail::OpCall("Exp", {{x, "T"}}).Result(); }

inline Tensor ExpandDims(const Input& input, const Input& dim) {
  return detail::OpCall("ExpandDims", {{input, "T"}, {dim, "Tdim"}}).Result();
}

inline Tensor Expint(const Input& x) { return detail::OpCall("Expint", {{x, "T"}}).Result(); }

inline Tensor Expm1(const Input& x) { return detail::OpCall("Expm1", {{x, "T"}}).Result(); }

struct ExtractGlimpseOptions {
  bool centered = true;
  bool normalized = true;
  bool uniform_noise = true;
  std::string noise = "uniform";
};
inline Tensor ExtractGlimpse(const Input& input, const Input& size, const Input& offsets,
                             const ExtractGlimpseOptions& options = {}) {
  return detail::OpCall("ExtractGlimpse",
                        {{input, TF_FLOAT}, {size, TF_INT32}, {offsets, TF_FLOAT}})
      .Set("centered", options.centered)
      .Set("normalized", options.normalized)
      .Set("uniform_noise", options.uniform_noise)
      .Set("noise", options.noise)
      .Result();
}

struct ExtractGlimpseV2Options {
  bool centered = true;
  bool normalized = true;
  bool uniform_noise = true;
  std::string noise = "uniform";
};
inline Tensor ExtractGlimpseV2(const Input& input, const Input& size, const Input& offsets,
                               const ExtractGlimpseV2Options& options = {}) {
  return detail::OpCall("ExtractGlimpseV2",
                        {{input, TF_FLOAT}, {size, TF_INT32}, {offsets, TF_FLOAT}})
      .Set("centered", options.centered)
      .Set("normalized", options.normalized)
      .Set("uniform_noise", options.uniform_noise)
      .Set("noise", options.noise)
      .Result();
}

inline Tensor ExtractImagePatches(const Input& images, const std::vector<int64_t>& ksizes,
                                  const std::vector<int64_t>& strides,
                                  const std::vector<int64_t>& rates, const std::string& padding) {
  return detail::OpCall("ExtractImagePatches", {{images, "T"}})
      .Set("ksizes", ksizes)
      .Set("strides", strides)
      .Set("rates", rates)
      .Set("padding", padding)
      .Result();
}

struct ExtractJpegShapeOptions {
  TF_DataType output_type = TF_INT32;
};
inline Tensor ExtractJpegShape(const Input& contents, const ExtractJpegShapeOptions& options = {}) {
  return detail::OpCall("ExtractJpegShape", {{contents, TF_STRING}})
      .Set("output_type", options.output_type)
      .Result();
}

inline Tensor ExtractVolumePatches(const Input& input, const std::vector<int64_t>& ksizes,
                                   const std::vector<int64_t>& strides,
                                   const std::string& padding) {
  return detail::OpCall("ExtractVolumePatches", {{input, "T"}})
      .Set("ksizes", ksizes)
      .Set("strides", strides)
      .Set("padding", padding)
      .Result();
}

inline Tensor FFT(const Input& input) {
  return detail::OpCall("FFT", {{input, "Tcomplex", TF_COMPLEX64}}).Result();
}

inline Tensor FFT2D(const Input& input) {
  return detail::OpCall("FFT2D", {{input, "Tcomplex", TF_COMPLEX64}}).Result();
}

inline Tensor FFT3D(const Input& input) {
  return detail::OpCall("FFT3D", {{input, "Tcomplex", TF_COMPLEX64}}).Result();
}

inline Tensor FakeParam(TF_DataType dtype, const PartialShape& shape) {
  return detail::OpCall("FakeParam", {}).Set("dtype", dtype).Set("shape", shape).Result();
}

struct FakeQuantWithMinMaxArgsOptions {
  float min = -6.0f;
  float max = 6.0f;
  int64_t num_bits = 8;
  bool narrow_range = false;
};
inline Tensor FakeQuantWithMinMaxArgs(const Input& inputs,
                                      const FakeQuantWithMinMaxArgsOptions& options = {}) {
  return detail::OpCall("FakeQuantWithMinMaxArgs", {{inputs, TF_FLOAT}})
      .Set("min", options.min)
      .Set("max", options.max)
      .Set("num_bits", options.num_bits)
      .Set("narrow_range", options.narrow_range)
      .Result();
}

struct FakeQuantWithMinMaxArgsGradientOptions {
  float min = -6.0f;
  float max = 6.0f;
  int64_t num_bits = 8;
  bool narrow_range = false;
};
inline Tensor FakeQuantWithMinMaxArgsGradient(
    const Input& gradients, const Input& inputs,
    const FakeQuantWithMinMaxArgsGradientOptions& options = {}) {
  return detail::OpCall("FakeQuantWithMinMaxArgsGradient",
                        {{gradients, TF_FLOAT}, {inputs, TF_FLOAT}})
      .Set("min", options.min)
      .Set("max", options.max)
      .Set("num_bits", options.num_bits)
      .Set("narrow_range", options.narrow_range)
      .Result();
}

struct FakeQuantWithMinMaxVarsOptions {
  int64_t num_bits = 8;
  bool narrow_range = false;
};
inline Tensor FakeQuantWithMinMaxVars(const Input& inputs, const Input& min, const Input& max,
                                      const FakeQuantWithMinMaxVarsOptions& options = {}) {
  return detail::OpCall("FakeQuantWithMinMaxVars",
                        {{inputs, TF_FLOAT}, {min, TF_FLOAT}, {max, TF_FLOAT}})
      .Set("num_bits", options.num_bits)
      .Set("narrow_range", options.narrow_range)
      .Result();
}

struct FakeQuantWithMinMaxVarsGradientOptions {
  int64_t num_bits = 8;
  bool narrow_range = false;
};
struct FakeQuantWithMinMaxVarsGradientOutputs {
  Tensor backprops_wrt_input;
  Tensor backprop_wrt_min;
  Tensor backprop_wrt_max;
};
inline FakeQuantWithMinMaxVarsGradientOutputs FakeQuantWithMinMaxVarsGradient(
    const Input& gradients, const Input& inputs, const Input& min, const Input& max,
    const FakeQuantWithMinMaxVarsGradientOptions& options = {}) {
  const auto results =
      detail::OpCall("FakeQuantWithMinMaxVarsGradient",
                     {{gradients, TF_FLOAT}, {inputs, TF_FLOAT}, {min, TF_FLOAT}, {max, TF_FLOAT}})
          .Set("num_bits", options.num_bits)
          .Set("narrow_range", options.narrow_range)
          .Run({"backprops_wrt_input", "backprop_wrt_min", "backprop_wrt_max"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct FakeQuantWithMinMaxVarsPerChannelOptions {
  int64_t num_bits = 8;
  bool narrow_range = false;
};
inline Tensor FakeQuantWithMinMaxVarsPerChannel(
    const Input& inputs, const Input& min, const Input& max,
    const FakeQuantWithMinMaxVarsPerChannelOptions& options = {}) {
  return detail::OpCall("FakeQuantWithMinMaxVarsPerChannel",
                        {{inputs, TF_FLOAT}, {min, TF_FLOAT}, {max, TF_FLOAT}})
      .Set("num_bits", options.num_bits)
      .Set("narrow_range", options.narrow_range)
      .Result();
}

struct FakeQuantWithMinMaxVarsPerChannelGradientOptions {
  int64_t num_bits = 8;
  bool narrow_range = false;
};
struct FakeQuantWithMinMaxVarsPerChannelGradientOutputs {
  Tensor backprops_wrt_input;
  Tensor backprop_wrt_min;
  Tensor backprop_wrt_max;
};
inline FakeQuantWithMinMaxVarsPerChannelGradientOutputs FakeQuantWithMinMaxVarsPerChannelGradient(
    const Input& gradients, const Input& inputs, const Input& min, const Input& max,
    const FakeQuantWithMinMaxVarsPerChannelGradientOptions& options = {}) {
  const auto results =
      detail::OpCall("FakeQuantWithMinMaxVarsPerChannelGradient",
                     {{gradients, TF_FLOAT}, {inputs, TF_FLOAT}, {min, TF_FLOAT}, {max, TF_FLOAT}})
          .Set("num_bits", options.num_bits)
          .Set("narrow_range", options.narrow_range)
          .Run({"backprops_wrt_input", "backprop_wrt_min", "backprop_wrt_max"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor Fill(const Input& dims, const Input& value) {
  return detail::OpCall("Fill", {{dims, "index_type"}, {value, "T"}}).Result();
}

struct FilterDatasetOptions {
  std::string metadata = "";
};
inline Tensor FilterDataset(const Input& input_dataset, const InputList& other_arguments,
                            const Function& predicate, const std::vector<TF_DataType>& output_types,
                            const std::vector<PartialShape>& output_shapes,
                            const FilterDatasetOptions& options = {}) {
  return detail::OpCall("FilterDataset", {{input_dataset, TF_VARIANT}, {other_arguments}})
      .Set("predicate", predicate)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct FinalizeDatasetOptions {
  bool has_captured_ref = false;
};
inline Tensor FinalizeDataset(const Input& input_dataset,
                              const std::vector<TF_DataType>& output_types,
                              const std::vector<PartialShape>& output_shapes,
                              const FinalizeDatasetOptions& options = {}) {
  return detail::OpCall("FinalizeDataset", {{input_dataset, TF_VARIANT}})
      .Set("has_captured_ref", options.has_captured_ref)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

inline Tensor Fingerprint(const Input& data, const Input& method) {
  return detail::OpCall("Fingerprint", {{data, "T"}, {method, TF_STRING}}).Result();
}

struct FixedLengthRecordDatasetOptions {
  std::string metadata = "";
};
inline Tensor FixedLengthRecordDataset(const Input& filenames, const Input& header_bytes,
                                       const Input& record_bytes, const Input& footer_bytes,
                                       const Input& buffer_size,
                                       const FixedLengthRecordDatasetOptions& options = {}) {
  return detail::OpCall("FixedLengthRecordDataset", {{filenames, TF_STRING},
                                                     {header_bytes, TF_INT64},
                                                     {record_bytes, TF_INT64},
                                                     {footer_bytes, TF_INT64},
                                                     {buffer_size, TF_INT64}})
      .Set("metadata", options.metadata)
      .Result();
}

struct FixedLengthRecordDatasetV2Options {
  std::string metadata = "";
};
inline Tensor FixedLengthRecordDatasetV2(const Input& filenames, const Input& header_bytes,
                                         const Input& record_bytes, const Input& footer_bytes,
                                         const Input& buffer_size, const Input& compression_type,
                                         const FixedLengthRecordDatasetV2Options& options = {}) {
  return detail::OpCall("FixedLengthRecordDatasetV2", {{filenames, TF_STRING},
                                                       {header_bytes, TF_INT64},
                                                       {record_bytes, TF_INT64},
                                                       {footer_bytes, TF_INT64},
                                                       {buffer_size, TF_INT64},
                                                       {compression_type, TF_STRING}})
      .Set("metadata", options.metadata)
      .Result();
}

struct FixedUnigramCandidateSamplerOptions {
  std::string vocab_file = "";
  float distortion = 1.0f;
  int64_t num_reserved_ids = 0;
  int64_t num_shards = 1;
  int64_t shard = 0;
  std::vector<float> unigrams = {};
  int64_t seed = 0;
  int64_t seed2 = 0;
};
struct FixedUnigramCandidateSamplerOutputs {
  Tensor sampled_candidates;
  Tensor true_expected_count;
  Tensor sampled_expected_count;
};
inline FixedUnigramCandidateSamplerOutputs FixedUnigramCandidateSampler(
    const Input& true_classes, int64_t num_true, int64_t num_sampled, bool unique,
    int64_t range_max, const FixedUnigramCandidateSamplerOptions& options = {}) {
  const auto results =
      detail::OpCall("FixedUnigramCandidateSampler", {{true_classes, TF_INT64}})
          .Set("num_true", num_true)
          .Set("num_sampled", num_sampled)
          .Set("unique", unique)
          .Set("range_max", range_max)
          .Set("vocab_file", options.vocab_file)
          .Set("distortion", options.distortion)
          .Set("num_reserved_ids", options.num_reserved_ids)
          .Set("num_shards", options.num_shards)
          .Set("shard", options.shard)
          .Set("unigrams", options.unigrams)
          .Set("seed", options.seed)
          .Set("seed2", options.seed2)
          .Run({"sampled_candidates", "true_expected_count", "sampled_expected_count"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct FlatMapDatasetOptions {
  std::string metadata = "";
};
inline Tensor FlatMapDataset(const Input& input_dataset, const InputList& other_arguments,
                             const Function& f, const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes,
                             const FlatMapDatasetOptions& options = {}) {
  return detail::OpCall("FlatMapDataset", {{input_dataset, TF_VARIANT}, {other_arguments}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Floor(const Input& x) { return detail::OpCall("Floor", {{x, "T"}}).Result(); }

inline Tensor FloorDiv(const Input& x, const Input& y) {
  return detail::OpCall("FloorDiv", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor FloorMod(const Input& x, const Input& y) {
  return detail::OpCall("FloorMod", {{x, "T"}, {y, "T"}}).Result();
}

inline void FlushSummaryWriter(const Input& writer) {
  detail::OpCall("FlushSummaryWriter", {{writer, TF_RESOURCE}}).Run({});
}

inline Tensors For(const Input& start, const Input& limit, const Input& delta,
                   const InputList& input, const Function& body) {
  return detail::OpCall("For", {{start, TF_INT32}, {limit, TF_INT32}, {delta, TF_INT32}, {input}})
      .Set("body", body)
      .Run({"output"})[0];
}

inline Tensor FresnelCos(const Input& x) {
  return detail::OpCall("FresnelCos", {{x, "T"}}).Result();
}

inline Tensor FresnelSin(const Input& x) {
  return detail::OpCall("FresnelSin", {{x, "T"}}).Result();
}

struct FusedBatchNormOptions {
  float epsilon = 0.0001f;
  float exponential_avg_factor = 1.0f;
  std::string data_format = "NHWC";
  bool is_training = true;
};
struct FusedBatchNormOutputs {
  Tensor y;
  Tensor batch_mean;
  Tensor batch_variance;
  Tensor reserve_space_1;
  Tensor reserve_space_2;
};
inline FusedBatchNormOutputs FusedBatchNorm(const Input& x, const Input& scale, const Input& offset,
                                            const Input& mean, const Input& variance,
                                            const FusedBatchNormOptions& options = {}) {
  const auto results =
      detail::OpCall("FusedBatchNorm",
                     {{x, "T"}, {scale, "T"}, {offset, "T"}, {mean, "T"}, {variance, "T"}})
          .Set("epsilon", options.epsilon)
          .Set("exponential_avg_factor", options.exponential_avg_factor)
          .Set("data_format", options.data_format)
          .Set("is_training", options.is_training)
          .Run({"y", "batch_mean", "batch_variance", "reserve_space_1", "reserve_space_2"});
  return {results[0][0], results[1][0], results[2][0], results[3][0], results[4][0]};
}

struct FusedBatchNormGradOptions {
  float epsilon = 0.0001f;
  std::string data_format = "NHWC";
  bool is_training = true;
};
struct FusedBatchNormGradOutputs {
  Tensor x_backprop;
  Tensor scale_backprop;
  Tensor offset_backprop;
  Tensor reserve_space_3;
  Tensor reserve_space_4;
};
inline FusedBatchNormGradOutputs FusedBatchNormGrad(const Input& y_backprop, const Input& x,
                                                    const Input& scale,
                                                    const Input& reserve_space_1,
                                                    const Input& reserve_space_2,
                                                    const FusedBatchNormGradOptions& options = {}) {
  const auto results = detail::OpCall("FusedBatchNormGrad", {{y_backprop, "T"},
                                                             {x, "T"},
                                                             {scale, "T"},
                                                             {reserve_space_1, "T"},
                                                             {reserve_space_2, "T"}})
                           .Set("epsilon", options.epsilon)
                           .Set("data_format", options.data_format)
                           .Set("is_training", options.is_training)
                           .Run({"x_backprop", "scale_backprop", "offset_backprop",
                                 "reserve_space_3", "reserve_space_4"});
  return {results[0][0], results[1][0], results[2][0], results[3][0], results[4][0]};
}

struct FusedBatchNormGradV2Options {
  float epsilon = 0.0001f;
  std::string data_format = "NHWC";
  bool is_training = true;
};
struct FusedBatchNormGradV2Outputs {
  Tensor x_backprop;
  Tensor scale_backprop;
  Tensor offset_backprop;
  Tensor reserve_space_3;
  Tensor reserve_space_4;
};
inline FusedBatchNormGradV2Outputs FusedBatchNormGradV2(
    const Input& y_backprop, const Input& x, const Input& scale, const Input& reserve_space_1,
    const Input& reserve_space_2, const FusedBatchNormGradV2Options& options = {}) {
  const auto results = detail::OpCall("FusedBatchNormGradV2", {{y_backprop, "T"},
                                                               {x, "T"},
                                                               {scale, TF_FLOAT},
                                                               {reserve_space_1, "U"},
                                                               {reserve_space_2, "U"}})
                           .Set("epsilon", options.epsilon)
                           .Set("data_format", options.data_format)
                           .Set("is_training", options.is_training)
                           .Run({"x_backprop", "scale_backprop", "offset_backprop",
                                 "reserve_space_3", "reserve_space_4"});
  return {results[0][0], results[1][0], results[2][0], results[3][0], results[4][0]};
}

struct FusedBatchNormGradV3Options {
  float epsilon = 0.0001f;
  std::string data_format = "NHWC";
  bool is_training = true;
};
struct FusedBatchNormGradV3Outputs {
  Tensor x_backprop;
  Tensor scale_backprop;
  Tensor offset_backprop;
  Tensor reserve_space_4;
  Tensor reserve_space_5;
};
inline FusedBatchNormGradV3Outputs FusedBatchNormGradV3(
    const Input& y_backprop, const Input& x, const Input& scale, const Input& reserve_space_1,
    const Input& reserve_space_2, const Input& reserve_space_3,
    const FusedBatchNormGradV3Options& options = {}) {
  const auto results = detail::OpCall("FusedBatchNormGradV3", {{y_backprop, "T"},
                                                               {x, "T"},
                                                               {scale, TF_FLOAT},
                                                               {reserve_space_1, "U"},
                                                               {reserve_space_2, "U"},
                                                               {reserve_space_3, "U"}})
                           .Set("epsilon", options.epsilon)
                           .Set("data_format", options.data_format)
                           .Set("is_training", options.is_training)
                           .Run({"x_backprop", "scale_backprop", "offset_backprop",
                                 "reserve_space_4", "reserve_space_5"});
  return {results[0][0], results[1][0], results[2][0], results[3][0], results[4][0]};
}

struct FusedBatchNormV2Options {
  float epsilon = 0.0001f;
  float exponential_avg_factor = 1.0f;
  std::string data_format = "NHWC";
  bool is_training = true;
};
struct FusedBatchNormV2Outputs {
  Tensor y;
  Tensor batch_mean;
  Tensor batch_variance;
  Tensor reserve_space_1;
  Tensor reserve_space_2;
};
inline FusedBatchNormV2Outputs FusedBatchNormV2(const Input& x, const Input& scale,
                                                const Input& offset, const Input& mean,
                                                const Input& variance,
                                                const FusedBatchNormV2Options& options = {}) {
  const auto results =
      detail::OpCall("FusedBatchNormV2",
                     {{x, "T"}, {scale, "U"}, {offset, "U"}, {mean, "U"}, {variance, "U"}})
          .Set("epsilon", options.epsilon)
          .Set("exponential_avg_factor", options.exponential_avg_factor)
          .Set("data_format", options.data_format)
          .Set("is_training", options.is_training)
          .Run({"y", "batch_mean", "batch_variance", "reserve_space_1", "reserve_space_2"});
  return {results[0][0], results[1][0], results[2][0], results[3][0], results[4][0]};
}

struct FusedBatchNormV3Options {
  float epsilon = 0.0001f;
  float exponential_avg_factor = 1.0f;
  std::string data_format = "NHWC";
  bool is_training = true;
};
struct FusedBatchNormV3Outputs {
  Tensor y;
  Tensor batch_mean;
  Tensor batch_variance;
  Tensor reserve_space_1;
  Tensor reserve_space_2;
  Tensor reserve_space_3;
};
inline FusedBatchNormV3Outputs FusedBatchNormV3(const Input& x, const Input& scale,
                                                const Input& offset, const Input& mean,
                                                const Input& variance,
                                                const FusedBatchNormV3Options& options = {}) {
  const auto results =
      detail::OpCall("FusedBatchNormV3",
                     {{x, "T"}, {scale, "U"}, {offset, "U"}, {mean, "U"}, {variance, "U"}})
          .Set("epsilon", options.epsilon)
          .Set("exponential_avg_factor", options.exponential_avg_factor)
          .Set("data_format", options.data_format)
          .Set("is_training", options.is_training)
          .Run({"y", "batch_mean", "batch_variance", "reserve_space_1", "reserve_space_2",
                "reserve_space_3"});
  return {results[0][0], results[1][0], results[2][0], results[3][0], results[4][0], results[5][0]};
}

inline Tensor FusedPadConv2D(const Input& input, const Input& paddings, const Input& filter,
                             const std::string& mode, const std::vector<int64_t>& strides,
                             const std::string& padding) {
  return detail::OpCall("FusedPadConv2D", {{input, "T"}, {paddings, TF_INT32}, {filter, "T"}})
      .Set("mode", mode)
      .Set("strides", strides)
      .Set("padding", padding)
      .Result();
}

struct FusedResizeAndPadConv2DOptions {
  bool resize_align_corners = false;
};
inline Tensor FusedResizeAndPadConv2D(const Input& input, const Input& size, const Input& paddings,
                                      const Input& filter, const std::string& mode,
                                      const std::vector<int64_t>& strides,
                                      const std::string& padding,
                                      const FusedResizeAndPadConv2DOptions& options = {}) {
  return detail::OpCall("FusedResizeAndPadConv2D",
                        {{input, "T"}, {size, TF_INT32}, {paddings, TF_INT32}, {filter, "T"}})
      .Set("resize_align_corners", options.resize_align_corners)
      .Set("mode", mode)
      .Set("strides", strides)
      .Set("padding", padding)
      .Result();
}

struct GRUBlockCellOutputs {
  Tensor r;
  Tensor u;
  Tensor c;
  Tensor h;
};
inline GRUBlockCellOutputs GRUBlockCell(const Input& x, const Input& h_prev, const Input& w_ru,
                                        const Input& w_c, const Input& b_ru, const Input& b_c) {
  const auto results =
      detail::OpCall("GRUBlockCell",
                     {{x, "T"}, {h_prev, "T"}, {w_ru, "T"}, {w_c, "T"}, {b_ru, "T"}, {b_c, "T"}})
          .Run({"r", "u", "c", "h"});
  return {results[0][0], results[1][0], results[2][0], results[3][0]};
}

struct GRUBlockCellGradOutputs {
  Tensor d_x;
  Tensor d_h_prev;
  Tensor d_c_bar;
  Tensor d_r_bar_u_bar;
};
inline GRUBlockCellGradOutputs GRUBlockCellGrad(const Input& x, const Input& h_prev,
                                                const Input& w_ru, const Input& w_c,
                                                const Input& b_ru, const Input& b_c, const Input& r,
                                                const Input& u, const Input& c, const Input& d_h) {
  const auto results = detail::OpCall("GRUBlockCellGrad", {{x, "T"},
                                                           {h_prev, "T"},
                                                           {w_ru, "T"},
                                                           {w_c, "T"},
                                                           {b_ru, "T"},
                                                           {b_c, "T"},
                                                           {r, "T"},
                                                           {u, "T"},
                                                           {c, "T"},
                                                           {d_h, "T"}})
                           .Run({"d_x", "d_h_prev", "d_c_bar", "d_r_bar_u_bar"});
  return {results[0][0], results[1][0], results[2][0], results[3][0]};
}

struct GatherOptions {
  bool validate_indices = true;
};
inline Tensor Gather(const Input& params, const Input& indices, const GatherOptions& options = {}) {
  return detail::OpCall("Gather", {{params, "Tparams"}, {indices, "Tindices"}})
      .Set("validate_indices", options.validate_indices)
      .Result();
}

struct GatherNdOptions {
  std::string bad_indices_policy = "";
};
inline Tensor GatherNd(const Input& params, const Input& indices,
                       const GatherNdOptions& options = {}) {
  return detail::OpCall("GatherNd", {{params, "Tparams"}, {indices, "Tindices"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct GatherV2Options {
  int64_t batch_dims = 0;
};
inline Tensor GatherV2(const Input& params, const Input& indices, const Input& axis,
                       const GatherV2Options& options = {}) {
  return detail::OpCall("GatherV2", {{params, "Tparams"}, {indices, "Tindices"}, {axis, "Taxis"}})
      .Set("batch_dims", options.batch_dims)
      .Result();
}

inline Tensor Greater(const Input& x, const Input& y) {
  return detail::OpCall("Greater", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor GreaterEqual(const Input& x, const Input& y) {
  return detail::OpCall("GreaterEqual", {{x, "T"}, {y, "T"}}).Result();
}

struct GroupByWindowDatasetOptions {
  std::string metadata = "";
};
inline Tensor GroupByWindowDataset(
    const Input& input_dataset, const InputList& key_func_other_arguments,
    const InputList& reduce_func_other_arguments, const InputList& window_size_func_other_arguments,
    const Function& key_func, const Function& reduce_func, const Function& window_size_func,
    const std::vector<TF_DataType>& output_types, const std::vector<PartialShape>& output_shapes,
    const GroupByWindowDatasetOptions& options = {}) {
  return detail::OpCall("GroupByWindowDataset", {{input_dataset, TF_VARIANT},
                                                 {key_func_other_arguments},
                                                 {reduce_func_other_arguments},
                                                 {window_size_func_other_arguments}})
      .Set("key_func", key_func)
      .Set("reduce_func", reduce_func)
      .Set("window_size_func", window_size_func)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor GuaranteeConst(const Input& input) {
  return detail::OpCall("GuaranteeConst", {{input, "T"}}).Result();
}

inline Tensor HSVToRGB(const Input& images) {
  return detail::OpCall("HSVToRGB", {{images, "T", TF_FLOAT}}).Result();
}

struct HashTableOptions {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
};
inline Tensor HashTable(TF_DataType key_dtype, TF_DataType value_dtype,
                        const HashTableOptions& options = {}) {
  return detail::OpCall("HashTable", {})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Result();
}

struct HashTableV2Options {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
};
inline Tensor HashTableV2(TF_DataType key_dtype, TF_DataType value_dtype,
                          const HashTableV2Options& options = {}) {
  return detail::OpCall("HashTableV2", {})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Result();
}

struct HistogramFixedWidthOptions {
  TF_DataType dtype = TF_INT32;
};
inline Tensor HistogramFixedWidth(const Input& values, const Input& value_range, const Input& nbins,
                                  const HistogramFixedWidthOptions& options = {}) {
  return detail::OpCall("HistogramFixedWidth",
                        {{values, "T"}, {value_range, "T"}, {nbins, TF_INT32}})
      .Set("dtype", options.dtype)
      .Result();
}

inline Tensor HistogramSummary(const Input& tag, const Input& values) {
  return detail::OpCall("HistogramSummary", {{tag, TF_STRING}, {values, "T", TF_FLOAT}}).Result();
}

inline Tensor HostConst(const Tensor& value, TF_DataType dtype) {
  return detail::OpCall("HostConst", {}).Set("value", value).Set("dtype", dtype).Result();
}

inline Tensor IFFT(const Input& input) {
  return detail::OpCall("IFFT", {{input, "Tcomplex", TF_COMPLEX64}}).Result();
}

inline Tensor IFFT2D(const Input& input) {
  return detail::OpCall("IFFT2D", {{input, "Tcomplex", TF_COMPLEX64}}).Result();
}

inline Tensor IFFT3D(const Input& input) {
  return detail::OpCall("IFFT3D", {{input, "Tcomplex", TF_COMPLEX64}}).Result();
}

struct IRFFTOptions {
  TF_DataType Treal = TF_FLOAT;
};
inline Tensor IRFFT(const Input& input, const Input& fft_length, const IRFFTOptions& options = {}) {
  return detail::OpCall("IRFFT", {{input, "Tcomplex", TF_COMPLEX64}, {fft_length, TF_INT32}})
      .Set("Treal", options.Treal)
      .Result();
}

struct IRFFT2DOptions {
  TF_DataType Treal = TF_FLOAT;
};
inline Tensor IRFFT2D(const Input& input, const Input& fft_length,
                      const IRFFT2DOptions& options = {}) {
  return detail::OpCall("IRFFT2D", {{input, "Tcomplex", TF_COMPLEX64}, {fft_length, TF_INT32}})
      .Set("Treal", options.Treal)
      .Result();
}

struct IRFFT3DOptions {
  TF_DataType Treal = TF_FLOAT;
};
inline Tensor IRFFT3D(const Input& input, const Input& fft_length,
                      const IRFFT3DOptions& options = {}) {
  return detail::OpCall("IRFFT3D", {{input, "Tcomplex", TF_COMPLEX64}, {fft_length, TF_INT32}})
      .Set("Treal", options.Treal)
      .Result();
}

inline Tensor Identity(const Input& input) {
  return detail::OpCall("Identity", {{input, "T"}}).Result();
}

inline Tensors IdentityN(const InputList& input) {
  return detail::OpCall("IdentityN", {{input}}).Run({"output"})[0];
}

struct IfOptions {
  std::vector<PartialShape> output_shapes = {};
};
inline Tensors If(const Input& cond, const InputList& input, const std::vector<TF_DataType>& Tout,
                  const Function& then_branch, const Function& else_branch,
                  const IfOptions& options = {}) {
  return detail::OpCall("If", {{cond, "Tcond"}, {input}})
      .Set("Tout", Tout)
      .Set("then_branch", then_branch)
      .Set("else_branch", else_branch)
      .Set("output_shapes", options.output_shapes)
      .Run({"output"})[0];
}

inline Tensor Igamma(const Input& a, const Input& x) {
  return detail::OpCall("Igamma", {{a, "T"}, {x, "T"}}).Result();
}

inline Tensor IgammaGradA(const Input& a, const Input& x) {
  return detail::OpCall("IgammaGradA", {{a, "T"}, {x, "T"}}).Result();
}

inline Tensor Igammac(const Input& a, const Input& x) {
  return detail::OpCall("Igammac", {{a, "T"}, {x, "T"}}).Result();
}

struct IgnoreErrorsDatasetOptions {
  bool log_warning = false;
};
inline Tensor IgnoreErrorsDataset(const Input& input_dataset,
                                  const std::vector<TF_DataType>& output_types,
                                  const std::vector<PartialShape>& output_shapes,
                                  const IgnoreErrorsDatasetOptions& options = {}) {
  return detail::OpCall("IgnoreErrorsDataset", {{input_dataset, TF_VARIANT}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("log_warning", options.log_warning)
      .Result();
}

struct ImagOptions {
  TF_DataType Tout = TF_FLOAT;
};
inline Tensor Imag(const Input& input, const ImagOptions& options = {}) {
  return detail::OpCall("Imag", {{input, "T", TF_COMPLEX64}}).Set("Tout", options.Tout).Result();
}

struct ImageProjectiveTransformV2Options {
  std::string fill_mode = "CONSTANT";
};
inline Tensor ImageProjectiveTransformV2(const Input& images, const Input& transforms,
                                         const Input& output_shape,
                                         const std::string& interpolation,
                                         const ImageProjectiveTransformV2Options& options = {}) {
  return detail::OpCall("ImageProjectiveTransformV2",
                        {{images, "dtype"}, {transforms, TF_FLOAT}, {output_shape, TF_INT32}})
      .Set("interpolation", interpolation)
      .Set("fill_mode", options.fill_mode)
      .Result();
}

struct ImageProjectiveTransformV3Options {
  std::string fill_mode = "CONSTANT";
};
inline Tensor ImageProjectiveTransformV3(const Input& images, const Input& transforms,
                                         const Input& output_shape, const Input& fill_value,
                                         const std::string& interpolation,
                                         const ImageProjectiveTransformV3Options& options = {}) {
  return detail::OpCall("ImageProjectiveTransformV3", {{images, "dtype"},
                                                       {transforms, TF_FLOAT},
                                                       {output_shape, TF_INT32},
                                                       {fill_value, TF_FLOAT}})
      .Set("interpolation", interpolation)
      .Set("fill_mode", options.fill_mode)
      .Result();
}

struct ImageSummaryOptions {
  int64_t max_images = 3;
  Tensor bad_color = {};
};
inline Tensor ImageSummary(const Input& tag, const Input& tensor,
                           const ImageSummaryOptions& options = {}) {
  return detail::OpCall("ImageSummary", {{tag, TF_STRING}, {tensor, "T", TF_FLOAT}})
      .Set("max_images", options.max_images)
      .Set("bad_color", options.bad_color)
      .Result();
}

inline void ImportEvent(const Input& writer, const Input& event) {
  detail::OpCall("ImportEvent", {{writer, TF_RESOURCE}, {event, TF_STRING}}).Run({});
}

inline Tensor InTopK(const Input& predictions, const Input& targets, int64_t k) {
  return detail::OpCall("InTopK", {{predictions, TF_FLOAT}, {targets, "T"}}).Set("k", k).Result();
}

inline Tensor InTopKV2(const Input& predictions, const Input& targets, const Input& k) {
  return detail::OpCall("InTopKV2", {{predictions, TF_FLOAT}, {targets, "T"}, {k, "T"}}).Result();
}

inline void InitializeTable(const Input& table_handle, const Input& keys, const Input& values) {
  detail::OpCall("InitializeTable", {{table_handle, TF_STRING}, {keys, "Tkey"}, {values, "Tval"}})
      .Run({});
}

struct InitializeTableFromTextFileOptions {
  int64_t vocab_size = -1;
  std::string delimiter = "\t";
  int64_t offset = 0;
};
inline void InitializeTableFromTextFile(const Input& table_handle, const Input& filename,
                                        int64_t key_index, int64_t value_index,
                                        const InitializeTableFromTextFileOptions& options = {}) {
  detail::OpCall("InitializeTableFromTextFile", {{table_handle, TF_STRING}, {filename, TF_STRING}})
      .Set("key_index", key_index)
      .Set("value_index", value_index)
      .Set("vocab_size", options.vocab_size)
      .Set("delimiter", options.delimiter)
      .Set("offset", options.offset)
      .Run({});
}

struct InitializeTableFromTextFileV2Options {
  int64_t vocab_size = -1;
  std::string delimiter = "\t";
  int64_t offset = 0;
};
inline void InitializeTableFromTextFileV2(
    const Input& table_handle, const Input& filename, int64_t key_index, int64_t value_index,
    const InitializeTableFromTextFileV2Options& options = {}) {
  detail::OpCall("InitializeTableFromTextFileV2",
                 {{table_handle, TF_RESOURCE}, {filename, TF_STRING}})
      .Set("key_index", key_index)
      .Set("value_index", value_index)
      .Set("vocab_size", options.vocab_size)
      .Set("delimiter", options.delimiter)
      .Set("offset", options.offset)
      .Run({});
}

inline void InitializeTableV2(const Input& table_handle, const Input& keys, const Input& values) {
  detail::OpCall("InitializeTableV2",
                 {{table_handle, TF_RESOURCE}, {keys, "Tkey"}, {values, "Tval"}})
      .Run({});
}

inline Tensor InplaceAdd(const Input& x, const Input& i, const Input& v) {
  return detail::OpCall("InplaceAdd", {{x, "T"}, {i, TF_INT32}, {v, "T"}}).Result();
}

inline Tensor InplaceSub(const Input& x, const Input& i, const Input& v) {
  return detail::OpCall("InplaceSub", {{x, "T"}, {i, TF_INT32}, {v, "T"}}).Result();
}

inline Tensor InplaceUpdate(const Input& x, const Input& i, const Input& v) {
  return detail::OpCall("InplaceUpdate", {{x, "T"}, {i, TF_INT32}, {v, "T"}}).Result();
}

struct InterleaveDatasetOptions {
  std::string metadata = "";
};
inline Tensor InterleaveDataset(const Input& input_dataset, const InputList& other_arguments,
                                const Input& cycle_length, const Input& block_length,
                                const Function& f, const std::vector<TF_DataType>& output_types,
                                const std::vector<PartialShape>& output_shapes,
                                const InterleaveDatasetOptions& options = {}) {
  return detail::OpCall("InterleaveDataset", {{input_dataset, TF_VARIANT},
                                              {other_arguments},
                                              {cycle_length, TF_INT64},
                                              {block_length, TF_INT64}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Inv(const Input& x) { return detail::OpCall("Inv", {{x, "T"}}).Result(); }

inline Tensor InvGrad(const Input& y, const Input& dy) {
  return detail::OpCall("InvGrad", {{y, "T"}, {dy, "T"}}).Result();
}

inline Tensor Invert(const Input& x) { return detail::OpCall("Invert", {{x, "T"}}).Result(); }

inline Tensor InvertPermutation(const Input& x) {
  return detail::OpCall("InvertPermutation", {{x, "T"}}).Result();
}

inline Tensor IsFinite(const Input& x) { return detail::OpCall("IsFinite", {{x, "T"}}).Result(); }

inline Tensor IsInf(const Input& x) { return detail::OpCall("IsInf", {{x, "T"}}).Result(); }

inline Tensor IsNan(const Input& x) { return detail::OpCall("IsNan", {{x, "T"}}).Result(); }

inline Tensor IsVariableInitialized(const Input& ref) {
  return detail::OpCall("IsVariableInitialized", {{ref, "dtype"}}).Result();
}

inline Tensor Iterator(const std::string& shared_name, const std::string& container,
                       const std::vector<TF_DataType>& output_types,
                       const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("Iterator", {})
      .Set("shared_name", shared_name)
      .Set("container", container)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

struct IteratorFromStringHandleOptions {
  std::vector<TF_DataType> output_types = {};
  std::vector<PartialShape> output_shapes = {};
};
inline Tensor IteratorFromStringHandle(const Input& string_handle,
                                       const IteratorFromStringHandleOptions& options = {}) {
  return detail::OpCall("IteratorFromStringHandle", {{string_handle, TF_STRING}})
      .Set("output_types", options.output_types)
      .Set("output_shapes", options.output_shapes)
      .Result();
}

struct IteratorFromStringHandleV2Options {
  std::vector<TF_DataType> output_types = {};
  std::vector<PartialShape> output_shapes = {};
};
inline Tensor IteratorFromStringHandleV2(const Input& string_handle,
                                         const IteratorFromStringHandleV2Options& options = {}) {
  return detail::OpCall("IteratorFromStringHandleV2", {{string_handle, TF_STRING}})
      .Set("output_types", options.output_types)
      .Set("output_shapes", options.output_shapes)
      .Result();
}

inline Tensors IteratorGetNext(const Input& iterator, const std::vector<TF_DataType>& output_types,
                               const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("IteratorGetNext", {{iterator, TF_RESOURCE}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Run({"components"})[0];
}

inline Tensor IteratorGetNextAsOptional(const Input& iterator,
                                        const std::vector<TF_DataType>& output_types,
                                        const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("IteratorGetNextAsOptional", {{iterator, TF_RESOURCE}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

inline Tensors IteratorGetNextSync(const Input& iterator,
                                   const std::vector<TF_DataType>& output_types,
                                   const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("IteratorGetNextSync", {{iterator, TF_RESOURCE}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Run({"components"})[0];
}

inline Tensor IteratorToStringHandle(const Input& resource_handle) {
  return detail::OpCall("IteratorToStringHandle", {{resource_handle, TF_RESOURCE}}).Result();
}

inline Tensor IteratorV2(const std::string& shared_name, const std::string& container,
                         const std::vector<TF_DataType>& output_types,
                         const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("IteratorV2", {})
      .Set("shared_name", shared_name)
      .Set("container", container)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

inline Tensor L2Loss(const Input& t) { return detail::OpCall("L2Loss", {{t, "T"}}).Result(); }

struct LRNOptions {
  int64_t depth_radius = 5;
  float bias = 1.0f;
  float alpha = 1.0f;
  float beta = 0.5f;
};
inline Tensor LRN(const Input& input, const LRNOptions& options = {}) {
  return detail::OpCall("LRN", {{input, "T", TF_FLOAT}})
      .Set("depth_radius", options.depth_radius)
      .Set("bias", options.bias)
      .Set("alpha", options.alpha)
      .Set("beta", options.beta)
      .Result();
}

struct LRNGradOptions {
  int64_t depth_radius = 5;
  float bias = 1.0f;
  float alpha = 1.0f;
  float beta = 0.5f;
};
inline Tensor LRNGrad(const Input& input_grads, const Input& input_image, const Input& output_image,
                      const LRNGradOptions& options = {}) {
  return detail::OpCall("LRNGrad", {{input_grads, "T", TF_FLOAT},
                                    {input_image, "T", TF_FLOAT},
                                    {output_image, "T", TF_FLOAT}})
      .Set("depth_radius", options.depth_radius)
      .Set("bias", options.bias)
      .Set("alpha", options.alpha)
      .Set("beta", options.beta)
      .Result();
}

struct LSTMBlockCellOptions {
  float forget_bias = 1.0f;
  float cell_clip = 3.0f;
  bool use_peephole = false;
};
struct LSTMBlockCellOutputs {
  Tensor i;
  Tensor cs;
  Tensor f;
  Tensor o;
  Tensor ci;
  Tensor co;
  Tensor h;
};
inline LSTMBlockCellOutputs LSTMBlockCell(const Input& x, const Input& cs_prev, const Input& h_prev,
                                          const Input& w, const Input& wci, const Input& wcf,
                                          const Input& wco, const Input& b,
                                          const LSTMBlockCellOptions& options = {}) {
  const auto results = detail::OpCall("LSTMBlockCell", {{x, "T"},
                                                        {cs_prev, "T"},
                                                        {h_prev, "T"},
                                                        {w, "T"},
                                                        {wci, "T"},
                                                        {wcf, "T"},
                                                        {wco, "T"},
                                                        {b, "T"}})
                           .Set("forget_bias", options.forget_bias)
                           .Set("cell_clip", options.cell_clip)
                           .Set("use_peephole", options.use_peephole)
                           .Run({"i", "cs", "f", "o", "ci", "co", "h"});
  return {results[0][0], results[1][0], results[2][0], results[3][0],
          results[4][0], results[5][0], results[6][0]};
}

struct LSTMBlockCellGradOutputs {
  Tensor cs_prev_grad;
  Tensor dicfo;
  Tensor wci_grad;
  Tensor wcf_grad;
  Tensor wco_grad;
};
inline LSTMBlockCellGradOutputs LSTMBlockCellGrad(
    const Input& x, const Input& cs_prev, const Input& h_prev, const Input& w, const Input& wci,
    const Input& wcf, const Input& wco, const Input& b, const Input& i, const Input& cs,
    const Input& f, const Input& o, const Input& ci, const Input& co, const Input& cs_grad,
    const Input& h_grad, bool use_peephole) {
  const auto results = detail::OpCall("LSTMBlockCellGrad", {{x, "T"},
                                                            {cs_prev, "T"},
                                                            {h_prev, "T"},
                                                            {w, "T"},
                                                            {wci, "T"},
                                                            {wcf, "T"},
                                                            {wco, "T"},
                                                            {b, "T"},
                                                            {i, "T"},
                                                            {cs, "T"},
                                                            {f, "T"},
                                                            {o, "T"},
                                                            {ci, "T"},
                                                            {co, "T"},
                                                            {cs_grad, "T"},
                                                            {h_grad, "T"}})
                           .Set("use_peephole", use_peephole)
                           .Run({"cs_prev_grad", "dicfo", "wci_grad", "wcf_grad", "wco_grad"});
  return {results[0][0], results[1][0], results[2][0], results[3][0], results[4][0]};
}

struct LeakyReluOptions {
  float alpha = 0.2f;
};
inline Tensor LeakyRelu(const Input& features, const LeakyReluOptions& options = {}) {
  return detail::OpCall("LeakyRelu", {{features, "T", TF_FLOAT}})
      .Set("alpha", options.alpha)
      .Result();
}

struct LeakyReluGradOptions {
  float alpha = 0.2f;
};
inline Tensor LeakyReluGrad(const Input& gradients, const Input& features,
                            const LeakyReluGradOptions& options = {}) {
  return detail::OpCall("LeakyReluGrad", {{gradients, "T", TF_FLOAT}, {features, "T", TF_FLOAT}})
      .Set("alpha", options.alpha)
      .Result();
}

inline Tensor LeftShift(const Input& x, const Input& y) {
  return detail::OpCall("LeftShift", {{x, "T"}, {y, "T"}}).Result();
}

struct LegacyParallelInterleaveDatasetV2Options {
  std::string deterministic = "default";
  std::string metadata = "";
};
inline Tensor LegacyParallelInterleaveDatasetV2(
    const Input& input_dataset, const InputList& other_arguments, const Input& cycle_length,
    const Input& block_length, const Input& buffer_output_elements,
    const Input& prefetch_input_elements, const Function& f,
    const std::vector<TF_DataType>& output_types, const std::vector<PartialShape>& output_shapes,
    const LegacyParallelInterleaveDatasetV2Options& options = {}) {
  return detail::OpCall("LegacyParallelInterleaveDatasetV2", {{input_dataset, TF_VARIANT},
                                                              {other_arguments},
                                                              {cycle_length, TF_INT64},
                                                              {block_length, TF_INT64},
                                                              {buffer_output_elements, TF_INT64},
                                                              {prefetch_input_elements, TF_INT64}})
      .Set("f", f)
      .Set("deterministic", options.deterministic)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Less(const Input& x, const Input& y) {
  return detail::OpCall("Less", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor LessEqual(const Input& x, const Input& y) {
  return detail::OpCall("LessEqual", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor Lgamma(const Input& x) { return detail::OpCall("Lgamma", {{x, "T"}}).Result(); }

inline Tensor LinSpace(const Input& start, const Input& stop, const Input& num) {
  return detail::OpCall("LinSpace", {{start, "T"}, {stop, "T"}, {num, "Tidx"}}).Result();
}

struct ListDiffOptions {
  TF_DataType out_idx = TF_INT32;
};
struct ListDiffOutputs {
  Tensor out;
  Tensor idx;
};
inline ListDiffOutputs ListDiff(const Input& x, const Input& y,
                                const ListDiffOptions& options = {}) {
  const auto results = detail::OpCall("ListDiff", {{x, "T"}, {y, "T"}})
                           .Set("out_idx", options.out_idx)
                           .Run({"out", "idx"});
  return {results[0][0], results[1][0]};
}

inline Tensor Log(const Input& x) { return detail::OpCall("Log", {{x, "T"}}).Result(); }

inline Tensor Log1p(const Input& x) { return detail::OpCall("Log1p", {{x, "T"}}).Result(); }

struct LogMatrixDeterminantOutputs {
  Tensor sign;
  Tensor log_abs_determinant;
};
inline LogMatrixDeterminantOutputs LogMatrixDeterminant(const Input& input) {
  const auto results =
      detail::OpCall("LogMatrixDeterminant", {{input, "T"}}).Run({"sign", "log_abs_determinant"});
  return {results[0][0], results[1][0]};
}

inline Tensor LogSoftmax(const Input& logits) {
  return detail::OpCall("LogSoftmax", {{logits, "T"}}).Result();
}

struct LogUniformCandidateSamplerOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
struct LogUniformCandidateSamplerOutputs {
  Tensor sampled_candidates;
  Tensor true_expected_count;
  Tensor sampled_expected_count;
};
inline LogUniformCandidateSamplerOutputs LogUniformCandidateSampler(
    const Input& true_classes, int64_t num_true, int64_t num_sampled, bool unique,
    int64_t range_max, const LogUniformCandidateSamplerOptions& options = {}) {
  const auto results =
      detail::OpCall("LogUniformCandidateSampler", {{true_classes, TF_INT64}})
          .Set("num_true", num_true)
          .Set("num_sampled", num_sampled)
          .Set("unique", unique)
          .Set("range_max", range_max)
          .Set("seed", options.seed)
          .Set("seed2", options.seed2)
          .Run({"sampled_candidates", "true_expected_count", "sampled_expected_count"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor LogicalAnd(const Input& x, const Input& y) {
  return detail::OpCall("LogicalAnd", {{x, TF_BOOL}, {y, TF_BOOL}}).Result();
}

inline Tensor LogicalNot(const Input& x) {
  return detail::OpCall("LogicalNot", {{x, TF_BOOL}}).Result();
}

inline Tensor LogicalOr(const Input& x, const Input& y) {
  return detail::OpCall("LogicalOr", {{x, TF_BOOL}, {y, TF_BOOL}}).Result();
}

struct LookupTableExportOutputs {
  Tensor keys;
  Tensor values;
};
inline LookupTableExportOutputs LookupTableExport(const Input& table_handle, TF_DataType Tkeys,
                                                  TF_DataType Tvalues) {
  const auto results = detail::OpCall("LookupTableExport", {{table_handle, TF_STRING}})
                           .Set("Tkeys", Tkeys)
                           .Set("Tvalues", Tvalues)
                           .Run({"keys", "values"});
  return {results[0][0], results[1][0]};
}

struct LookupTableExportV2Outputs {
  Tensor keys;
  Tensor values;
};
inline LookupTableExportV2Outputs LookupTableExportV2(const Input& table_handle, TF_DataType Tkeys,
                                                      TF_DataType Tvalues) {
  const auto results = detail::OpCall("LookupTableExportV2", {{table_handle, TF_RESOURCE}})
                           .Set("Tkeys", Tkeys)
                           .Set("Tvalues", Tvalues)
                           .Run({"keys", "values"});
  return {results[0][0], results[1][0]};
}

inline Tensor LookupTableFind(const Input& table_handle, const Input& keys,
                              const Input& default_value) {
  return detail::OpCall("LookupTableFind",
                        {{table_handle, TF_STRING}, {keys, "Tin"}, {default_value, "Tout"}})
      .Result();
}

inline Tensor LookupTableFindV2(const Input& table_handle, const Input& keys,
                                const Input& default_value) {
  return detail::OpCall("LookupTableFindV2",
                        {{table_handle, TF_RESOURCE}, {keys, "Tin"}, {default_value, "Tout"}})
      .Result();
}

inline void LookupTableImport(const Input& table_handle, const Input& keys, const Input& values) {
  detail::OpCall("LookupTableImport", {{table_handle, TF_STRING}, {keys, "Tin"}, {values, "Tout"}})
      .Run({});
}

inline void LookupTableImportV2(const Input& table_handle, const Input& keys, const Input& values) {
  detail::OpCall("LookupTableImportV2",
                 {{table_handle, TF_RESOURCE}, {keys, "Tin"}, {values, "Tout"}})
      .Run({});
}

inline void LookupTableInsert(const Input& table_handle, const Input& keys, const Input& values) {
  detail::OpCall("LookupTableInsert", {{table_handle, TF_STRING}, {keys, "Tin"}, {values, "Tout"}})
      .Run({});
}

inline void LookupTableInsertV2(const Input& table_handle, const Input& keys, const Input& values) {
  detail::OpCall("LookupTableInsertV2",
                 {{table_handle, TF_RESOURCE}, {keys, "Tin"}, {values, "Tout"}})
      .Run({});
}

inline void LookupTableRemoveV2(const Input& table_handle, const Input& keys) {
  detail::OpCall("LookupTableRemoveV2", {{table_handle, TF_RESOURCE}, {keys, "Tin"}}).Run({});
}

inline Tensor LookupTableSize(const Input& table_handle) {
  return detail::OpCall("LookupTableSize", {{table_handle, TF_STRING}}).Result();
}

inline Tensor LookupTableSizeV2(const Input& table_handle) {
  return detail::OpCall("LookupTableSizeV2", {{table_handle, TF_RESOURCE}}).Result();
}

inline Tensor LoopCond(const Input& input) {
  return detail::OpCall("LoopCond", {{input, TF_BOOL}}).Result();
}

struct LowerBoundOptions {
  TF_DataType out_type = TF_INT32;
};
inline Tensor LowerBound(const Input& sorted_inputs, const Input& values,
                         const LowerBoundOptions& options = {}) {
  return detail::OpCall("LowerBound", {{sorted_inputs, "T"}, {values, "T"}})
      .Set("out_type", options.out_type)
      .Result();
}

struct LuOptions {
  TF_DataType output_idx_type = TF_INT32;
};
struct LuOutputs {
  Tensor lu;
  Tensor p;
};
inline LuOutputs Lu(const Input& input, const LuOptions& options = {}) {
  const auto results = detail::OpCall("Lu", {{input, "T"}})
                           .Set("output_idx_type", options.output_idx_type)
                           .Run({"lu", "p"});
  return {results[0][0], results[1][0]};
}

inline void MakeIterator(const Input& dataset, const Input& iterator) {
  detail::OpCall("MakeIterator", {{dataset, TF_VARIANT}, {iterator, TF_RESOURCE}}).Run({});
}

struct MapAndBatchDatasetOptions {
  bool preserve_cardinality = false;
  std::string metadata = "";
};
inline Tensor MapAndBatchDataset(const Input& input_dataset, const InputList& other_arguments,
                                 const Input& batch_size, const Input& num_parallel_calls,
                                 const Input& drop_remainder, const Function& f,
                                 const std::vector<TF_DataType>& output_types,
                                 const std::vector<PartialShape>& output_shapes,
                                 const MapAndBatchDatasetOptions& options = {}) {
  return detail::OpCall("MapAndBatchDataset", {{input_dataset, TF_VARIANT},
                                               {other_arguments},
                                               {batch_size, TF_INT64},
                                               {num_parallel_calls, TF_INT64},
                                               {drop_remainder, TF_BOOL}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("preserve_cardinality", options.preserve_cardinality)
      .Set("metadata", options.metadata)
      .Result();
}

struct MapDatasetOptions {
  bool use_inter_op_parallelism = true;
  bool preserve_cardinality = false;
  bool force_synchronous = false;
  std::string metadata = "";
};
inline Tensor MapDataset(const Input& input_dataset, const InputList& other_arguments,
                         const Function& f, const std::vector<TF_DataType>& output_types,
                         const std::vector<PartialShape>& output_shapes,
                         const MapDatasetOptions& options = {}) {
  return detail::OpCall("MapDataset", {{input_dataset, TF_VARIANT}, {other_arguments}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("use_inter_op_parallelism", options.use_inter_op_parallelism)
      .Set("preserve_cardinality", options.preserve_cardinality)
      .Set("force_synchronous", options.force_synchronous)
      .Set("metadata", options.metadata)
      .Result();
}

struct MatMulOptions {
  bool transpose_a = false;
  bool transpose_b = false;
  bool grad_a = false;
  bool grad_b = false;
};
inline Tensor MatMul(const Input& a, const Input& b, const MatMulOptions& options = {}) {
  return detail::OpCall("MatMul", {{a, "T"}, {b, "T"}})
      .Set("transpose_a", options.transpose_a)
      .Set("transpose_b", options.transpose_b)
      .Set("grad_a", options.grad_a)
      .Set("grad_b", options.grad_b)
      .Result();
}

inline Tensor MatchingFiles(const Input& pattern) {
  return detail::OpCall("MatchingFiles", {{pattern, TF_STRING}}).Result();
}

inline Tensor MatrixBandPart(const Input& input, const Input& num_lower, const Input& num_upper) {
  return detail::OpCall(
             "MatrixBandPart",
             {{input, "T"}, {num_lower, "Tindex", TF_INT64}, {num_upper, "Tindex", TF_INT64}})
      .Result();
}

inline Tensor MatrixDeterminant(const Input& input) {
  return detail::OpCall("MatrixDeterminant", {{input, "T"}}).Result();
}

inline Tensor MatrixDiag(const Input& diagonal) {
  return detail::OpCall("MatrixDiag", {{diagonal, "T"}}).Result();
}

inline Tensor MatrixDiagPart(const Input& input) {
  return detail::OpCall("MatrixDiagPart", {{input, "T"}}).Result();
}

inline Tensor MatrixDiagPartV2(const Input& input, const Input& k, const Input& padding_value) {
  return detail::OpCall("MatrixDiagPartV2", {{input, "T"}, {k, TF_INT32}, {padding_value, "T"}})
      .Result();
}

struct MatrixDiagPartV3Options {
  std::string align = "RIGHT_LEFT";
};
inline Tensor MatrixDiagPartV3(const Input& input, const Input& k, const Input& padding_value,
                               const MatrixDiagPartV3Options& options = {}) {
  return detail::OpCall("MatrixDiagPartV3", {{input, "T"}, {k, TF_INT32}, {padding_value, "T"}})
      .Set("align", options.align)
      .Result();
}

inline Tensor MatrixDiagV2(const Input& diagonal, const Input& k, const Input& num_rows,
                           const Input& num_cols, const Input& padding_value) {
  return detail::OpCall("MatrixDiagV2", {{diagonal, "T"},
                                         {k, TF_INT32},
                                         {num_rows, TF_INT32},
                                         {num_cols, TF_INT32},
                                         {padding_value, "T"}})
      .Result();
}

struct MatrixDiagV3Options {
  std::string align = "RIGHT_LEFT";
};
inline Tensor MatrixDiagV3(const Input& diagonal, const Input& k, const Input& num_rows,
                           const Input& num_cols, const Input& padding_value,
                           const MatrixDiagV3Options& options = {}) {
  return detail::OpCall("MatrixDiagV3", {{diagonal, "T"},
                                         {k, TF_INT32},
                                         {num_rows, TF_INT32},
                                         {num_cols, TF_INT32},
                                         {padding_value, "T"}})
      .Set("align", options.align)
      .Result();
}

struct MatrixInverseOptions {
  bool adjoint = false;
};
inline Tensor MatrixInverse(const Input& input, const MatrixInverseOptions& options = {}) {
  return detail::OpCall("MatrixInverse", {{input, "T"}}).Set("adjoint", options.adjoint).Result();
}

inline Tensor MatrixLogarithm(const Input& input) {
  return detail::OpCall("MatrixLogarithm", {{input, "T"}}).Result();
}

inline Tensor MatrixSetDiag(const Input& input, const Input& diagonal) {
  return detail::OpCall("MatrixSetDiag", {{input, "T"}, {diagonal, "T"}}).Result();
}

inline Tensor MatrixSetDiagV2(const Input& input, const Input& diagonal, const Input& k) {
  return detail::OpCall("MatrixSetDiagV2", {{input, "T"}, {diagonal, "T"}, {k, TF_INT32}}).Result();
}

struct MatrixSetDiagV3Options {
  std::string align = "RIGHT_LEFT";
};
inline Tensor MatrixSetDiagV3(const Input& input, const Input& diagonal, const Input& k,
                              const MatrixSetDiagV3Options& options = {}) {
  return detail::OpCall("MatrixSetDiagV3", {{input, "T"}, {diagonal, "T"}, {k, TF_INT32}})
      .Set("align", options.align)
      .Result();
}

struct MatrixSolveOptions {
  bool adjoint = false;
};
inline Tensor MatrixSolve(const Input& matrix, const Input& rhs,
                          const MatrixSolveOptions& options = {}) {
  return detail::OpCall("MatrixSolve", {{matrix, "T"}, {rhs, "T"}})
      .Set("adjoint", options.adjoint)
      .Result();
}

struct MatrixSolveLsOptions {
  bool fast = true;
};
inline Tensor MatrixSolveLs(const Input& matrix, const Input& rhs, const Input& l2_regularizer,
                            const MatrixSolveLsOptions& options = {}) {
  return detail::OpCall("MatrixSolveLs", {{matrix, "T"}, {rhs, "T"}, {l2_regularizer, TF_DOUBLE}})
      .Set("fast", options.fast)
      .Result();
}

inline Tensor MatrixSquareRoot(const Input& input) {
  return detail::OpCall("MatrixSquareRoot", {{input, "T"}}).Result();
}

struct MatrixTriangularSolveOptions {
  bool lower = true;
  bool adjoint = false;
};
inline Tensor MatrixTriangularSolve(const Input& matrix, const Input& rhs,
                                    const MatrixTriangularSolveOptions& options = {}) {
  return detail::OpCall("MatrixTriangularSolve", {{matrix, "T"}, {rhs, "T"}})
      .Set("lower", options.lower)
      .Set("adjoint", options.adjoint)
      .Result();
}

struct MaxOptions {
  bool keep_dims = false;
};
inline Tensor Max(const Input& input, const Input& reduction_indices,
                  const MaxOptions& options = {}) {
  return detail::OpCall("Max", {{input, "T"}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

inline Tensor MaxIntraOpParallelismDataset(const Input& input_dataset,
                                           const Input& max_intra_op_parallelism,
                                           const std::vector<TF_DataType>& output_types,
                                           const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("MaxIntraOpParallelismDataset",
                        {{input_dataset, TF_VARIANT}, {max_intra_op_parallelism, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

struct MaxPoolOptions {
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
};
inline Tensor MaxPool(const Input& input, const std::vector<int64_t>& ksize,
                      const std::vector<int64_t>& strides, const std::string& padding,
                      const MaxPoolOptions& options = {}) {
  return detail::OpCall("MaxPool", {{input, "T", TF_FLOAT}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPool3DOptions {
  std::string data_format = "NDHWC";
};
inline Tensor MaxPool3D(const Input& input, const std::vector<int64_t>& ksize,
                        const std::vector<int64_t>& strides, const std::string& padding,
                        const MaxPool3DOptions& options = {}) {
  return detail::OpCall("MaxPool3D", {{input, "T", TF_FLOAT}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPool3DGradOptions {
  std::string data_format = "NDHWC";
};
inline Tensor MaxPool3DGrad(const Input& orig_input, const Input& orig_output, const Input& grad,
                            const std::vector<int64_t>& ksize, const std::vector<int64_t>& strides,
                            const std::string& padding, const MaxPool3DGradOptions& options = {}) {
  return detail::OpCall("MaxPool3DGrad", {{orig_input, "TInput", TF_FLOAT},
                                          {orig_output, "TInput", TF_FLOAT},
                                          {grad, "T", TF_FLOAT}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPool3DGradGradOptions {
  std::string data_format = "NDHWC";
};
inline Tensor MaxPool3DGradGrad(const Input& orig_input, const Input& orig_output,
                                const Input& grad, const std::vector<int64_t>& ksize,
                                const std::vector<int64_t>& strides, const std::string& padding,
                                const MaxPool3DGradGradOptions& options = {}) {
  return detail::OpCall(
             "MaxPool3DGradGrad",
             {{orig_input, "T", TF_FLOAT}, {orig_output, "T", TF_FLOAT}, {grad, "T", TF_FLOAT}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPoolGradOptions {
  std::vector<int64_t> explicit_paddings = {};
  std::string data_format = "NHWC";
};
inline Tensor MaxPoolGrad(const Input& orig_input, const Input& orig_output, const Input& grad,
                          const std::vector<int64_t>& ksize, const std::vector<int64_t>& strides,
                          const std::string& padding, const MaxPoolGradOptions& options = {}) {
  return detail::OpCall(
             "MaxPoolGrad",
             {{orig_input, "T", TF_FLOAT}, {orig_output, "T", TF_FLOAT}, {grad, "T", TF_FLOAT}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("explicit_paddings", options.explicit_paddings)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPoolGradGradOptions {
  std::string data_format = "NHWC";
};
inline Tensor MaxPoolGradGrad(const Input& orig_input, const Input& orig_output, const Input& grad,
                              const std::vector<int64_t>& ksize,
                              const std::vector<int64_t>& strides, const std::string& padding,
                              const MaxPoolGradGradOptions& options = {}) {
  return detail::OpCall(
             "MaxPoolGradGrad",
             {{orig_input, "T", TF_FLOAT}, {orig_output, "T", TF_FLOAT}, {grad, "T", TF_FLOAT}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPoolGradGradV2Options {
  std::string data_format = "NHWC";
};
inline Tensor MaxPoolGradGradV2(const Input& orig_input, const Input& orig_output,
                                const Input& grad, const Input& ksize, const Input& strides,
                                const std::string& padding,
                                const MaxPoolGradGradV2Options& options = {}) {
  return detail::OpCall("MaxPoolGradGradV2", {{orig_input, "T", TF_FLOAT},
                                              {orig_output, "T", TF_FLOAT},
                                              {grad, "T", TF_FLOAT},
                                              {ksize, TF_INT32},
                                              {strides, TF_INT32}})
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPoolGradV2Options {
  std::string data_format = "NHWC";
};
inline Tensor MaxPoolGradV2(const Input& orig_input, const Input& orig_output, const Input& grad,
                            const Input& ksize, const Input& strides, const std::string& padding,
                            const MaxPoolGradV2Options& options = {}) {
  return detail::OpCall("MaxPoolGradV2", {{orig_input, "T", TF_FLOAT},
                                          {orig_output, "T", TF_FLOAT},
                                          {grad, "T", TF_FLOAT},
                                          {ksize, TF_INT32},
                                          {strides, TF_INT32}})
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPoolGradWithArgmaxOptions {
  bool include_batch_in_index = false;
};
inline Tensor MaxPoolGradWithArgmax(const Input& input, const Input& grad, const Input& argmax,
                                    const std::vector<int64_t>& ksize,
                                    const std::vector<int64_t>& strides, const std::string& padding,
                                    const MaxPoolGradWithArgmaxOptions& options = {}) {
  return detail::OpCall("MaxPoolGradWithArgmax",
                        {{input, "T"}, {grad, "T"}, {argmax, "Targmax", TF_INT64}})
      .Set("ksize", ksize)
      .Set("strides", strides)
      .Set("padding", padding)
      .Set("include_batch_in_index", options.include_batch_in_index)
      .Result();
}

struct MaxPoolV2Options {
  std::string data_format = "NHWC";
};
inline Tensor MaxPoolV2(const Input& input, const Input& ksize, const Input& strides,
                        const std::string& padding, const MaxPoolV2Options& options = {}) {
  return detail::OpCall("MaxPoolV2",
                        {{input, "T", TF_FLOAT}, {ksize, TF_INT32}, {strides, TF_INT32}})
      .Set("padding", padding)
      .Set("data_format", options.data_format)
      .Result();
}

struct MaxPoolWithArgmaxOptions {
  TF_DataType Targmax = TF_INT64;
  bool include_batch_in_index = false;
};
struct MaxPoolWithArgmaxOutputs {
  Tensor output;
  Tensor argmax;
};
inline MaxPoolWithArgmaxOutputs MaxPoolWithArgmax(const Input& input,
                                                  const std::vector<int64_t>& ksize,
                                                  const std::vector<int64_t>& strides,
                                                  const std::string& padding,
                                                  const MaxPoolWithArgmaxOptions& options = {}) {
  const auto results = detail::OpCall("MaxPoolWithArgmax", {{input, "T"}})
                           .Set("ksize", ksize)
                           .Set("strides", strides)
                           .Set("padding", padding)
                           .Set("Targmax", options.Targmax)
                           .Set("include_batch_in_index", options.include_batch_in_index)
                           .Run({"output", "argmax"});
  return {results[0][0], results[1][0]};
}

inline Tensor Maximum(const Input& x, const Input& y) {
  return detail::OpCall("Maximum", {{x, "T"}, {y, "T"}}).Result();
}

struct MeanOptions {
  bool keep_dims = false;
};
inline Tensor Mean(const Input& input, const Input& reduction_indices,
                   const MeanOptions& options = {}) {
  return detail::OpCall("Mean", {{input, "T"}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

struct MergeOutputs {
  Tensor output;
  Tensor value_index;
};
inline MergeOutputs Merge(const InputList& inputs) {
  const auto results = detail::OpCall("Merge", {{inputs, "T"}}).Run({"output", "value_index"});
  return {results[0][0], results[1][0]};
}

inline Tensor MergeSummary(const InputList& inputs) {
  return detail::OpCall("MergeSummary", {{inputs, TF_STRING}}).Result();
}

struct MergeV2CheckpointsOptions {
  bool delete_old_dirs = true;
  bool allow_missing_files = false;
};
inline void MergeV2Checkpoints(const Input& checkpoint_prefixes, const Input& destination_prefix,
                               const MergeV2CheckpointsOptions& options = {}) {
  detail::OpCall("MergeV2Checkpoints",
                 {{checkpoint_prefixes, TF_STRING}, {destination_prefix, TF_STRING}})
      .Set("delete_old_dirs", options.delete_old_dirs)
      .Set("allow_missing_files", options.allow_missing_files)
      .Run({});
}

struct MfccOptions {
  float upper_frequency_limit = 4000.0f;
  float lower_frequency_limit = 20.0f;
  int64_t filterbank_channel_count = 40;
  int64_t dct_coefficient_count = 13;
};
inline Tensor Mfcc(const Input& spectrogram, const Input& sample_rate,
                   const MfccOptions& options = {}) {
  return detail::OpCall("Mfcc", {{spectrogram, TF_FLOAT}, {sample_rate, TF_INT32}})
      .Set("upper_frequency_limit", options.upper_frequency_limit)
      .Set("lower_frequency_limit", options.lower_frequency_limit)
      .Set("filterbank_channel_count", options.filterbank_channel_count)
      .Set("dct_coefficient_count", options.dct_coefficient_count)
      .Result();
}

struct MinOptions {
  bool keep_dims = false;
};
inline Tensor Min(const Input& input, const Input& reduction_indices,
                  const MinOptions& options = {}) {
  return detail::OpCall("Min", {{input, "T"}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

inline Tensor Minimum(const Input& x, const Input& y) {
  return detail::OpCall("Minimum", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor MirrorPad(const Input& input, const Input& paddings, const std::string& mode) {
  return detail::OpCall("MirrorPad", {{input, "T"}, {paddings, "Tpaddings"}})
      .Set("mode", mode)
      .Result();
}

inline Tensor MirrorPadGrad(const Input& input, const Input& paddings, const std::string& mode) {
  return detail::OpCall("MirrorPadGrad", {{input, "T"}, {paddings, "Tpaddings"}})
      .Set("mode", mode)
      .Result();
}

inline Tensor Mod(const Input& x, const Input& y) {
  return detail::OpCall("Mod", {{x, "T"}, {y, "T"}}).Result();
}

struct ModelDatasetOptions {
  int64_t algorithm = 0;
  int64_t cpu_budget = 0;
  int64_t ram_budget = 0;
};
inline Tensor ModelDataset(const Input& input_dataset, const std::vector<TF_DataType>& output_types,
                           const std::vector<PartialShape>& output_shapes,
                           const ModelDatasetOptions& options = {}) {
  return detail::OpCall("ModelDataset", {{input_dataset, TF_VARIANT}})
      .Set("algorithm", options.algorithm)
      .Set("cpu_budget", options.cpu_budget)
      .Set("ram_budget", options.ram_budget)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

inline Tensor Mul(const Input& x, const Input& y) {
  return detail::OpCall("Mul", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor MulNoNan(const Input& x, const Input& y) {
  return detail::OpCall("MulNoNan", {{x, "T"}, {y, "T"}}).Result();
}

struct MultinomialOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
  TF_DataType output_dtype = TF_INT64;
};
inline Tensor Multinomial(const Input& logits, const Input& num_samples,
                          const MultinomialOptions& options = {}) {
  return detail::OpCall("Multinomial", {{logits, "T"}, {num_samples, TF_INT32}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Set("output_dtype", options.output_dtype)
      .Result();
}

struct MutableDenseHashTableOptions {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
  PartialShape value_shape = {};
  int64_t initial_num_buckets = 131072;
  float max_load_factor = 0.8f;
};
inline Tensor MutableDenseHashTable(const Input& empty_key, TF_DataType value_dtype,
                                    const MutableDenseHashTableOptions& options = {}) {
  return detail::OpCall("MutableDenseHashTable", {{empty_key, "key_dtype"}})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("value_dtype", value_dtype)
      .Set("value_shape", options.value_shape)
      .Set("initial_num_buckets", options.initial_num_buckets)
      .Set("max_load_factor", options.max_load_factor)
      .Result();
}

struct MutableDenseHashTableV2Options {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
  PartialShape value_shape = {};
  int64_t initial_num_buckets = 131072;
  float max_load_factor = 0.8f;
};
inline Tensor MutableDenseHashTableV2(const Input& empty_key, const Input& deleted_key,
                                      TF_DataType value_dtype,
                                      const MutableDenseHashTableV2Options& options = {}) {
  return detail::OpCall("MutableDenseHashTableV2",
                        {{empty_key, "key_dtype"}, {deleted_key, "key_dtype"}})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("value_dtype", value_dtype)
      .Set("value_shape", options.value_shape)
      .Set("initial_num_buckets", options.initial_num_buckets)
      .Set("max_load_factor", options.max_load_factor)
      .Result();
}

struct MutableHashTableOptions {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
};
inline Tensor MutableHashTable(TF_DataType key_dtype, TF_DataType value_dtype,
                               const MutableHashTableOptions& options = {}) {
  return detail::OpCall("MutableHashTable", {})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Result();
}

struct MutableHashTableOfTensorsOptions {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
  PartialShape value_shape = {};
};
inline Tensor MutableHashTableOfTensors(TF_DataType key_dtype, TF_DataType value_dtype,
                                        const MutableHashTableOfTensorsOptions& options = {}) {
  return detail::OpCall("MutableHashTableOfTensors", {})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Set("value_shape", options.value_shape)
      .Result();
}

struct MutableHashTableOfTensorsV2Options {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
  PartialShape value_shape = {};
};
inline Tensor MutableHashTableOfTensorsV2(TF_DataType key_dtype, TF_DataType value_dtype,
                                          const MutableHashTableOfTensorsV2Options& options = {}) {
  return detail::OpCall("MutableHashTableOfTensorsV2", {})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Set("value_shape", options.value_shape)
      .Result();
}

struct MutableHashTableV2Options {
  std::string container = "";
  std::string shared_name = "";
  bool use_node_name_sharing = false;
};
inline Tensor MutableHashTableV2(TF_DataType key_dtype, TF_DataType value_dtype,
                                 const MutableHashTableV2Options& options = {}) {
  return detail::OpCall("MutableHashTableV2", {})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("use_node_name_sharing", options.use_node_name_sharing)
      .Set("key_dtype", key_dtype)
      .Set("value_dtype", value_dtype)
      .Result();
}

inline Tensor Ndtri(const Input& x) { return detail::OpCall("Ndtri", {{x, "T"}}).Result(); }

inline Tensor Neg(const Input& x) { return detail::OpCall("Neg", {{x, "T"}}).Result(); }

inline Tensor NextAfter(const Input& x1, const Input& x2) {
  return detail::OpCall("NextAfter", {{x1, "T", TF_FLOAT}, {x2, "T", TF_FLOAT}}).Result();
}

inline Tensor NextIteration(const Input& data) {
  return detail::OpCall("NextIteration", {{data, "T"}}).Result();
}

inline void NoOp() { detail::OpCall("NoOp", {}).Run({}); }

struct NonDeterministicIntsOptions {
  TF_DataType dtype = TF_INT64;
};
inline Tensor NonDeterministicInts(const Input& shape,
                                   const NonDeterministicIntsOptions& options = {}) {
  return detail::OpCall("NonDeterministicInts", {{shape, "shape_dtype", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct NonMaxSuppressionOptions {
  float iou_threshold = 0.5f;
};
inline Tensor NonMaxSuppression(const Input& boxes, const Input& scores,
                                const Input& max_output_size,
                                const NonMaxSuppressionOptions& options = {}) {
  return detail::OpCall("NonMaxSuppression",
                        {{boxes, TF_FLOAT}, {scores, TF_FLOAT}, {max_output_size, TF_INT32}})
      .Set("iou_threshold", options.iou_threshold)
      .Result();
}

inline Tensor NonMaxSuppressionV2(const Input& boxes, const Input& scores,
                                  const Input& max_output_size, const Input& iou_threshold) {
  return detail::OpCall("NonMaxSuppressionV2", {{boxes, "T", TF_FLOAT},
                                                {scores, "T", TF_FLOAT},
                                                {max_output_size, TF_INT32},
                                                {iou_threshold, "T_threshold", TF_FLOAT}})
      .Result();
}

inline Tensor NonMaxSuppressionV3(const Input& boxes, const Input& scores,
                                  const Input& max_output_size, const Input& iou_threshold,
                                  const Input& score_threshold) {
  return detail::OpCall("NonMaxSuppressionV3", {{boxes, "T", TF_FLOAT},
                                                {scores, "T", TF_FLOAT},
                                                {max_output_size, TF_INT32},
                                                {iou_threshold, "T_threshold", TF_FLOAT},
                                                {score_threshold, "T_threshold", TF_FLOAT}})
      .Result();
}

struct NonMaxSuppressionV4Options {
  bool pad_to_max_output_size = false;
};
struct NonMaxSuppressionV4Outputs {
  Tensor selected_indices;
  Tensor valid_outputs;
};
inline NonMaxSuppressionV4Outputs NonMaxSuppressionV4(
    const Input& boxes, const Input& scores, const Input& max_output_size,
    const Input& iou_threshold, const Input& score_threshold,
    const NonMaxSuppressionV4Options& options = {}) {
  const auto results =
      detail::OpCall("NonMaxSuppressionV4", {{boxes, "T", TF_FLOAT},
                                             {scores, "T", TF_FLOAT},
                                             {max_output_size, TF_INT32},
                                             {iou_threshold, "T_threshold", TF_FLOAT},
                                             {score_threshold, "T_threshold", TF_FLOAT}})
          .Set("pad_to_max_output_size", options.pad_to_max_output_size)
          .Run({"selected_indices", "valid_outputs"});
  return {results[0][0], results[1][0]};
}

struct NonMaxSuppressionV5Options {
  bool pad_to_max_output_size = false;
};
struct NonMaxSuppressionV5Outputs {
  Tensor selected_indices;
  Tensor selected_scores;
  Tensor valid_outputs;
};
inline NonMaxSuppressionV5Outputs NonMaxSuppressionV5(
    const Input& boxes, const Input& scores, const Input& max_output_size,
    const Input& iou_threshold, const Input& score_threshold, const Input& soft_nms_sigma,
    const NonMaxSuppressionV5Options& options = {}) {
  const auto results = detail::OpCall("NonMaxSuppressionV5", {{boxes, "T", TF_FLOAT},
                                                              {scores, "T", TF_FLOAT},
                                                              {max_output_size, TF_INT32},
                                                              {iou_threshold, "T", TF_FLOAT},
                                                              {score_threshold, "T", TF_FLOAT},
                                                              {soft_nms_sigma, "T", TF_FLOAT}})
                           .Set("pad_to_max_output_size", options.pad_to_max_output_size)
                           .Run({"selected_indices", "selected_scores", "valid_outputs"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor NonMaxSuppressionWithOverlaps(const Input& overlaps, const Input& scores,
                                            const Input& max_output_size,
                                            const Input& overlap_threshold,
                                            const Input& score_threshold) {
  return detail::OpCall("NonMaxSuppressionWithOverlaps", {{overlaps, TF_FLOAT},
                                                          {scores, TF_FLOAT},
                                                          {max_output_size, TF_INT32},
                                                          {overlap_threshold, TF_FLOAT},
                                                          {score_threshold, TF_FLOAT}})
      .Result();
}

struct NotEqualOptions {
  bool incompatible_shape_error = true;
};
inline Tensor NotEqual(const Input& x, const Input& y, const NotEqualOptions& options = {}) {
  return detail::OpCall("NotEqual", {{x, "T"}, {y, "T"}})
      .Set("incompatible_shape_error", options.incompatible_shape_error)
      .Result();
}

struct NthElementOptions {
  bool reverse = false;
};
inline Tensor NthElement(const Input& input, const Input& n,
                         const NthElementOptions& options = {}) {
  return detail::OpCall("NthElement", {{input, "T"}, {n, TF_INT32}})
      .Set("reverse", options.reverse)
      .Result();
}

struct OneHotOptions {
  int64_t axis = -1;
};
inline Tensor OneHot(const Input& indices, const Input& depth, const Input& on_value,
                     const Input& off_value, const OneHotOptions& options = {}) {
  return detail::OpCall(
             "OneHot",
             {{indices, "TI", TF_INT64}, {depth, TF_INT32}, {on_value, "T"}, {off_value, "T"}})
      .Set("axis", options.axis)
      .Result();
}

struct OneShotIteratorOptions {
  std::string container = "";
  std::string shared_name = "";
};
inline Tensor OneShotIterator(const Function& dataset_factory,
                              const std::vector<TF_DataType>& output_types,
                              const std::vector<PartialShape>& output_shapes,
                              const OneShotIteratorOptions& options = {}) {
  return detail::OpCall("OneShotIterator", {})
      .Set("dataset_factory", dataset_factory)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Result();
}

inline Tensor OnesLike(const Input& x) { return detail::OpCall("OnesLike", {{x, "T"}}).Result(); }

struct OptimizeDatasetOptions {
  std::vector<std::string> optimization_configs = {};
};
inline Tensor OptimizeDataset(const Input& input_dataset, const Input& optimizations,
                              const std::vector<TF_DataType>& output_types,
                              const std::vector<PartialShape>& output_shapes,
                              const OptimizeDatasetOptions& options = {}) {
  return detail::OpCall("OptimizeDataset",
                        {{input_dataset, TF_VARIANT}, {optimizations, TF_STRING}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("optimization_configs", options.optimization_configs)
      .Result();
}

struct OptimizeDatasetV2Options {
  std::vector<std::string> optimization_configs = {};
};
inline Tensor OptimizeDatasetV2(const Input& input_dataset, const Input& optimizations_enabled,
                                const Input& optimizations_disabled,
                                const Input& optimizations_default,
                                const std::vector<TF_DataType>& output_types,
                                const std::vector<PartialShape>& output_shapes,
                                const OptimizeDatasetV2Options& options = {}) {
  return detail::OpCall("OptimizeDatasetV2", {{input_dataset, TF_VARIANT},
                                              {optimizations_enabled, TF_STRING},
                                              {optimizations_disabled, TF_STRING},
                                              {optimizations_default, TF_STRING}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("optimization_configs", options.optimization_configs)
      .Result();
}

inline Tensor OptionalFromValue(const InputList& components) {
  return detail::OpCall("OptionalFromValue", {{components}}).Result();
}

inline Tensors OptionalGetValue(const Input& optional, const std::vector<TF_DataType>& output_types,
                                const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("OptionalGetValue", {{optional, TF_VARIANT}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Run({"components"})[0];
}

inline Tensor OptionalHasValue(const Input& optional) {
  return detail::OpCall("OptionalHasValue", {{optional, TF_VARIANT}}).Result();
}

inline Tensor OptionalNone() { return detail::OpCall("OptionalNone", {}).Result(); }

struct OptionsDatasetOptions {
  std::string metadata = "";
};
inline Tensor OptionsDataset(const Input& input_dataset, const std::string& serialized_options,
                             const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes,
                             const OptionsDatasetOptions& options = {}) {
  return detail::OpCall("OptionsDataset", {{input_dataset, TF_VARIANT}})
      .Set("serialized_options", serialized_options)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct PackOptions {
  int64_t axis = 0;
};
inline Tensor Pack(const InputList& values, const PackOptions& options = {}) {
  return detail::OpCall("Pack", {{values, "T"}}).Set("axis", options.axis).Result();
}

inline Tensor Pad(const Input& input, const Input& paddings) {
  return detail::OpCall("Pad", {{input, "T"}, {paddings, "Tpaddings"}}).Result();
}

inline Tensor PadV2(const Input& input, const Input& paddings, const Input& constant_values) {
  return detail::OpCall("PadV2", {{input, "T"}, {paddings, "Tpaddings"}, {constant_values, "T"}})
      .Result();
}

struct PaddedBatchDatasetOptions {
  std::string metadata = "";
};
inline Tensor PaddedBatchDataset(const Input& input_dataset, const Input& batch_size,
                                 const InputList& padded_shapes, const InputList& padding_values,
                                 const std::vector<PartialShape>& output_shapes,
                                 const PaddedBatchDatasetOptions& options = {}) {
  return detail::OpCall("PaddedBatchDataset", {{input_dataset, TF_VARIANT},
                                               {batch_size, TF_INT64},
                                               {padded_shapes, TF_INT64},
                                               {padding_values}})
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct PaddedBatchDatasetV2Options {
  bool parallel_copy = false;
  std::string metadata = "";
};
inline Tensor PaddedBatchDatasetV2(const Input& input_dataset, const Input& batch_size,
                                   const InputList& padded_shapes, const InputList& padding_values,
                                   const Input& drop_remainder,
                                   const std::vector<PartialShape>& output_shapes,
                                   const PaddedBatchDatasetV2Options& options = {}) {
  return detail::OpCall("PaddedBatchDatasetV2", {{input_dataset, TF_VARIANT},
                                                 {batch_size, TF_INT64},
                                                 {padded_shapes, TF_INT64},
                                                 {padding_values},
                                                 {drop_remainder, TF_BOOL}})
      .Set("parallel_copy", options.parallel_copy)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct ParallelBatchDatasetOptions {
  bool parallel_copy = false;
  std::string deterministic = "default";
  std::string metadata = "";
};
inline Tensor ParallelBatchDataset(const Input& input_dataset, const Input& batch_size,
                                   const Input& num_parallel_calls, const Input& drop_remainder,
                                   const std::vector<TF_DataType>& output_types,
                                   const std::vector<PartialShape>& output_shapes,
                                   const ParallelBatchDatasetOptions& options = {}) {
  return detail::OpCall("ParallelBatchDataset", {{input_dataset, TF_VARIANT},
                                                 {batch_size, TF_INT64},
                                                 {num_parallel_calls, TF_INT64},
                                                 {drop_remainder, TF_BOOL}})
      .Set("parallel_copy", options.parallel_copy)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("deterministic", options.deterministic)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor ParallelDynamicStitch(const InputList& indices, const InputList& data) {
  return detail::OpCall("ParallelDynamicStitch", {{indices, TF_INT32}, {data, "T"}}).Result();
}

struct ParallelInterleaveDatasetOptions {
  std::string metadata = "";
};
inline Tensor ParallelInterleaveDataset(const Input& input_dataset,
                                        const InputList& other_arguments, const Input& cycle_length,
                                        const Input& block_length, const Input& sloppy,
                                        const Input& buffer_output_elements,
                                        const Input& prefetch_input_elements, const Function& f,
                                        const std::vector<TF_DataType>& output_types,
                                        const std::vector<PartialShape>& output_shapes,
                                        const ParallelInterleaveDatasetOptions& options = {}) {
  return detail::OpCall("ParallelInterleaveDataset", {{input_dataset, TF_VARIANT},
                                                      {other_arguments},
                                                      {cycle_length, TF_INT64},
                                                      {block_length, TF_INT64},
                                                      {sloppy, TF_BOOL},
                                                      {buffer_output_elements, TF_INT64},
                                                      {prefetch_input_elements, TF_INT64}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct ParallelInterleaveDatasetV2Options {
  bool sloppy = false;
  std::string metadata = "";
};
inline Tensor ParallelInterleaveDatasetV2(const Input& input_dataset,
                                          const InputList& other_arguments,
                                          const Input& cycle_length, const Input& block_length,
                                          const Input& num_parallel_calls, const Function& f,
                                          const std::vector<TF_DataType>& output_types,
                                          const std::vector<PartialShape>& output_shapes,
                                          const ParallelInterleaveDatasetV2Options& options = {}) {
  return detail::OpCall("ParallelInterleaveDatasetV2", {{input_dataset, TF_VARIANT},
                                                        {other_arguments},
                                                        {cycle_length, TF_INT64},
                                                        {block_length, TF_INT64},
                                                        {num_parallel_calls, TF_INT64}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("sloppy", options.sloppy)
      .Set("metadata", options.metadata)
      .Result();
}

struct ParallelInterleaveDatasetV3Options {
  std::string deterministic = "default";
  std::string metadata = "";
};
inline Tensor ParallelInterleaveDatasetV3(const Input& input_dataset,
                                          const InputList& other_arguments,
                                          const Input& cycle_length, const Input& block_length,
                                          const Input& num_parallel_calls, const Function& f,
                                          const std::vector<TF_DataType>& output_types,
                                          const std::vector<PartialShape>& output_shapes,
                                          const ParallelInterleaveDatasetV3Options& options = {}) {
  return detail::OpCall("ParallelInterleaveDatasetV3", {{input_dataset, TF_VARIANT},
                                                        {other_arguments},
                                                        {cycle_length, TF_INT64},
                                                        {block_length, TF_INT64},
                                                        {num_parallel_calls, TF_INT64}})
      .Set("f", f)
      .Set("deterministic", options.deterministic)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct ParallelInterleaveDatasetV4Options {
  std::string deterministic = "default";
  std::string metadata = "";
};
inline Tensor ParallelInterleaveDatasetV4(
    const Input& input_dataset, const InputList& other_arguments, const Input& cycle_length,
    const Input& block_length, const Input& buffer_output_elements,
    const Input& prefetch_input_elements, const Input& num_parallel_calls, const Function& f,
    const std::vector<TF_DataType>& output_types, const std::vector<PartialShape>& output_shapes,
    const ParallelInterleaveDatasetV4Options& options = {}) {
  return detail::OpCall("ParallelInterleaveDatasetV4", {{input_dataset, TF_VARIANT},
                                                        {other_arguments},
                                                        {cycle_length, TF_INT64},
                                                        {block_length, TF_INT64},
                                                        {buffer_output_elements, TF_INT64},
                                                        {prefetch_input_elements, TF_INT64},
                                                        {num_parallel_calls, TF_INT64}})
      .Set("f", f)
      .Set("deterministic", options.deterministic)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct ParallelMapDatasetOptions {
  bool use_inter_op_parallelism = true;
  bool sloppy = false;
  bool preserve_cardinality = false;
  std::string metadata = "";
};
inline Tensor ParallelMapDataset(const Input& input_dataset, const InputList& other_arguments,
                                 const Input& num_parallel_calls, const Function& f,
                                 const std::vector<TF_DataType>& output_types,
                                 const std::vector<PartialShape>& output_shapes,
                                 const ParallelMapDatasetOptions& options = {}) {
  return detail::OpCall(
             "ParallelMapDataset",
             {{input_dataset, TF_VARIANT}, {other_arguments}, {num_parallel_calls, TF_INT32}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("use_inter_op_parallelism", options.use_inter_op_parallelism)
      .Set("sloppy", options.sloppy)
      .Set("preserve_cardinality", options.preserve_cardinality)
      .Set("metadata", options.metadata)
      .Result();
}

struct ParallelMapDatasetV2Options {
  bool use_inter_op_parallelism = true;
  std::string deterministic = "default";
  bool preserve_cardinality = false;
  bool use_unbounded_threadpool = false;
  std::string metadata = "";
};
inline Tensor ParallelMapDatasetV2(const Input& input_dataset, const InputList& other_arguments,
                                   const Input& num_parallel_calls, const Function& f,
                                   const std::vector<TF_DataType>& output_types,
                                   const std::vector<PartialShape>& output_shapes,
                                   const ParallelMapDatasetV2Options& options = {}) {
  return detail::OpCall(
             "ParallelMapDatasetV2",
             {{input_dataset, TF_VARIANT}, {other_arguments}, {num_parallel_calls, TF_INT64}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("use_inter_op_parallelism", options.use_inter_op_parallelism)
      .Set("deterministic", options.deterministic)
      .Set("preserve_cardinality", options.preserve_cardinality)
      .Set("use_unbounded_threadpool", options.use_unbounded_threadpool)
      .Set("metadata", options.metadata)
      .Result();
}

struct ParameterizedTruncatedNormalOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
inline Tensor ParameterizedTruncatedNormal(
    const Input& shape, const Input& means, const Input& stdevs, const Input& minvals,
    const Input& maxvals, const ParameterizedTruncatedNormalOptions& options = {}) {
  return detail::OpCall("ParameterizedTruncatedNormal", {{shape, "T"},
                                                         {means, "dtype"},
                                                         {stdevs, "dtype"},
                                                         {minvals, "dtype"},
                                                         {maxvals, "dtype"}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Result();
}

struct ParseExampleOutputs {
  Tensors sparse_indices;
  Tensors sparse_values;
  Tensors sparse_shapes;
  Tensors dense_values;
};
inline ParseExampleOutputs ParseExample(const Input& serialized, const Input& names,
                                        const InputList& sparse_keys, const InputList& dense_keys,
                                        const InputList& dense_defaults,
                                        const std::vector<TF_DataType>& sparse_types,
                                        const std::vector<PartialShape>& dense_shapes) {
  const auto results =
      detail::OpCall("ParseExample", {{serialized, TF_STRING},
                                      {names, TF_STRING},
                                      {sparse_keys, TF_STRING},
                                      {dense_keys, TF_STRING},
                                      {dense_defaults}})
          .Set("sparse_types", sparse_types)
          .Set("dense_shapes", dense_shapes)
          .Run({"sparse_indices", "sparse_values", "sparse_shapes", "dense_values"});
  return {results[0], results[1], results[2], results[3]};
}

struct ParseExampleV2Outputs {
  Tensors sparse_indices;
  Tensors sparse_values;
  Tensors sparse_shapes;
  Tensors dense_values;
  Tensors ragged_values;
  Tensors ragged_row_splits;
};
inline ParseExampleV2Outputs ParseExampleV2(const Input& serialized, const Input& names,
                                            const Input& sparse_keys, const Input& dense_keys,
                                            const Input& ragged_keys,
                                            const InputList& dense_defaults, int64_t num_sparse,
                                            const std::vector<TF_DataType>& sparse_types,
                                            const std::vector<TF_DataType>& ragged_value_types,
                                            const std::vector<TF_DataType>& ragged_split_types,
                                            const std::vector<PartialShape>& dense_shapes) {
  const auto results = detail::OpCall("ParseExampleV2", {{serialized, TF_STRING},
                                                         {names, TF_STRING},
                                                         {sparse_keys, TF_STRING},
                                                         {dense_keys, TF_STRING},
                                                         {ragged_keys, TF_STRING},
                                                         {dense_defaults}})
                           .Set("num_sparse", num_sparse)
                           .Set("sparse_types", sparse_types)
                           .Set("ragged_value_types", ragged_value_types)
                           .Set("ragged_split_types", ragged_split_types)
                           .Set("dense_shapes", dense_shapes)
                           .Run({"sparse_indices", "sparse_values", "sparse_shapes", "dense_values",
                                 "ragged_values", "ragged_row_splits"});
  return {results[0], results[1], results[2], results[3], results[4], results[5]};
}

struct ParseSequenceExampleOptions {
  int64_t Ncontext_sparse = 0;
  int64_t Ncontext_dense = 0;
  int64_t Nfeature_list_sparse = 0;
  int64_t Nfeature_list_dense = 0;
  std::vector<TF_DataType> context_sparse_types = {};
  std::vector<TF_DataType> feature_list_dense_types = {};
  std::vector<PartialShape> context_dense_shapes = {};
  std::vector<TF_DataType> feature_list_sparse_types = {};
  std::vector<PartialShape> feature_list_dense_shapes = {};
};
struct ParseSequenceExampleOutputs {
  Tensors context_sparse_indices;
  Tensors context_sparse_values;
  Tensors context_sparse_shapes;
  Tensors context_dense_values;
  Tensors feature_list_sparse_indices;
  Tensors feature_list_sparse_values;
  Tensors feature_list_sparse_shapes;
  Tensors feature_list_dense_values;
  Tensors feature_list_dense_lengths;
};
inline ParseSequenceExampleOutputs ParseSequenceExample(
    const Input& serialized, const Input& debug_name, const InputList& context_dense_defaults,
    const std::vector<std::string>& feature_list_dense_missing_assumed_empty,
    const std::vector<std::string>& context_sparse_keys,
    const std::vector<std::string>& context_dense_keys,
    const std::vector<std::string>& feature_list_sparse_keys,
    const std::vector<std::string>& feature_list_dense_keys,
    const ParseSequenceExampleOptions& options = {}) {
  const auto results =
      detail::OpCall("ParseSequenceExample",
                     {{serialized, TF_STRING}, {debug_name, TF_STRING}, {context_dense_defaults}})
          .Set("feature_list_dense_missing_assumed_empty", feature_list_dense_missing_assumed_empty)
          .Set("context_sparse_keys", context_sparse_keys)
          .Set("context_dense_keys", context_dense_keys)
          .Set("feature_list_sparse_keys", feature_list_sparse_keys)
          .Set("feature_list_dense_keys", feature_list_dense_keys)
          .Set("Ncontext_sparse", options.Ncontext_sparse)
          .Set("Ncontext_dense", options.Ncontext_dense)
          .Set("Nfeature_list_sparse", options.Nfeature_list_sparse)
          .Set("Nfeature_list_dense", options.Nfeature_list_dense)
          .Set("context_sparse_types", options.context_sparse_types)
          .Set("feature_list_dense_types", options.feature_list_dense_types)
          .Set("context_dense_shapes", options.context_dense_shapes)
          .Set("feature_list_sparse_types", options.feature_list_sparse_types)
          .Set("feature_list_dense_shapes", options.feature_list_dense_shapes)
          .Run({"context_sparse_indices", "context_sparse_values", "context_sparse_shapes",
                "context_dense_values", "feature_list_sparse_indices", "feature_list_sparse_values",
                "feature_list_sparse_shapes", "feature_list_dense_values",
                "feature_list_dense_lengths"});
  return {results[0], results[1], results[2], results[3], results[4],
          results[5], results[6], results[7], results[8]};
}

struct ParseSequenceExampleV2Options {
  int64_t Ncontext_sparse = 0;
  std::vector<TF_DataType> context_sparse_types = {};
  std::vector<TF_DataType> context_ragged_value_types = {};
  std::vector<TF_DataType> context_ragged_split_types = {};
  std::vector<PartialShape> context_dense_shapes = {};
  int64_t Nfeature_list_sparse = 0;
  int64_t Nfeature_list_dense = 0;
  std::vector<TF_DataType> feature_list_dense_types = {};
  std::vector<TF_DataType> feature_list_sparse_types = {};
  std::vector<TF_DataType> feature_list_ragged_value_types = {};
  std::vector<TF_DataType> feature_list_ragged_split_types = {};
  std::vector<PartialShape> feature_list_dense_shapes = {};
};
struct ParseSequenceExampleV2Outputs {
  Tensors context_sparse_indices;
  Tensors context_sparse_values;
  Tensors context_sparse_shapes;
  Tensors context_dense_values;
  Tensors context_ragged_values;
  Tensors context_ragged_row_splits;
  Tensors feature_list_sparse_indices;
  Tensors feature_list_sparse_values;
  Tensors feature_list_sparse_shapes;
  Tensors feature_list_dense_values;
  Tensors feature_list_dense_lengths;
  Tensors feature_list_ragged_values;
  Tensors feature_list_ragged_outer_splits;
  Tensors feature_list_ragged_inner_splits;
};
inline ParseSequenceExampleV2Outputs ParseSequenceExampleV2(
    const Input& serialized, const Input& debug_name, const Input& context_sparse_keys,
    const Input& context_dense_keys, const Input& context_ragged_keys,
    const Input& feature_list_sparse_keys, const Input& feature_list_dense_keys,
    const Input& feature_list_ragged_keys, const Input& feature_list_dense_missing_assumed_empty,
    const InputList& context_dense_defaults, const ParseSequenceExampleV2Options& options = {}) {
  const auto results =
      detail::OpCall("ParseSequenceExampleV2", {{serialized, TF_STRING},
                                                {debug_name, TF_STRING},
                                                {context_sparse_keys, TF_STRING},
                                                {context_dense_keys, TF_STRING},
                                                {context_ragged_keys, TF_STRING},
                                                {feature_list_sparse_keys, TF_STRING},
                                                {feature_list_dense_keys, TF_STRING},
                                                {feature_list_ragged_keys, TF_STRING},
                                                {feature_list_dense_missing_assumed_empty, TF_BOOL},
                                                {context_dense_defaults}})
          .Set("Ncontext_sparse", options.Ncontext_sparse)
          .Set("context_sparse_types", options.context_sparse_types)
          .Set("context_ragged_value_types", options.context_ragged_value_types)
          .Set("context_ragged_split_types", options.context_ragged_split_types)
          .Set("context_dense_shapes", options.context_dense_shapes)
          .Set("Nfeature_list_sparse", options.Nfeature_list_sparse)
          .Set("Nfeature_list_dense", options.Nfeature_list_dense)
          .Set("feature_list_dense_types", options.feature_list_dense_types)
          .Set("feature_list_sparse_types", options.feature_list_sparse_types)
          .Set("feature_list_ragged_value_types", options.feature_list_ragged_value_types)
          .Set("feature_list_ragged_split_types", options.feature_list_ragged_split_types)
          .Set("feature_list_dense_shapes", options.feature_list_dense_shapes)
          .Run({"context_sparse_indices", "context_sparse_values", "context_sparse_shapes",
                "context_dense_values", "context_ragged_values", "context_ragged_row_splits",
                "feature_list_sparse_indices", "feature_list_sparse_values",
                "feature_list_sparse_shapes", "feature_list_dense_values",
                "feature_list_dense_lengths", "feature_list_ragged_values",
                "feature_list_ragged_outer_splits", "feature_list_ragged_inner_splits"});
  return {results[0], results[1], results[2], results[3],  results[4],  results[5],  results[6],
          results[7], results[8], results[9], results[10], results[11], results[12], results[13]};
}

struct ParseSingleExampleOutputs {
  Tensors sparse_indices;
  Tensors sparse_values;
  Tensors sparse_shapes;
  Tensors dense_values;
};
inline ParseSingleExampleOutputs ParseSingleExample(
    const Input& serialized, const InputList& dense_defaults, int64_t num_sparse,
    const std::vector<std::string>& sparse_keys, const std::vector<std::string>& dense_keys,
    const std::vector<TF_DataType>& sparse_types, const std::vector<PartialShape>& dense_shapes) {
  const auto results =
      detail::OpCall("ParseSingleExample", {{serialized, TF_STRING}, {dense_defaults}})
          .Set("num_sparse", num_sparse)
          .Set("sparse_keys", sparse_keys)
          .Set("dense_keys", dense_keys)
          .Set("sparse_types", sparse_types)
          .Set("dense_shapes", dense_shapes)
          .Run({"sparse_indices", "sparse_values", "sparse_shapes", "dense_values"});
  return {results[0], results[1], results[2], results[3]};
}

struct ParseSingleSequenceExampleOptions {
  std::vector<TF_DataType> context_sparse_types = {};
  std::vector<TF_DataType> feature_list_dense_types = {};
  std::vector<PartialShape> context_dense_shapes = {};
  std::vector<TF_DataType> feature_list_sparse_types = {};
  std::vector<PartialShape> feature_list_dense_shapes = {};
};
struct ParseSingleSequenceExampleOutputs {
  Tensors context_sparse_indices;
  Tensors context_sparse_values;
  Tensors context_sparse_shapes;
  Tensors context_dense_values;
  Tensors feature_list_sparse_indices;
  Tensors feature_list_sparse_values;
  Tensors feature_list_sparse_shapes;
  Tensors feature_list_dense_values;
};
inline ParseSingleSequenceExampleOutputs ParseSingleSequenceExample(
    const Input& serialized, const Input& feature_list_dense_missing_assumed_empty,
    const InputList& context_sparse_keys, const InputList& context_dense_keys,
    const InputList& feature_list_sparse_keys, const InputList& feature_list_dense_keys,
    const InputList& context_dense_defaults, const Input& debug_name,
    const ParseSingleSequenceExampleOptions& options = {}) {
  const auto results =
      detail::OpCall("ParseSingleSequenceExample",
                     {{serialized, TF_STRING},
                      {feature_list_dense_missing_assumed_empty, TF_STRING},
                      {context_sparse_keys, TF_STRING},
                      {context_dense_keys, TF_STRING},
                      {feature_list_sparse_keys, TF_STRING},
                      {feature_list_dense_keys, TF_STRING},
                      {context_dense_defaults},
                      {debug_name, TF_STRING}})
          .Set("context_sparse_types", options.context_sparse_types)
          .Set("feature_list_dense_types", options.feature_list_dense_types)
          .Set("context_dense_shapes", options.context_dense_shapes)
          .Set("feature_list_sparse_types", options.feature_list_sparse_types)
          .Set("feature_list_dense_shapes", options.feature_list_dense_shapes)
          .Run({"context_sparse_indices", "context_sparse_values", "context_sparse_shapes",
                "context_dense_values", "feature_list_sparse_indices", "feature_list_sparse_values",
                "feature_list_sparse_shapes", "feature_list_dense_values"});
  return {results[0], results[1], results[2], results[3],
          results[4], results[5], results[6], results[7]};
}

inline Tensor ParseTensor(const Input& serialized, TF_DataType out_type) {
  return detail::OpCall("ParseTensor", {{serialized, TF_STRING}})
      .Set("out_type", out_type)
      .Result();
}

struct PartitionedCallOptions {
  std::string config = "";
  std::string config_proto = "";
  std::string executor_type = "";
};
inline Tensors PartitionedCall(const InputList& args, const std::vector<TF_DataType>& Tout,
                               const Function& f, const PartitionedCallOptions& options = {}) {
  return detail::OpCall("PartitionedCall", {{args}})
      .Set("Tout", Tout)
      .Set("f", f)
      .Set("config", options.config)
      .Set("config_proto", options.config_proto)
      .Set("executor_type", options.executor_type)
      .Run({"output"})[0];
}

struct PlaceholderOptions {
  PartialShape shape = PartialShape::UnknownRank();
};
inline Tensor Placeholder(TF_DataType dtype, const PlaceholderOptions& options = {}) {
  return detail::OpCall("Placeholder", {}).Set("dtype", dtype).Set("shape", options.shape).Result();
}

inline Tensor PlaceholderV2(TF_DataType dtype, const PartialShape& shape) {
  return detail::OpCall("PlaceholderV2", {}).Set("dtype", dtype).Set("shape", shape).Result();
}

inline Tensor PlaceholderWithDefault(const Input& input, const PartialShape& shape) {
  return detail::OpCall("PlaceholderWithDefault", {{input, "dtype"}}).Set("shape", shape).Result();
}

inline Tensor Polygamma(const Input& a, const Input& x) {
  return detail::OpCall("Polygamma", {{a, "T"}, {x, "T"}}).Result();
}

inline Tensor PopulationCount(const Input& x) {
  return detail::OpCall("PopulationCount", {{x, "T"}}).Result();
}

inline Tensor Pow(const Input& x, const Input& y) {
  return detail::OpCall("Pow", {{x, "T"}, {y, "T"}}).Result();
}

struct PrefetchDatasetOptions {
  int64_t slack_period = 0;
  bool legacy_autotune = true;
  int64_t buffer_size_min = 0;
  std::string metadata = "";
};
inline Tensor PrefetchDataset(const Input& input_dataset, const Input& buffer_size,
                              const std::vector<TF_DataType>& output_types,
                              const std::vector<PartialShape>& output_shapes,
                              const PrefetchDatasetOptions& options = {}) {
  return detail::OpCall("PrefetchDataset", {{input_dataset, TF_VARIANT}, {buffer_size, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("slack_period", options.slack_period)
      .Set("legacy_autotune", options.legacy_autotune)
      .Set("buffer_size_min", options.buffer_size_min)
      .Set("metadata", options.metadata)
      .Result();
}

struct PreventGradientOptions {
  std::string message = "";
};
inline Tensor PreventGradient(const Input& input, const PreventGradientOptions& options = {}) {
  return detail::OpCall("PreventGradient", {{input, "T"}}).Set("message", options.message).Result();
}

struct PrintOptions {
  std::string message = "";
  int64_t first_n = -1;
  int64_t summarize = 3;
};
inline Tensor Print(const Input& input, const InputList& data, const PrintOptions& options = {}) {
  return detail::OpCall("Print", {{input, "T"}, {data}})
      .Set("message", options.message)
      .Set("first_n", options.first_n)
      .Set("summarize", options.summarize)
      .Result();
}

struct PrintV2Options {
  std::string output_stream = "stderr";
  std::string end = "\n";
};
inline void PrintV2(const Input& input, const PrintV2Options& options = {}) {
  detail::OpCall("PrintV2", {{input, TF_STRING}})
      .Set("output_stream", options.output_stream)
      .Set("end", options.end)
      .Run({});
}

inline Tensor PrivateThreadPoolDataset(const Input& input_dataset, const Input& num_threads,
                                       const std::vector<TF_DataType>& output_types,
                                       const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("PrivateThreadPoolDataset",
                        {{input_dataset, TF_VARIANT}, {num_threads, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

struct ProdOptions {
  bool keep_dims = false;
};
inline Tensor Prod(const Input& input, const Input& reduction_indices,
                   const ProdOptions& options = {}) {
  return detail::OpCall("Prod", {{input, "T"}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

struct QrOptions {
  bool full_matrices = false;
};
struct QrOutputs {
  Tensor q;
  Tensor r;
};
inline QrOutputs Qr(const Input& input, const QrOptions& options = {}) {
  const auto results = detail::OpCall("Qr", {{input, "T"}})
                           .Set("full_matrices", options.full_matrices)
                           .Run({"q", "r"});
  return {results[0][0], results[1][0]};
}

struct QuantizeAndDequantizeV2Options {
  bool signed_input = true;
  int64_t num_bits = 8;
  bool range_given = false;
  std::string round_mode = "HALF_TO_EVEN";
  bool narrow_range = false;
  int64_t axis = -1;
};
inline Tensor QuantizeAndDequantizeV2(const Input& input, const Input& input_min,
                                      const Input& input_max,
                                      const QuantizeAndDequantizeV2Options& options = {}) {
  return detail::OpCall("QuantizeAndDequantizeV2",
                        {{input, "T"}, {input_min, "T"}, {input_max, "T"}})
      .Set("signed_input", options.signed_input)
      .Set("num_bits", options.num_bits)
      .Set("range_given", options.range_given)
      .Set("round_mode", options.round_mode)
      .Set("narrow_range", options.narrow_range)
      .Set("axis", options.axis)
      .Result();
}

struct QuantizeAndDequantizeV3Options {
  bool signed_input = true;
  bool range_given = true;
  bool narrow_range = false;
  int64_t axis = -1;
};
inline Tensor QuantizeAndDequantizeV3(const Input& input, const Input& input_min,
                                      const Input& input_max, const Input& num_bits,
                                      const QuantizeAndDequantizeV3Options& options = {}) {
  return detail::OpCall("QuantizeAndDequantizeV3",
                        {{input, "T"}, {input_min, "T"}, {input_max, "T"}, {num_bits, TF_INT32}})
      .Set("signed_input", options.signed_input)
      .Set("range_given", options.range_given)
      .Set("narrow_range", options.narrow_range)
      .Set("axis", options.axis)
      .Result();
}

struct QuantizeAndDequantizeV4Options {
  bool signed_input = true;
  int64_t num_bits = 8;
  bool range_given = false;
  std::string round_mode = "HALF_TO_EVEN";
  bool narrow_range = false;
  int64_t axis = -1;
};
inline Tensor QuantizeAndDequantizeV4(const Input& input, const Input& input_min,
                                      const Input& input_max,
                                      const QuantizeAndDequantizeV4Options& options = {}) {
  return detail::OpCall("QuantizeAndDequantizeV4",
                        {{input, "T"}, {input_min, "T"}, {input_max, "T"}})
      .Set("signed_input", options.signed_input)
      .Set("num_bits", options.num_bits)
      .Set("range_given", options.range_given)
      .Set("round_mode", options.round_mode)
      .Set("narrow_range", options.narrow_range)
      .Set("axis", options.axis)
      .Result();
}

struct QuantizeAndDequantizeV4GradOptions {
  int64_t axis = -1;
};
struct QuantizeAndDequantizeV4GradOutputs {
  Tensor input_backprop;
  Tensor input_min_backprop;
  Tensor input_max_backprop;
};
inline QuantizeAndDequantizeV4GradOutputs QuantizeAndDequantizeV4Grad(
    const Input& gradients, const Input& input, const Input& input_min, const Input& input_max,
    const QuantizeAndDequantizeV4GradOptions& options = {}) {
  const auto results =
      detail::OpCall("QuantizeAndDequantizeV4Grad",
                     {{gradients, "T"}, {input, "T"}, {input_min, "T"}, {input_max, "T"}})
          .Set("axis", options.axis)
          .Run({"input_backprop", "input_min_backprop", "input_max_backprop"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct QuantizeV2Options {
  std::string mode = "MIN_COMBINED";
  std::string round_mode = "HALF_AWAY_FROM_ZERO";
  bool narrow_range = false;
  int64_t axis = -1;
  float ensure_minimum_range = 0.01f;
};
struct QuantizeV2Outputs {
  Tensor output;
  Tensor output_min;
  Tensor output_max;
};
inline QuantizeV2Outputs QuantizeV2(const Input& input, const Input& min_range,
                                    const Input& max_range, TF_DataType T,
                                    const QuantizeV2Options& options = {}) {
  const auto results =
      detail::OpCall("QuantizeV2",
                     {{input, TF_FLOAT}, {min_range, TF_FLOAT}, {max_range, TF_FLOAT}})
          .Set("T", T)
          .Set("mode", options.mode)
          .Set("round_mode", options.round_mode)
          .Set("narrow_range", options.narrow_range)
          .Set("axis", options.axis)
          .Set("ensure_minimum_range", options.ensure_minimum_range)
          .Run({"output", "output_min", "output_max"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct RFFTOptions {
  TF_DataType Tcomplex = TF_COMPLEX64;
};
inline Tensor RFFT(const Input& input, const Input& fft_length, const RFFTOptions& options = {}) {
  return detail::OpCall("RFFT", {{input, "Treal", TF_FLOAT}, {fft_length, TF_INT32}})
      .Set("Tcomplex", options.Tcomplex)
      .Result();
}

struct RFFT2DOptions {
  TF_DataType Tcomplex = TF_COMPLEX64;
};
inline Tensor RFFT2D(const Input& input, const Input& fft_length,
                     const RFFT2DOptions& options = {}) {
  return detail::OpCall("RFFT2D", {{input, "Treal", TF_FLOAT}, {fft_length, TF_INT32}})
      .Set("Tcomplex", options.Tcomplex)
      .Result();
}

struct RFFT3DOptions {
  TF_DataType Tcomplex = TF_COMPLEX64;
};
inline Tensor RFFT3D(const Input& input, const Input& fft_length,
                     const RFFT3DOptions& options = {}) {
  return detail::OpCall("RFFT3D", {{input, "Treal", TF_FLOAT}, {fft_length, TF_INT32}})
      .Set("Tcomplex", options.Tcomplex)
      .Result();
}

inline Tensor RGBToHSV(const Input& images) {
  return detail::OpCall("RGBToHSV", {{images, "T", TF_FLOAT}}).Result();
}

struct RaggedBincountOptions {
  bool binary_output = false;
};
inline Tensor RaggedBincount(const Input& splits, const Input& values, const Input& size,
                             const Input& weights, const RaggedBincountOptions& options = {}) {
  return detail::OpCall("RaggedBincount",
                        {{splits, TF_INT64}, {values, "Tidx"}, {size, "Tidx"}, {weights, "T"}})
      .Set("binary_output", options.binary_output)
      .Result();
}

struct RaggedCountSparseOutputOptions {
  int64_t minlength = -1;
  int64_t maxlength = -1;
};
struct RaggedCountSparseOutputOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_dense_shape;
};
inline RaggedCountSparseOutputOutputs RaggedCountSparseOutput(
    const Input& splits, const Input& values, const Input& weights, bool binary_output,
    const RaggedCountSparseOutputOptions& options = {}) {
  const auto results = detail::OpCall("RaggedCountSparseOutput",
                                      {{splits, TF_INT64}, {values, "T"}, {weights, "output_type"}})
                           .Set("minlength", options.minlength)
                           .Set("maxlength", options.maxlength)
                           .Set("binary_output", binary_output)
                           .Run({"output_indices", "output_values", "output_dense_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct RaggedCrossOutputs {
  Tensor output_values;
  Tensor output_row_splits;
};
inline RaggedCrossOutputs RaggedCross(const InputList& ragged_values,
                                      const InputList& ragged_row_splits,
                                      const InputList& sparse_indices,
                                      const InputList& sparse_values, const InputList& sparse_shape,
                                      const InputList& dense_inputs, const std::string& input_order,
                                      bool hashed_output, int64_t num_buckets, int64_t hash_key,
                                      TF_DataType out_values_type,
                                      TF_DataType out_row_splits_type) {
  const auto results = detail::OpCall("RaggedCross", {{ragged_values},
                                                      {ragged_row_splits},
                                                      {sparse_indices, TF_INT64},
                                                      {sparse_values},
                                                      {sparse_shape, TF_INT64},
                                                      {dense_inputs}})
                           .Set("input_order", input_order)
                           .Set("hashed_output", hashed_output)
                           .Set("num_buckets", num_buckets)
                           .Set("hash_key", hash_key)
                           .Set("out_values_type", out_values_type)
                           .Set("out_row_splits_type", out_row_splits_type)
                           .Run({"output_values", "output_row_splits"});
  return {results[0][0], results[1][0]};
}

struct RaggedFillEmptyRowsOutputs {
  Tensor output_value_rowids;
  Tensor output_values;
  Tensor empty_row_indicator;
  Tensor reverse_index_map;
};
inline RaggedFillEmptyRowsOutputs RaggedFillEmptyRows(const Input& value_rowids,
                                                      const Input& values, const Input& nrows,
                                                      const Input& default_value) {
  const auto results =
      detail::OpCall(
          "RaggedFillEmptyRows",
          {{value_rowids, TF_INT64}, {values, "T"}, {nrows, TF_INT64}, {default_value, "T"}})
          .Run(
              {"output_value_rowids", "output_values", "empty_row_indicator", "reverse_index_map"});
  return {results[0][0], results[1][0], results[2][0], results[3][0]};
}

struct RaggedFillEmptyRowsGradOutputs {
  Tensor d_values;
  Tensor d_default_value;
};
inline RaggedFillEmptyRowsGradOutputs RaggedFillEmptyRowsGrad(const Input& reverse_index_map,
                                                              const Input& grad_values) {
  const auto results =
      detail::OpCall("RaggedFillEmptyRowsGrad", {{reverse_index_map, TF_INT64}, {grad_values, "T"}})
          .Run({"d_values", "d_default_value"});
  return {results[0][0], results[1][0]};
}

struct RaggedGatherOutputs {
  Tensors output_nested_splits;
  Tensor output_dense_values;
};
inline RaggedGatherOutputs RaggedGather(const InputList& params_nested_splits,
                                        const Input& params_dense_values, const Input& indices,
                                        int64_t OUTPUT_RAGGED_RANK) {
  const auto results = detail::OpCall("RaggedGather", {{params_nested_splits, "Tsplits", TF_INT64},
                                                       {params_dense_values, "Tvalues"},
                                                       {indices, "Tindices"}})
                           .Set("OUTPUT_RAGGED_RANK", OUTPUT_RAGGED_RANK)
                           .Run({"output_nested_splits", "output_dense_values"});
  return {results[0], results[1][0]};
}

struct RaggedRangeOptions {
  TF_DataType Tsplits = TF_INT64;
};
struct RaggedRangeOutputs {
  Tensor rt_nested_splits;
  Tensor rt_dense_values;
};
inline RaggedRangeOutputs RaggedRange(const Input& starts, const Input& limits, const Input& deltas,
                                      const RaggedRangeOptions& options = {}) {
  const auto results = detail::OpCall("RaggedRange", {{starts, "T"}, {limits, "T"}, {deltas, "T"}})
                           .Set("Tsplits", options.Tsplits)
                           .Run({"rt_nested_splits", "rt_dense_values"});
  return {results[0][0], results[1][0]};
}

struct RaggedTensorFromVariantOptions {
  TF_DataType Tsplits = TF_INT64;
};
struct RaggedTensorFromVariantOutputs {
  Tensors output_nested_splits;
  Tensor output_dense_values;
};
inline RaggedTensorFromVariantOutputs RaggedTensorFromVariant(
    const Input& encoded_ragged, int64_t input_ragged_rank, int64_t output_ragged_rank,
    TF_DataType Tvalues, const RaggedTensorFromVariantOptions& options = {}) {
  const auto results = detail::OpCall("RaggedTensorFromVariant", {{encoded_ragged, TF_VARIANT}})
                           .Set("input_ragged_rank", input_ragged_rank)
                           .Set("output_ragged_rank", output_ragged_rank)
                           .Set("Tvalues", Tvalues)
                           .Set("Tsplits", options.Tsplits)
                           .Run({"output_nested_splits", "output_dense_values"});
  return {results[0], results[1][0]};
}

struct RaggedTensorToSparseOutputs {
  Tensor sparse_indices;
  Tensor sparse_values;
  Tensor sparse_dense_shape;
};
inline RaggedTensorToSparseOutputs RaggedTensorToSparse(const InputList& rt_nested_splits,
                                                        const Input& rt_dense_values) {
  const auto results =
      detail::OpCall("RaggedTensorToSparse",
                     {{rt_nested_splits, "Tsplits", TF_INT64}, {rt_dense_values, "T"}})
          .Run({"sparse_indices", "sparse_values", "sparse_dense_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor RaggedTensorToTensor(const Input& shape, const Input& values,
                                   const Input& default_value,
                                   const InputList& row_partition_tensors,
                                   const std::vector<std::string>& row_partition_types) {
  return detail::OpCall("RaggedTensorToTensor", {{shape, "Tshape"},
                                                 {values, "T"},
                                                 {default_value, "T"},
                                                 {row_partition_tensors, "Tindex"}})
      .Set("row_partition_types", row_partition_types)
      .Result();
}

inline Tensor RaggedTensorToVariant(const InputList& rt_nested_splits, const Input& rt_dense_values,
                                    bool batched_input) {
  return detail::OpCall("RaggedTensorToVariant",
                        {{rt_nested_splits, "Tsplits", TF_INT64}, {rt_dense_values, "Tvalues"}})
      .Set("batched_input", batched_input)
      .Result();
}

inline Tensor RaggedTensorToVariantGradient(const Input& encoded_ragged_grad,
                                            const Input& row_splits,
                                            const Input& dense_values_shape, TF_DataType Tvalues) {
  return detail::OpCall("RaggedTensorToVariantGradient", {{encoded_ragged_grad, TF_VARIANT},
                                                          {row_splits, "Tsplits", TF_INT64},
                                                          {dense_values_shape, TF_INT32}})
      .Set("Tvalues", Tvalues)
      .Result();
}

struct RandomGammaOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
inline Tensor RandomGamma(const Input& shape, const Input& alpha,
                          const RandomGammaOptions& options = {}) {
  return detail::OpCall("RandomGamma", {{shape, "S"}, {alpha, "T"}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Result();
}

inline Tensor RandomGammaGrad(const Input& alpha, const Input& sample) {
  return detail::OpCall("RandomGammaGrad", {{alpha, "T"}, {sample, "T"}}).Result();
}

struct RandomPoissonV2Options {
  int64_t seed = 0;
  int64_t seed2 = 0;
  TF_DataType dtype = TF_INT64;
};
inline Tensor RandomPoissonV2(const Input& shape, const Input& rate,
                              const RandomPoissonV2Options& options = {}) {
  return detail::OpCall("RandomPoissonV2", {{shape, "S"}, {rate, "R", TF_DOUBLE}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Set("dtype", options.dtype)
      .Result();
}

struct RandomShuffleOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
inline Tensor RandomShuffle(const Input& value, const RandomShuffleOptions& options = {}) {
  return detail::OpCall("RandomShuffle", {{value, "T"}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Result();
}

struct RandomStandardNormalOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
inline Tensor RandomStandardNormal(const Input& shape, TF_DataType dtype,
                                   const RandomStandardNormalOptions& options = {}) {
  return detail::OpCall("RandomStandardNormal", {{shape, "T"}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Set("dtype", dtype)
      .Result();
}

struct RandomUniformOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
inline Tensor RandomUniform(const Input& shape, TF_DataType dtype,
                            const RandomUniformOptions& options = {}) {
  return detail::OpCall("RandomUniform", {{shape, "T"}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Set("dtype", dtype)
      .Result();
}

struct RandomUniformIntOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
inline Tensor RandomUniformInt(const Input& shape, const Input& minval, const Input& maxval,
                               const RandomUniformIntOptions& options = {}) {
  return detail::OpCall("RandomUniformInt", {{shape, "T"}, {minval, "Tout"}, {maxval, "Tout"}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Result();
}

inline Tensor Range(const Input& start, const Input& limit, const Input& delta) {
  return detail::OpCall("Range", {{start, "Tidx"}, {limit, "Tidx"}, {delta, "Tidx"}}).Result();
}

struct RangeDatasetOptions {
  std::string metadata = "";
  bool replicate_on_split = false;
};
inline Tensor RangeDataset(const Input& start, const Input& stop, const Input& step,
                           const std::vector<TF_DataType>& output_types,
                           const std::vector<PartialShape>& output_shapes,
                           const RangeDatasetOptions& options = {}) {
  return detail::OpCall("RangeDataset", {{start, TF_INT64}, {stop, TF_INT64}, {step, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Set("replicate_on_split", options.replicate_on_split)
      .Result();
}

inline Tensor Rank(const Input& input) { return detail::OpCall("Rank", {{input, "T"}}).Result(); }

inline Tensor ReadFile(const Input& filename) {
  return detail::OpCall("ReadFile", {{filename, TF_STRING}}).Result();
}

inline Tensor ReadVariableOp(const Input& resource, TF_DataType dtype) {
  return detail::OpCall("ReadVariableOp", {{resource, TF_RESOURCE}}).Set("dtype", dtype).Result();
}

struct RealOptions {
  TF_DataType Tout = TF_FLOAT;
};
inline Tensor Real(const Input& input, const RealOptions& options = {}) {
  return detail::OpCall("Real", {{input, "T", TF_COMPLEX64}}).Set("Tout", options.Tout).Result();
}

inline Tensor RealDiv(const Input& x, const Input& y) {
  return detail::OpCall("RealDiv", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor Reciprocal(const Input& x) {
  return detail::OpCall("Reciprocal", {{x, "T"}}).Result();
}

inline Tensor ReciprocalGrad(const Input& y, const Input& dy) {
  return detail::OpCall("ReciprocalGrad", {{y, "T"}, {dy, "T"}}).Result();
}

struct ReduceDatasetOptions {
  bool use_inter_op_parallelism = true;
  std::string metadata = "";
};
inline Tensors ReduceDataset(const Input& input_dataset, const InputList& initial_state,
                             const InputList& other_arguments, const Function& f,
                             const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes,
                             const ReduceDatasetOptions& options = {}) {
  return detail::OpCall("ReduceDataset",
                        {{input_dataset, TF_VARIANT}, {initial_state}, {other_arguments}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("use_inter_op_parallelism", options.use_inter_op_parallelism)
      .Set("metadata", options.metadata)
      .Run({"components"})[0];
}

struct ReduceJoinOptions {
  bool keep_dims = false;
  std::string separator = "";
};
inline Tensor ReduceJoin(const Input& inputs, const Input& reduction_indices,
                         const ReduceJoinOptions& options = {}) {
  return detail::OpCall("ReduceJoin", {{inputs, TF_STRING}, {reduction_indices, TF_INT32}})
      .Set("keep_dims", options.keep_dims)
      .Set("separator", options.separator)
      .Result();
}

struct RefEnterOptions {
  bool is_constant = false;
  int64_t parallel_iterations = 10;
};
inline Tensor RefEnter(const Input& data, const std::string& frame_name,
                       const RefEnterOptions& options = {}) {
  return detail::OpCall("RefEnter", {{data, "T"}})
      .Set("frame_name", frame_name)
      .Set("is_constant", options.is_constant)
      .Set("parallel_iterations", options.parallel_iterations)
      .Result();
}

inline Tensor RefExit(const Input& data) {
  return detail::OpCall("RefExit", {{data, "T"}}).Result();
}

inline Tensor RefIdentity(const Input& input) {
  return detail::OpCall("RefIdentity", {{input, "T"}}).Result();
}

struct RefMergeOutputs {
  Tensor output;
  Tensor value_index;
};
inline RefMergeOutputs RefMerge(const InputList& inputs) {
  const auto results = detail::OpCall("RefMerge", {{inputs, "T"}}).Run({"output", "value_index"});
  return {results[0][0], results[1][0]};
}

inline Tensor RefNextIteration(const Input& data) {
  return detail::OpCall("RefNextIteration", {{data, "T"}}).Result();
}

inline Tensor RefSelect(const Input& index, const InputList& inputs) {
  return detail::OpCall("RefSelect", {{index, TF_INT32}, {inputs, "T"}}).Result();
}

struct RefSwitchOutputs {
  Tensor output_false;
  Tensor output_true;
};
inline RefSwitchOutputs RefSwitch(const Input& data, const Input& pred) {
  const auto results = detail::OpCall("RefSwitch", {{data, "T"}, {pred, TF_BOOL}})
                           .Run({"output_false", "output_true"});
  return {results[0][0], results[1][0]};
}

inline Tensor RegexFullMatch(const Input& input, const Input& pattern) {
  return detail::OpCall("RegexFullMatch", {{input, TF_STRING}, {pattern, TF_STRING}}).Result();
}

struct RegexReplaceOptions {
  bool replace_global = true;
};
inline Tensor RegexReplace(const Input& input, const Input& pattern, const Input& rewrite,
                           const RegexReplaceOptions& options = {}) {
  return detail::OpCall("RegexReplace",
                        {{input, TF_STRING}, {pattern, TF_STRING}, {rewrite, TF_STRING}})
      .Set("replace_global", options.replace_global)
      .Result();
}

inline Tensor Relu(const Input& features) {
  return detail::OpCall("Relu", {{features, "T"}}).Result();
}

inline Tensor Relu6(const Input& features) {
  return detail::OpCall("Relu6", {{features, "T"}}).Result();
}

inline Tensor Relu6Grad(const Input& gradients, const Input& features) {
  return detail::OpCall("Relu6Grad", {{gradients, "T"}, {features, "T"}}).Result();
}

inline Tensor ReluGrad(const Input& gradients, const Input& features) {
  return detail::OpCall("ReluGrad", {{gradients, "T"}, {features, "T"}}).Result();
}

struct RepeatDatasetOptions {
  std::string metadata = "";
};
inline Tensor RepeatDataset(const Input& input_dataset, const Input& count,
                            const std::vector<TF_DataType>& output_types,
                            const std::vector<PartialShape>& output_shapes,
                            const RepeatDatasetOptions& options = {}) {
  return detail::OpCall("RepeatDataset", {{input_dataset, TF_VARIANT}, {count, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Reshape(const Input& tensor, const Input& shape) {
  return detail::OpCall("Reshape", {{tensor, "T"}, {shape, "Tshape"}}).Result();
}

struct ResizeAreaOptions {
  bool align_corners = false;
};
inline Tensor ResizeArea(const Input& images, const Input& size,
                         const ResizeAreaOptions& options = {}) {
  return detail::OpCall("ResizeArea", {{images, "T"}, {size, TF_INT32}})
      .Set("align_corners", options.align_corners)
      .Result();
}

struct ResizeBicubicOptions {
  bool align_corners = false;
  bool half_pixel_centers = false;
};
inline Tensor ResizeBicubic(const Input& images, const Input& size,
                            const ResizeBicubicOptions& options = {}) {
  return detail::OpCall("ResizeBicubic", {{images, "T"}, {size, TF_INT32}})
      .Set("align_corners", options.align_corners)
      .Set("half_pixel_centers", options.half_pixel_centers)
      .Result();
}

struct ResizeBicubicGradOptions {
  bool align_corners = false;
  bool half_pixel_centers = false;
};
inline Tensor ResizeBicubicGrad(const Input& grads, const Input& original_image,
                                const ResizeBicubicGradOptions& options = {}) {
  return detail::OpCall("ResizeBicubicGrad", {{grads, TF_FLOAT}, {original_image, "T"}})
      .Set("align_corners", options.align_corners)
      .Set("half_pixel_centers", options.half_pixel_centers)
      .Result();
}

struct ResizeBilinearOptions {
  bool align_corners = false;
  bool half_pixel_centers = false;
};
inline Tensor ResizeBilinear(const Input& images, const Input& size,
                             const ResizeBilinearOptions& options = {}) {
  return detail::OpCall("ResizeBilinear", {{images, "T"}, {size, TF_INT32}})
      .Set("align_corners", options.align_corners)
      .Set("half_pixel_centers", options.half_pixel_centers)
      .Result();
}

struct ResizeBilinearGradOptions {
  bool align_corners = false;
  bool half_pixel_centers = false;
};
inline Tensor ResizeBilinearGrad(const Input& grads, const Input& original_image,
                                 const ResizeBilinearGradOptions& options = {}) {
  return detail::OpCall("ResizeBilinearGrad", {{grads, TF_FLOAT}, {original_image, "T"}})
      .Set("align_corners", options.align_corners)
      .Set("half_pixel_centers", options.half_pixel_centers)
      .Result();
}

struct ResizeNearestNeighborOptions {
  bool align_corners = false;
  bool half_pixel_centers = false;
};
inline Tensor ResizeNearestNeighbor(const Input& images, const Input& size,
                                    const ResizeNearestNeighborOptions& options = {}) {
  return detail::OpCall("ResizeNearestNeighbor", {{images, "T"}, {size, TF_INT32}})
      .Set("align_corners", options.align_corners)
      .Set("half_pixel_centers", options.half_pixel_centers)
      .Result();
}

struct ResizeNearestNeighborGradOptions {
  bool align_corners = false;
  bool half_pixel_centers = false;
};
inline Tensor ResizeNearestNeighborGrad(const Input& grads, const Input& size,
                                        const ResizeNearestNeighborGradOptions& options = {}) {
  return detail::OpCall("ResizeNearestNeighborGrad", {{grads, "T"}, {size, TF_INT32}})
      .Set("align_corners", options.align_corners)
      .Set("half_pixel_centers", options.half_pixel_centers)
      .Result();
}

struct ResourceApplyAdaMaxOptions {
  bool use_locking = false;
};
inline void ResourceApplyAdaMax(const Input& var, const Input& m, const Input& v,
                                const Input& beta1_power, const Input& lr, const Input& beta1,
                                const Input& beta2, const Input& epsilon, const Input& grad,
                                const ResourceApplyAdaMaxOptions& options = {}) {
  detail::OpCall("ResourceApplyAdaMax", {{var, TF_RESOURCE},
                                         {m, TF_RESOURCE},
                                         {v, TF_RESOURCE},
                                         {beta1_power, "T"},
                                         {lr, "T"},
                                         {beta1, "T"},
                                         {beta2, "T"},
                                         {epsilon, "T"},
                                         {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyAdadeltaOptions {
  bool use_locking = false;
};
inline void ResourceApplyAdadelta(const Input& var, const Input& accum, const Input& accum_update,
                                  const Input& lr, const Input& rho, const Input& epsilon,
                                  const Input& grad,
                                  const ResourceApplyAdadeltaOptions& options = {}) {
  detail::OpCall("ResourceApplyAdadelta", {{var, TF_RESOURCE},
                                           {accum, TF_RESOURCE},
                                           {accum_update, TF_RESOURCE},
                                           {lr, "T"},
                                           {rho, "T"},
                                           {epsilon, "T"},
                                           {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyAdagradOptions {
  bool use_locking = false;
  bool update_slots = true;
};
inline void ResourceApplyAdagrad(const Input& var, const Input& accum, const Input& lr,
                                 const Input& grad,
                                 const ResourceApplyAdagradOptions& options = {}) {
  detail::OpCall("ResourceApplyAdagrad",
                 {{var, TF_RESOURCE}, {accum, TF_RESOURCE}, {lr, "T"}, {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Run({});
}

struct ResourceApplyAdagradDAOptions {
  bool use_locking = false;
};
inline void ResourceApplyAdagradDA(const Input& var, const Input& gradient_accumulator,
                                   const Input& gradient_squared_accumulator, const Input& grad,
                                   const Input& lr, const Input& l1, const Input& l2,
                                   const Input& global_step,
                                   const ResourceApplyAdagradDAOptions& options = {}) {
  detail::OpCall("ResourceApplyAdagradDA", {{var, TF_RESOURCE},
                                            {gradient_accumulator, TF_RESOURCE},
                                            {gradient_squared_accumulator, TF_RESOURCE},
                                            {grad, "T"},
                                            {lr, "T"},
                                            {l1, "T"},
                                            {l2, "T"},
                                            {global_step, TF_INT64}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyAdagradV2Options {
  bool use_locking = false;
  bool update_slots = true;
};
inline void ResourceApplyAdagradV2(const Input& var, const Input& accum, const Input& lr,
                                   const Input& epsilon, const Input& grad,
                                   const ResourceApplyAdagradV2Options& options = {}) {
  detail::OpCall("ResourceApplyAdagradV2",
                 {{var, TF_RESOURCE}, {accum, TF_RESOURCE}, {lr, "T"}, {epsilon, "T"}, {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Run({});
}

struct ResourceApplyAdamOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline void ResourceApplyAdam(const Input& var, const Input& m, const Input& v,
                              const Input& beta1_power, const Input& beta2_power, const Input& lr,
                              const Input& beta1, const Input& beta2, const Input& epsilon,
                              const Input& grad, const ResourceApplyAdamOptions& options = {}) {
  detail::OpCall("ResourceApplyAdam", {{var, TF_RESOURCE},
                                       {m, TF_RESOURCE},
                                       {v, TF_RESOURCE},
                                       {beta1_power, "T"},
                                       {beta2_power, "T"},
                                       {lr, "T"},
                                       {beta1, "T"},
                                       {beta2, "T"},
                                       {epsilon, "T"},
                                       {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Run({});
}

struct ResourceApplyAdamWithAmsgradOptions {
  bool use_locking = false;
};
inline void ResourceApplyAdamWithAmsgrad(const Input& var, const Input& m, const Input& v,
                                         const Input& vhat, const Input& beta1_power,
                                         const Input& beta2_power, const Input& lr,
                                         const Input& beta1, const Input& beta2,
                                         const Input& epsilon, const Input& grad,
                                         const ResourceApplyAdamWithAmsgradOptions& options = {}) {
  detail::OpCall("ResourceApplyAdamWithAmsgrad", {{var, TF_RESOURCE},
                                                  {m, TF_RESOURCE},
                                                  {v, TF_RESOURCE},
                                                  {vhat, TF_RESOURCE},
                                                  {beta1_power, "T"},
                                                  {beta2_power, "T"},
                                                  {lr, "T"},
                                                  {beta1, "T"},
                                                  {beta2, "T"},
                                                  {epsilon, "T"},
                                                  {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyCenteredRMSPropOptions {
  bool use_locking = false;
};
inline void ResourceApplyCenteredRMSProp(const Input& var, const Input& mg, const Input& ms,
                                         const Input& mom, const Input& lr, const Input& rho,
                                         const Input& momentum, const Input& epsilon,
                                         const Input& grad,
                                         const ResourceApplyCenteredRMSPropOptions& options = {}) {
  detail::OpCall("ResourceApplyCenteredRMSProp", {{var, TF_RESOURCE},
                                                  {mg, TF_RESOURCE},
                                                  {ms, TF_RESOURCE},
                                                  {mom, TF_RESOURCE},
                                                  {lr, "T"},
                                                  {rho, "T"},
                                                  {momentum, "T"},
                                                  {epsilon, "T"},
                                                  {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyFtrlOptions {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline void ResourceApplyFtrl(const Input& var, const Input& accum, const Input& linear,
                              const Input& grad, const Input& lr, const Input& l1, const Input& l2,
                              const Input& lr_power, const ResourceApplyFtrlOptions& options = {}) {
  detail::OpCall("ResourceApplyFtrl", {{var, TF_RESOURCE},
                                       {accum, TF_RESOURCE},
                                       {linear, TF_RESOURCE},
                                       {grad, "T"},
                                       {lr, "T"},
                                       {l1, "T"},
                                       {l2, "T"},
                                       {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Run({});
}

struct ResourceApplyFtrlV2Options {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline void ResourceApplyFtrlV2(const Input& var, const Input& accum, const Input& linear,
                                const Input& grad, const Input& lr, const Input& l1,
                                const Input& l2, const Input& l2_shrinkage, const Input& lr_power,
                                const ResourceApplyFtrlV2Options& options = {}) {
  detail::OpCall("ResourceApplyFtrlV2", {{var, TF_RESOURCE},
                                         {accum, TF_RESOURCE},
                                         {linear, TF_RESOURCE},
                                         {grad, "T"},
                                         {lr, "T"},
                                         {l1, "T"},
                                         {l2, "T"},
                                         {l2_shrinkage, "T"},
                                         {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Run({});
}

struct ResourceApplyGradientDescentOptions {
  bool use_locking = false;
};
inline void ResourceApplyGradientDescent(const Input& var, const Input& alpha, const Input& delta,
                                         const ResourceApplyGradientDescentOptions& options = {}) {
  detail::OpCall("ResourceApplyGradientDescent", {{var, TF_RESOURCE}, {alpha, "T"}, {delta, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyKerasMomentumOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline void ResourceApplyKerasMomentum(const Input& var, const Input& accum, const Input& lr,
                                       const Input& grad, const Input& momentum,
                                       const ResourceApplyKerasMomentumOptions& options = {}) {
  detail::OpCall(
      "ResourceApplyKerasMomentum",
      {{var, TF_RESOURCE}, {accum, TF_RESOURCE}, {lr, "T"}, {grad, "T"}, {momentum, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Run({});
}

struct ResourceApplyMomentumOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline void ResourceApplyMomentum(const Input& var, const Input& accum, const Input& lr,
                                  const Input& grad, const Input& momentum,
                                  const ResourceApplyMomentumOptions& options = {}) {
  detail::OpCall(
      "ResourceApplyMomentum",
      {{var, TF_RESOURCE}, {accum, TF_RESOURCE}, {lr, "T"}, {grad, "T"}, {momentum, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Run({});
}

struct ResourceApplyProximalAdagradOptions {
  bool use_locking = false;
};
inline void ResourceApplyProximalAdagrad(const Input& var, const Input& accum, const Input& lr,
                                         const Input& l1, const Input& l2, const Input& grad,
                                         const ResourceApplyProximalAdagradOptions& options = {}) {
  detail::OpCall(
      "ResourceApplyProximalAdagrad",
      {{var, TF_RESOURCE}, {accum, TF_RESOURCE}, {lr, "T"}, {l1, "T"}, {l2, "T"}, {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyProximalGradientDescentOptions {
  bool use_locking = false;
};
inline void ResourceApplyProximalGradientDescent(
    const Input& var, const Input& alpha, const Input& l1, const Input& l2, const Input& delta,
    const ResourceApplyProximalGradientDescentOptions& options = {}) {
  detail::OpCall("ResourceApplyProximalGradientDescent",
                 {{var, TF_RESOURCE}, {alpha, "T"}, {l1, "T"}, {l2, "T"}, {delta, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceApplyRMSPropOptions {
  bool use_locking = false;
};
inline void ResourceApplyRMSProp(const Input& var, const Input& ms, const Input& mom,
                                 const Input& lr, const Input& rho, const Input& momentum,
                                 const Input& epsilon, const Input& grad,
                                 const ResourceApplyRMSPropOptions& options = {}) {
  detail::OpCall("ResourceApplyRMSProp", {{var, TF_RESOURCE},
                                          {ms, TF_RESOURCE},
                                          {mom, TF_RESOURCE},
                                          {lr, "T"},
                                          {rho, "T"},
                                          {momentum, "T"},
                                          {epsilon, "T"},
                                          {grad, "T"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

inline Tensor ResourceCountUpTo(const Input& resource, int64_t limit, TF_DataType T) {
  return detail::OpCall("ResourceCountUpTo", {{resource, TF_RESOURCE}})
      .Set("limit", limit)
      .Set("T", T)
      .Result();
}

struct ResourceGatherOptions {
  int64_t batch_dims = 0;
  bool validate_indices = true;
};
inline Tensor ResourceGather(const Input& resource, const Input& indices, TF_DataType dtype,
                             const ResourceGatherOptions& options = {}) {
  return detail::OpCall("ResourceGather", {{resource, TF_RESOURCE}, {indices, "Tindices"}})
      .Set("batch_dims", options.batch_dims)
      .Set("validate_indices", options.validate_indices)
      .Set("dtype", dtype)
      .Result();
}

inline Tensor ResourceGatherNd(const Input& resource, const Input& indices, TF_DataType dtype) {
  return detail::OpCall("ResourceGatherNd", {{resource, TF_RESOURCE}, {indices, "Tindices"}})
      .Set("dtype", dtype)
      .Result();
}

inline void ResourceScatterAdd(const Input& resource, const Input& indices, const Input& updates) {
  detail::OpCall("ResourceScatterAdd",
                 {{resource, TF_RESOURCE}, {indices, "Tindices"}, {updates, "dtype"}})
      .Run({});
}

inline void ResourceScatterDiv(const Input& resource, const Input& indices, const Input& updates) {
  detail::OpCall("ResourceScatterDiv",
                 {{resource, TF_RESOURCE}, {indices, "Tindices"}, {updates, "dtype"}})
      .Run({});
}

inline void ResourceScatterMax(const Input& resource, const Input& indices, const Input& updates) {
  detail::OpCall("ResourceScatterMax",
                 {{resource, TF_RESOURCE}, {indices, "Tindices"}, {updates, "dtype"}})
      .Run({});
}

inline void ResourceScatterMin(const Input& resource, const Input& indices, const Input& updates) {
  detail::OpCall("ResourceScatterMin",
                 {{resource, TF_RESOURCE}, {indices, "Tindices"}, {updates, "dtype"}})
      .Run({});
}

inline void ResourceScatterMul(const Input& resource, const Input& indices, const Input& updates) {
  detail::OpCall("ResourceScatterMul",
                 {{resource, TF_RESOURCE}, {indices, "Tindices"}, {updates, "dtype"}})
      .Run({});
}

struct ResourceScatterNdAddOptions {
  bool use_locking = true;
  std::string bad_indices_policy = "";
};
inline void ResourceScatterNdAdd(const Input& ref, const Input& indices, const Input& updates,
                                 const ResourceScatterNdAddOptions& options = {}) {
  detail::OpCall("ResourceScatterNdAdd",
                 {{ref, TF_RESOURCE}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Run({});
}

struct ResourceScatterNdMaxOptions {
  bool use_locking = true;
  std::string bad_indices_policy = "";
};
inline void ResourceScatterNdMax(const Input& ref, const Input& indices, const Input& updates,
                                 const ResourceScatterNdMaxOptions& options = {}) {
  detail::OpCall("ResourceScatterNdMax",
                 {{ref, TF_RESOURCE}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Run({});
}

struct ResourceScatterNdMinOptions {
  bool use_locking = true;
  std::string bad_indices_policy = "";
};
inline void ResourceScatterNdMin(const Input& ref, const Input& indices, const Input& updates,
                                 const ResourceScatterNdMinOptions& options = {}) {
  detail::OpCall("ResourceScatterNdMin",
                 {{ref, TF_RESOURCE}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Run({});
}

struct ResourceScatterNdSubOptions {
  bool use_locking = true;
  std::string bad_indices_policy = "";
};
inline void ResourceScatterNdSub(const Input& ref, const Input& indices, const Input& updates,
                                 const ResourceScatterNdSubOptions& options = {}) {
  detail::OpCall("ResourceScatterNdSub",
                 {{ref, TF_RESOURCE}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Run({});
}

struct ResourceScatterNdUpdateOptions {
  bool use_locking = true;
  std::string bad_indices_policy = "";
};
inline void ResourceScatterNdUpdate(const Input& ref, const Input& indices, const Input& updates,
                                    const ResourceScatterNdUpdateOptions& options = {}) {
  detail::OpCall("ResourceScatterNdUpdate",
                 {{ref, TF_RESOURCE}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Run({});
}

inline void ResourceScatterSub(const Input& resource, const Input& indices, const Input& updates) {
  detail::OpCall("ResourceScatterSub",
                 {{resource, TF_RESOURCE}, {indices, "Tindices"}, {updates, "dtype"}})
      .Run({});
}

inline void ResourceScatterUpdate(const Input& resource, const Input& indices,
                                  const Input& updates) {
  detail::OpCall("ResourceScatterUpdate",
                 {{resource, TF_RESOURCE}, {indices, "Tindices"}, {updates, "dtype"}})
      .Run({});
}

struct ResourceSparseApplyAdadeltaOptions {
  bool use_locking = false;
};
inline void ResourceSparseApplyAdadelta(const Input& var, const Input& accum,
                                        const Input& accum_update, const Input& lr,
                                        const Input& rho, const Input& epsilon, const Input& grad,
                                        const Input& indices,
                                        const ResourceSparseApplyAdadeltaOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyAdadelta", {{var, TF_RESOURCE},
                                                 {accum, TF_RESOURCE},
                                                 {accum_update, TF_RESOURCE},
                                                 {lr, "T"},
                                                 {rho, "T"},
                                                 {epsilon, "T"},
                                                 {grad, "T"},
                                                 {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceSparseApplyAdagradOptions {
  bool use_locking = false;
  bool update_slots = true;
};
inline void ResourceSparseApplyAdagrad(const Input& var, const Input& accum, const Input& lr,
                                       const Input& grad, const Input& indices,
                                       const ResourceSparseApplyAdagradOptions& options = {}) {
  detail::OpCall(
      "ResourceSparseApplyAdagrad",
      {{var, TF_RESOURCE}, {accum, TF_RESOURCE}, {lr, "T"}, {grad, "T"}, {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Run({});
}

struct ResourceSparseApplyAdagradDAOptions {
  bool use_locking = false;
};
inline void ResourceSparseApplyAdagradDA(const Input& var, const Input& gradient_accumulator,
                                         const Input& gradient_squared_accumulator,
                                         const Input& grad, const Input& indices, const Input& lr,
                                         const Input& l1, const Input& l2, const Input& global_step,
                                         const ResourceSparseApplyAdagradDAOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyAdagradDA", {{var, TF_RESOURCE},
                                                  {gradient_accumulator, TF_RESOURCE},
                                                  {gradient_squared_accumulator, TF_RESOURCE},
                                                  {grad, "T"},
                                                  {indices, "Tindices"},
                                                  {lr, "T"},
                                                  {l1, "T"},
                                                  {l2, "T"},
                                                  {global_step, TF_INT64}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceSparseApplyAdagradV2Options {
  bool use_locking = false;
  bool update_slots = true;
};
inline void ResourceSparseApplyAdagradV2(const Input& var, const Input& accum, const Input& lr,
                                         const Input& epsilon, const Input& grad,
                                         const Input& indices,
                                         const ResourceSparseApplyAdagradV2Options& options = {}) {
  detail::OpCall("ResourceSparseApplyAdagradV2", {{var, TF_RESOURCE},
                                                  {accum, TF_RESOURCE},
                                                  {lr, "T"},
                                                  {epsilon, "T"},
                                                  {grad, "T"},
                                                  {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Run({});
}

struct ResourceSparseApplyCenteredRMSPropOptions {
  bool use_locking = false;
};
inline void ResourceSparseApplyCenteredRMSProp(
    const Input& var, const Input& mg, const Input& ms, const Input& mom, const Input& lr,
    const Input& rho, const Input& momentum, const Input& epsilon, const Input& grad,
    const Input& indices, const ResourceSparseApplyCenteredRMSPropOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyCenteredRMSProp", {{var, TF_RESOURCE},
                                                        {mg, TF_RESOURCE},
                                                        {ms, TF_RESOURCE},
                                                        {mom, TF_RESOURCE},
                                                        {lr, "T"},
                                                        {rho, "T"},
                                                        {momentum, "T"},
                                                        {epsilon, "T"},
                                                        {grad, "T"},
                                                        {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceSparseApplyFtrlOptions {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline void ResourceSparseApplyFtrl(const Input& var, const Input& accum, const Input& linear,
                                    const Input& grad, const Input& indices, const Input& lr,
                                    const Input& l1, const Input& l2, const Input& lr_power,
                                    const ResourceSparseApplyFtrlOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyFtrl", {{var, TF_RESOURCE},
                                             {accum, TF_RESOURCE},
                                             {linear, TF_RESOURCE},
                                             {grad, "T"},
                                             {indices, "Tindices"},
                                             {lr, "T"},
                                             {l1, "T"},
                                             {l2, "T"},
                                             {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Run({});
}

struct ResourceSparseApplyFtrlV2Options {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline void ResourceSparseApplyFtrlV2(const Input& var, const Input& accum, const Input& linear,
                                      const Input& grad, const Input& indices, const Input& lr,
                                      const Input& l1, const Input& l2, const Input& l2_shrinkage,
                                      const Input& lr_power,
                                      const ResourceSparseApplyFtrlV2Options& options = {}) {
  detail::OpCall("ResourceSparseApplyFtrlV2", {{var, TF_RESOURCE},
                                               {accum, TF_RESOURCE},
                                               {linear, TF_RESOURCE},
                                               {grad, "T"},
                                               {indices, "Tindices"},
                                               {lr, "T"},
                                               {l1, "T"},
                                               {l2, "T"},
                                               {l2_shrinkage, "T"},
                                               {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Run({});
}

struct ResourceSparseApplyKerasMomentumOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline void ResourceSparseApplyKerasMomentum(
    const Input& var, const Input& accum, const Input& lr, const Input& grad, const Input& indices,
    const Input& momentum, const ResourceSparseApplyKerasMomentumOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyKerasMomentum", {{var, TF_RESOURCE},
                                                      {accum, TF_RESOURCE},
                                                      {lr, "T"},
                                                      {grad, "T"},
                                                      {indices, "Tindices"},
                                                      {momentum, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Run({});
}

struct ResourceSparseApplyMomentumOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline void ResourceSparseApplyMomentum(const Input& var, const Input& accum, const Input& lr,
                                        const Input& grad, const Input& indices,
                                        const Input& momentum,
                                        const ResourceSparseApplyMomentumOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyMomentum", {{var, TF_RESOURCE},
                                                 {accum, TF_RESOURCE},
                                                 {lr, "T"},
                                                 {grad, "T"},
                                                 {indices, "Tindices"},
                                                 {momentum, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Run({});
}

struct ResourceSparseApplyProximalAdagradOptions {
  bool use_locking = false;
};
inline void ResourceSparseApplyProximalAdagrad(
    const Input& var, const Input& accum, const Input& lr, const Input& l1, const Input& l2,
    const Input& grad, const Input& indices,
    const ResourceSparseApplyProximalAdagradOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyProximalAdagrad", {{var, TF_RESOURCE},
                                                        {accum, TF_RESOURCE},
                                                        {lr, "T"},
                                                        {l1, "T"},
                                                        {l2, "T"},
                                                        {grad, "T"},
                                                        {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceSparseApplyProximalGradientDescentOptions {
  bool use_locking = false;
};
inline void ResourceSparseApplyProximalGradientDescent(
    const Input& var, const Input& alpha, const Input& l1, const Input& l2, const Input& grad,
    const Input& indices, const ResourceSparseApplyProximalGradientDescentOptions& options = {}) {
  detail::OpCall(
      "ResourceSparseApplyProximalGradientDescent",
      {{var, TF_RESOURCE}, {alpha, "T"}, {l1, "T"}, {l2, "T"}, {grad, "T"}, {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceSparseApplyRMSPropOptions {
  bool use_locking = false;
};
inline void ResourceSparseApplyRMSProp(const Input& var, const Input& ms, const Input& mom,
                                       const Input& lr, const Input& rho, const Input& momentum,
                                       const Input& epsilon, const Input& grad,
                                       const Input& indices,
                                       const ResourceSparseApplyRMSPropOptions& options = {}) {
  detail::OpCall("ResourceSparseApplyRMSProp", {{var, TF_RESOURCE},
                                                {ms, TF_RESOURCE},
                                                {mom, TF_RESOURCE},
                                                {lr, "T"},
                                                {rho, "T"},
                                                {momentum, "T"},
                                                {epsilon, "T"},
                                                {grad, "T"},
                                                {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Run({});
}

struct ResourceStridedSliceAssignOptions {
  int64_t begin_mask = 0;
  int64_t end_mask = 0;
  int64_t ellipsis_mask = 0;
  int64_t new_axis_mask = 0;
  int64_t shrink_axis_mask = 0;
};
inline void ResourceStridedSliceAssign(const Input& ref, const Input& begin, const Input& end,
                                       const Input& strides, const Input& value,
                                       const ResourceStridedSliceAssignOptions& options = {}) {
  detail::OpCall(
      "ResourceStridedSliceAssign",
      {{ref, TF_RESOURCE}, {begin, "Index"}, {end, "Index"}, {strides, "Index"}, {value, "T"}})
      .Set("begin_mask", options.begin_mask)
      .Set("end_mask", options.end_mask)
      .Set("ellipsis_mask", options.ellipsis_mask)
      .Set("new_axis_mask", options.new_axis_mask)
      .Set("shrink_axis_mask", options.shrink_axis_mask)
      .Run({});
}

struct RestoreOptions {
  int64_t preferred_shard = -1;
};
inline Tensor Restore(const Input& file_pattern, const Input& tensor_name, TF_DataType dt,
                      const RestoreOptions& options = {}) {
  return detail::OpCall("Restore", {{file_pattern, TF_STRING}, {tensor_name, TF_STRING}})
      .Set("dt", dt)
      .Set("preferred_shard", options.preferred_shard)
      .Result();
}

struct RestoreSliceOptions {
  int64_t preferred_shard = -1;
};
inline Tensor RestoreSlice(const Input& file_pattern, const Input& tensor_name,
                           const Input& shape_and_slice, TF_DataType dt,
                           const RestoreSliceOptions& options = {}) {
  return detail::OpCall(
             "RestoreSlice",
             {{file_pattern, TF_STRING}, {tensor_name, TF_STRING}, {shape_and_slice, TF_STRING}})
      .Set("dt", dt)
      .Set("preferred_shard", options.preferred_shard)
      .Result();
}

inline Tensors RestoreV2(const Input& prefix, const Input& tensor_names,
                         const Input& shape_and_slices, const std::vector<TF_DataType>& dtypes) {
  return detail::OpCall(
             "RestoreV2",
             {{prefix, TF_STRING}, {tensor_names, TF_STRING}, {shape_and_slices, TF_STRING}})
      .Set("dtypes", dtypes)
      .Run({"tensors"})[0];
}

inline Tensor Reverse(const Input& tensor, const Input& dims) {
  return detail::OpCall("Reverse", {{tensor, "T"}, {dims, TF_BOOL}}).Result();
}

struct ReverseSequenceOptions {
  int64_t batch_dim = 0;
};
inline Tensor ReverseSequence(const Input& input, const Input& seq_lengths, int64_t seq_dim,
                              const ReverseSequenceOptions& options = {}) {
  return detail::OpCall("ReverseSequence", {{input, "T"}, {seq_lengths, "Tlen", TF_INT64}})
      .Set("seq_dim", seq_dim)
      .Set("batch_dim", options.batch_dim)
      .Result();
}

inline Tensor ReverseV2(const Input& tensor, const Input& axis) {
  return detail::OpCall("ReverseV2", {{tensor, "T"}, {axis, "Tidx"}}).Result();
}

inline Tensor RewriteDataset(const Input& input_dataset, const Input& rewrite_name,
                             const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes) {
  return detail::OpCall("RewriteDataset", {{input_dataset, TF_VARIANT}, {rewrite_name, TF_STRING}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Result();
}

inline Tensor RightShift(const Input& x, const Input& y) {
  return detail::OpCall("RightShift", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor Rint(const Input& x) { return detail::OpCall("Rint", {{x, "T"}}).Result(); }

inline Tensor RngReadAndSkip(const Input& resource, const Input& alg, const Input& delta) {
  return detail::OpCall("RngReadAndSkip",
                        {{resource, TF_RESOURCE}, {alg, TF_INT32}, {delta, TF_UINT64}})
      .Result();
}

inline void RngSkip(const Input& resource, const Input& algorithm, const Input& delta) {
  detail::OpCall("RngSkip", {{resource, TF_RESOURCE}, {algorithm, TF_INT64}, {delta, TF_INT64}})
      .Run({});
}

inline Tensor Roll(const Input& input, const Input& shift, const Input& axis) {
  return detail::OpCall("Roll", {{input, "T"}, {shift, "Tshift"}, {axis, "Taxis"}}).Result();
}

inline Tensor Round(const Input& x) { return detail::OpCall("Round", {{x, "T"}}).Result(); }

inline Tensor Rsqrt(const Input& x) { return detail::OpCall("Rsqrt", {{x, "T"}}).Result(); }

inline Tensor RsqrtGrad(const Input& y, const Input& dy) {
  return detail::OpCall("RsqrtGrad", {{y, "T"}, {dy, "T"}}).Result();
}

struct SampleDistortedBoundingBoxOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
  float min_object_covered = 0.1f;
  std::vector<float> aspect_ratio_range = {0.75f, 1.33f};
  std::vector<float> area_range = {0.05f, 1.0f};
  int64_t max_attempts = 100;
  bool use_image_if_no_bounding_boxes = false;
};
struct SampleDistortedBoundingBoxOutputs {
  Tensor begin;
  Tensor size;
  Tensor bboxes;
};
inline SampleDistortedBoundingBoxOutputs SampleDistortedBoundingBox(
    const Input& image_size, const Input& bounding_boxes,
    const SampleDistortedBoundingBoxOptions& options = {}) {
  const auto results =
      detail::OpCall("SampleDistortedBoundingBox", {{image_size, "T"}, {bounding_boxes, TF_FLOAT}})
          .Set("seed", options.seed)
          .Set("seed2", options.seed2)
          .Set("min_object_covered", options.min_object_covered)
          .Set("aspect_ratio_range", options.aspect_ratio_range)
          .Set("area_range", options.area_range)
          .Set("max_attempts", options.max_attempts)
          .Set("use_image_if_no_bounding_boxes", options.use_image_if_no_bounding_boxes)
          .Run({"begin", "size", "bboxes"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SampleDistortedBoundingBoxV2Options {
  int64_t seed = 0;
  int64_t seed2 = 0;
  std::vector<float> aspect_ratio_range = {0.75f, 1.33f};
  std::vector<float> area_range = {0.05f, 1.0f};
  int64_t max_attempts = 100;
  bool use_image_if_no_bounding_boxes = false;
};
struct SampleDistortedBoundingBoxV2Outputs {
  Tensor begin;
  Tensor size;
  Tensor bboxes;
};
inline SampleDistortedBoundingBoxV2Outputs SampleDistortedBoundingBoxV2(
    const Input& image_size, const Input& bounding_boxes, const Input& min_object_covered,
    const SampleDistortedBoundingBoxV2Options& options = {}) {
  const auto results =
      detail::OpCall(
          "SampleDistortedBoundingBoxV2",
          {{image_size, "T"}, {bounding_boxes, TF_FLOAT}, {min_object_covered, TF_FLOAT}})
          .Set("seed", options.seed)
          .Set("seed2", options.seed2)
          .Set("aspect_ratio_range", options.aspect_ratio_range)
          .Set("area_range", options.area_range)
          .Set("max_attempts", options.max_attempts)
          .Set("use_image_if_no_bounding_boxes", options.use_image_if_no_bounding_boxes)
          .Run({"begin", "size", "bboxes"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline void Save(const Input& filename, const Input& tensor_names, const InputList& data) {
  detail::OpCall("Save", {{filename, TF_STRING}, {tensor_names, TF_STRING}, {data}}).Run({});
}

inline void SaveSlices(const Input& filename, const Input& tensor_names,
                       const Input& shapes_and_slices, const InputList& data) {
  detail::OpCall(
      "SaveSlices",
      {{filename, TF_STRING}, {tensor_names, TF_STRING}, {shapes_and_slices, TF_STRING}, {data}})
      .Run({});
}

inline void SaveV2(const Input& prefix, const Input& tensor_names, const Input& shape_and_slices,
                   const InputList& tensors) {
  detail::OpCall(
      "SaveV2",
      {{prefix, TF_STRING}, {tensor_names, TF_STRING}, {shape_and_slices, TF_STRING}, {tensors}})
      .Run({});
}

inline Tensor ScalarSummary(const Input& tags, const Input& values) {
  return detail::OpCall("ScalarSummary", {{tags, TF_STRING}, {values, "T"}}).Result();
}

struct ScaleAndTranslateOptions {
  std::string kernel_type = "lanczos3";
  bool antialias = true;
};
inline Tensor ScaleAndTranslate(const Input& images, const Input& size, const Input& scale,
                                const Input& translation,
                                const ScaleAndTranslateOptions& options = {}) {
  return detail::OpCall(
             "ScaleAndTranslate",
             {{images, "T"}, {size, TF_INT32}, {scale, TF_FLOAT}, {translation, TF_FLOAT}})
      .Set("kernel_type", options.kernel_type)
      .Set("antialias", options.antialias)
      .Result();
}

struct ScaleAndTranslateGradOptions {
  std::string kernel_type = "lanczos3";
  bool antialias = true;
};
inline Tensor ScaleAndTranslateGrad(const Input& grads, const Input& original_image,
                                    const Input& scale, const Input& translation,
                                    const ScaleAndTranslateGradOptions& options = {}) {
  return detail::OpCall(
             "ScaleAndTranslateGrad",
             {{grads, "T"}, {original_image, "T"}, {scale, TF_FLOAT}, {translation, TF_FLOAT}})
      .Set("kernel_type", options.kernel_type)
      .Set("antialias", options.antialias)
      .Result();
}

struct ScanDatasetOptions {
  bool preserve_cardinality = false;
  bool use_default_device = true;
  std::string metadata = "";
};
inline Tensor ScanDataset(const Input& input_dataset, const InputList& initial_state,
                          const InputList& other_arguments, const Function& f,
                          const std::vector<TF_DataType>& output_types,
                          const std::vector<PartialShape>& output_shapes,
                          const ScanDatasetOptions& options = {}) {
  return detail::OpCall("ScanDataset",
                        {{input_dataset, TF_VARIANT}, {initial_state}, {other_arguments}})
      .Set("f", f)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("preserve_cardinality", options.preserve_cardinality)
      .Set("use_default_device", options.use_default_device)
      .Set("metadata", options.metadata)
      .Result();
}

struct ScatterAddOptions {
  bool use_locking = false;
};
inline Tensor ScatterAdd(const Input& ref, const Input& indices, const Input& updates,
                         const ScatterAddOptions& options = {}) {
  return detail::OpCall("ScatterAdd", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ScatterDivOptions {
  bool use_locking = false;
};
inline Tensor ScatterDiv(const Input& ref, const Input& indices, const Input& updates,
                         const ScatterDivOptions& options = {}) {
  return detail::OpCall("ScatterDiv", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ScatterMaxOptions {
  bool use_locking = false;
};
inline Tensor ScatterMax(const Input& ref, const Input& indices, const Input& updates,
                         const ScatterMaxOptions& options = {}) {
  return detail::OpCall("ScatterMax", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ScatterMinOptions {
  bool use_locking = false;
};
inline Tensor ScatterMin(const Input& ref, const Input& indices, const Input& updates,
                         const ScatterMinOptions& options = {}) {
  return detail::OpCall("ScatterMin", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ScatterMulOptions {
  bool use_locking = false;
};
inline Tensor ScatterMul(const Input& ref, const Input& indices, const Input& updates,
                         const ScatterMulOptions& options = {}) {
  return detail::OpCall("ScatterMul", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ScatterNdOptions {
  std::string bad_indices_policy = "";
};
inline Tensor ScatterNd(const Input& indices, const Input& updates, const Input& shape,
                        const ScatterNdOptions& options = {}) {
  return detail::OpCall("ScatterNd", {{indices, "Tindices"}, {updates, "T"}, {shape, "Tindices"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct ScatterNdAddOptions {
  bool use_locking = false;
  std::string bad_indices_policy = "";
};
inline Tensor ScatterNdAdd(const Input& ref, const Input& indices, const Input& updates,
                           const ScatterNdAddOptions& options = {}) {
  return detail::OpCall("ScatterNdAdd", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct ScatterNdMaxOptions {
  bool use_locking = false;
  std::string bad_indices_policy = "";
};
inline Tensor ScatterNdMax(const Input& ref, const Input& indices, const Input& updates,
                           const ScatterNdMaxOptions& options = {}) {
  return detail::OpCall("ScatterNdMax", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct ScatterNdMinOptions {
  bool use_locking = false;
  std::string bad_indices_policy = "";
};
inline Tensor ScatterNdMin(const Input& ref, const Input& indices, const Input& updates,
                           const ScatterNdMinOptions& options = {}) {
  return detail::OpCall("ScatterNdMin", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct ScatterNdNonAliasingAddOptions {
  std::string bad_indices_policy = "";
};
inline Tensor ScatterNdNonAliasingAdd(const Input& input, const Input& indices,
                                      const Input& updates,
                                      const ScatterNdNonAliasingAddOptions& options = {}) {
  return detail::OpCall("ScatterNdNonAliasingAdd",
                        {{input, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct ScatterNdSubOptions {
  bool use_locking = false;
  std::string bad_indices_policy = "";
};
inline Tensor ScatterNdSub(const Input& ref, const Input& indices, const Input& updates,
                           const ScatterNdSubOptions& options = {}) {
  return detail::OpCall("ScatterNdSub", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct ScatterNdUpdateOptions {
  bool use_locking = true;
  std::string bad_indices_policy = "";
};
inline Tensor ScatterNdUpdate(const Input& ref, const Input& indices, const Input& updates,
                              const ScatterNdUpdateOptions& options = {}) {
  return detail::OpCall("ScatterNdUpdate", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct ScatterSubOptions {
  bool use_locking = false;
};
inline Tensor ScatterSub(const Input& ref, const Input& indices, const Input& updates,
                         const ScatterSubOptions& options = {}) {
  return detail::OpCall("ScatterSub", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct ScatterUpdateOptions {
  bool use_locking = true;
};
inline Tensor ScatterUpdate(const Input& ref, const Input& indices, const Input& updates,
                            const ScatterUpdateOptions& options = {}) {
  return detail::OpCall("ScatterUpdate", {{ref, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

inline Tensor SegmentMax(const Input& data, const Input& segment_ids) {
  return detail::OpCall("SegmentMax", {{data, "T"}, {segment_ids, "Tindices"}}).Result();
}

inline Tensor SegmentMean(const Input& data, const Input& segment_ids) {
  return detail::OpCall("SegmentMean", {{data, "T"}, {segment_ids, "Tindices"}}).Result();
}

inline Tensor SegmentMin(const Input& data, const Input& segment_ids) {
  return detail::OpCall("SegmentMin", {{data, "T"}, {segment_ids, "Tindices"}}).Result();
}

inline Tensor SegmentProd(const Input& data, const Input& segment_ids) {
  return detail::OpCall("SegmentProd", {{data, "T"}, {segment_ids, "Tindices"}}).Result();
}

inline Tensor SegmentSum(const Input& data, const Input& segment_ids) {
  return detail::OpCall("SegmentSum", {{data, "T"}, {segment_ids, "Tindices"}}).Result();
}

inline Tensor Select(const Input& condition, const Input& t, const Input& e) {
  return detail::OpCall("Select", {{condition, TF_BOOL}, {t, "T"}, {e, "T"}}).Result();
}

inline Tensor SelectV2(const Input& condition, const Input& t, const Input& e) {
  return detail::OpCall("SelectV2", {{condition, TF_BOOL}, {t, "T"}, {e, "T"}}).Result();
}

struct SelfAdjointEigV2Options {
  bool compute_v = true;
};
struct SelfAdjointEigV2Outputs {
  Tensor e;
  Tensor v;
};
inline SelfAdjointEigV2Outputs SelfAdjointEigV2(const Input& input,
                                                const SelfAdjointEigV2Options& options = {}) {
  const auto results = detail::OpCall("SelfAdjointEigV2", {{input, "T"}})
                           .Set("compute_v", options.compute_v)
                           .Run({"e", "v"});
  return {results[0][0], results[1][0]};
}

inline Tensor Selu(const Input& features) {
  return detail::OpCall("Selu", {{features, "T"}}).Result();
}

inline Tensor SeluGrad(const Input& gradients, const Input& outputs) {
  return detail::OpCall("SeluGrad", {{gradients, "T"}, {outputs, "T"}}).Result();
}

struct SerializeManySparseOptions {
  TF_DataType out_type = TF_STRING;
};
inline Tensor SerializeManySparse(const Input& sparse_indices, const Input& sparse_values,
                                  const Input& sparse_shape,
                                  const SerializeManySparseOptions& options = {}) {
  return detail::OpCall(
             "SerializeManySparse",
             {{sparse_indices, TF_INT64}, {sparse_values, "T"}, {sparse_shape, TF_INT64}})
      .Set("out_type", options.out_type)
      .Result();
}

struct SerializeSparseOptions {
  TF_DataType out_type = TF_STRING;
};
inline Tensor SerializeSparse(const Input& sparse_indices, const Input& sparse_values,
                              const Input& sparse_shape,
                              const SerializeSparseOptions& options = {}) {
  return detail::OpCall(
             "SerializeSparse",
             {{sparse_indices, TF_INT64}, {sparse_values, "T"}, {sparse_shape, TF_INT64}})
      .Set("out_type", options.out_type)
      .Result();
}

inline Tensor SerializeTensor(const Input& tensor) {
  return detail::OpCall("SerializeTensor", {{tensor, "T"}}).Result();
}

struct SetSizeOptions {
  bool validate_indices = true;
};
inline Tensor SetSize(const Input& set_indices, const Input& set_values, const Input& set_shape,
                      const SetSizeOptions& options = {}) {
  return detail::OpCall("SetSize",
                        {{set_indices, TF_INT64}, {set_values, "T"}, {set_shape, TF_INT64}})
      .Set("validate_indices", options.validate_indices)
      .Result();
}

struct ShapeOptions {
  TF_DataType out_type = TF_INT32;
};
inline Tensor Shape(const Input& input, const ShapeOptions& options = {}) {
  return detail::OpCall("Shape", {{input, "T"}}).Set("out_type", options.out_type).Result();
}

struct ShapeNOptions {
  TF_DataType out_type = TF_INT32;
};
inline Tensors ShapeN(const InputList& input, const ShapeNOptions& options = {}) {
  return detail::OpCall("ShapeN", {{input, "T"}})
      .Set("out_type", options.out_type)
      .Run({"output"})[0];
}

struct ShardDatasetOptions {
  bool require_non_empty = false;
  std::string metadata = "";
};
inline Tensor ShardDataset(const Input& input_dataset, const Input& num_shards, const Input& index,
                           const std::vector<TF_DataType>& output_types,
                           const std::vector<PartialShape>& output_shapes,
                           const ShardDatasetOptions& options = {}) {
  return detail::OpCall("ShardDataset",
                        {{input_dataset, TF_VARIANT}, {num_shards, TF_INT64}, {index, TF_INT64}})
      .Set("require_non_empty", options.require_non_empty)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor ShardedFilename(const Input& basename, const Input& shard, const Input& num_shards) {
  return detail::OpCall("ShardedFilename",
                        {{basename, TF_STRING}, {shard, TF_INT32}, {num_shards, TF_INT32}})
      .Result();
}

inline Tensor ShardedFilespec(const Input& basename, const Input& num_shards) {
  return detail::OpCall("ShardedFilespec", {{basename, TF_STRING}, {num_shards, TF_INT32}})
      .Result();
}

struct ShuffleAndRepeatDatasetOptions {
  bool reshuffle_each_iteration = true;
  std::string metadata = "";
};
inline Tensor ShuffleAndRepeatDataset(const Input& input_dataset, const Input& buffer_size,
                                      const Input& seed, const Input& seed2, const Input& count,
                                      const std::vector<TF_DataType>& output_types,
                                      const std::vector<PartialShape>& output_shapes,
                                      const ShuffleAndRepeatDatasetOptions& options = {}) {
  return detail::OpCall("ShuffleAndRepeatDataset", {{input_dataset, TF_VARIANT},
                                                    {buffer_size, TF_INT64},
                                                    {seed, TF_INT64},
                                                    {seed2, TF_INT64},
                                                    {count, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("reshuffle_each_iteration", options.reshuffle_each_iteration)
      .Set("metadata", options.metadata)
      .Result();
}

struct ShuffleAndRepeatDatasetV2Options {
  bool reshuffle_each_iteration = true;
  std::string metadata = "";
};
inline Tensor ShuffleAndRepeatDatasetV2(const Input& input_dataset, const Input& buffer_size,
                                        const Input& seed, const Input& seed2, const Input& count,
                                        const Input& seed_generator,
                                        const std::vector<TF_DataType>& output_types,
                                        const std::vector<PartialShape>& output_shapes,
                                        const ShuffleAndRepeatDatasetV2Options& options = {}) {
  return detail::OpCall("ShuffleAndRepeatDatasetV2", {{input_dataset, TF_VARIANT},
                                                      {buffer_size, TF_INT64},
                                                      {seed, TF_INT64},
                                                      {seed2, TF_INT64},
                                                      {count, TF_INT64},
                                                      {seed_generator, TF_RESOURCE}})
      .Set("reshuffle_each_iteration", options.reshuffle_each_iteration)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct ShuffleDatasetOptions {
  bool reshuffle_each_iteration = true;
  std::string metadata = "";
};
inline Tensor ShuffleDataset(const Input& input_dataset, const Input& buffer_size,
                             const Input& seed, const Input& seed2,
                             const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes,
                             const ShuffleDatasetOptions& options = {}) {
  return detail::OpCall("ShuffleDataset", {{input_dataset, TF_VARIANT},
                                           {buffer_size, TF_INT64},
                                           {seed, TF_INT64},
                                           {seed2, TF_INT64}})
      .Set("reshuffle_each_iteration", options.reshuffle_each_iteration)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct ShuffleDatasetV2Options {
  std::string metadata = "";
};
inline Tensor ShuffleDatasetV2(const Input& input_dataset, const Input& buffer_size,
                               const Input& seed_generator,
                               const std::vector<TF_DataType>& output_types,
                               const std::vector<PartialShape>& output_shapes,
                               const ShuffleDatasetV2Options& options = {}) {
  return detail::OpCall(
             "ShuffleDatasetV2",
             {{input_dataset, TF_VARIANT}, {buffer_size, TF_INT64}, {seed_generator, TF_RESOURCE}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct ShuffleDatasetV3Options {
  bool reshuffle_each_iteration = true;
  std::string metadata = "";
};
inline Tensor ShuffleDatasetV3(const Input& input_dataset, const Input& buffer_size,
                               const Input& seed, const Input& seed2, const Input& seed_generator,
                               const std::vector<TF_DataType>& output_types,
                               const std::vector<PartialShape>& output_shapes,
                               const ShuffleDatasetV3Options& options = {}) {
  return detail::OpCall("ShuffleDatasetV3", {{input_dataset, TF_VARIANT},
                                             {buffer_size, TF_INT64},
                                             {seed, TF_INT64},
                                             {seed2, TF_INT64},
                                             {seed_generator, TF_RESOURCE}})
      .Set("reshuffle_each_iteration", options.reshuffle_each_iteration)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Sigmoid(const Input& x) { return detail::OpCall("Sigmoid", {{x, "T"}}).Result(); }

inline Tensor SigmoidGrad(const Input& y, const Input& dy) {
  return detail::OpCall("SigmoidGrad", {{y, "T"}, {dy, "T"}}).Result();
}

inline Tensor Sign(const Input& x) { return detail::OpCall("Sign", {{x, "T"}}).Result(); }

inline Tensor Sin(const Input& x) { return detail::OpCall("Sin", {{x, "T"}}).Result(); }

inline Tensor Sinh(const Input& x) { return detail::OpCall("Sinh", {{x, "T"}}).Result(); }

struct SizeOptions {
  TF_DataType out_type = TF_INT32;
};
inline Tensor Size(const Input& input, const SizeOptions& options = {}) {
  return detail::OpCall("Size", {{input, "T"}}).Set("out_type", options.out_type).Result();
}

struct SkipDatasetOptions {
  std::string metadata = "";
};
inline Tensor SkipDataset(const Input& input_dataset, const Input& count,
                          const std::vector<TF_DataType>& output_types,
                          const std::vector<PartialShape>& output_shapes,
                          const SkipDatasetOptions& options = {}) {
  return detail::OpCall("SkipDataset", {{input_dataset, TF_VARIANT}, {count, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Slice(const Input& input, const Input& begin, const Input& size) {
  return detail::OpCall("Slice", {{input, "T"}, {begin, "Index"}, {size, "Index"}}).Result();
}

inline Tensor Snapshot(const Input& input) {
  return detail::OpCall("Snapshot", {{input, "T"}}).Result();
}

inline Tensor Softmax(const Input& logits) {
  return detail::OpCall("Softmax", {{logits, "T"}}).Result();
}

struct SoftmaxCrossEntropyWithLogitsOutputs {
  Tensor loss;
  Tensor backprop;
};
inline SoftmaxCrossEntropyWithLogitsOutputs SoftmaxCrossEntropyWithLogits(const Input& features,
                                                                          const Input& labels) {
  const auto results =
      detail::OpCall("SoftmaxCrossEntropyWithLogits", {{features, "T"}, {labels, "T"}})
          .Run({"loss", "backprop"});
  return {results[0][0], results[1][0]};
}

inline Tensor Softplus(const Input& features) {
  return detail::OpCall("Softplus", {{features, "T"}}).Result();
}

inline Tensor SoftplusGrad(const Input& gradients, const Input& features) {
  return detail::OpCall("SoftplusGrad", {{gradients, "T"}, {features, "T"}}).Result();
}

inline Tensor Softsign(const Input& features) {
  return detail::OpCall("Softsign", {{features, "T"}}).Result();
}

inline Tensor SoftsignGrad(const Input& gradients, const Input& features) {
  return detail::OpCall("SoftsignGrad", {{gradients, "T"}, {features, "T"}}).Result();
}

inline Tensor SpaceToBatch(const Input& input, const Input& paddings, int64_t block_size) {
  return detail::OpCall("SpaceToBatch", {{input, "T"}, {paddings, "Tpaddings"}})
      .Set("block_size", block_size)
      .Result();
}

inline Tensor SpaceToBatchND(const Input& input, const Input& block_shape, const Input& paddings) {
  return detail::OpCall("SpaceToBatchND",
                        {{input, "T"}, {block_shape, "Tblock_shape"}, {paddings, "Tpaddings"}})
      .Result();
}

struct SpaceToDepthOptions {
  std::string data_format = "NHWC";
};
inline Tensor SpaceToDepth(const Input& input, int64_t block_size,
                           const SpaceToDepthOptions& options = {}) {
  return detail::OpCall("SpaceToDepth", {{input, "T"}})
      .Set("block_size", block_size)
      .Set("data_format", options.data_format)
      .Result();
}

struct SparseAddOutputs {
  Tensor sum_indices;
  Tensor sum_values;
  Tensor sum_shape;
};
inline SparseAddOutputs SparseAdd(const Input& a_indices, const Input& a_values,
                                  const Input& a_shape, const Input& b_indices,
                                  const Input& b_values, const Input& b_shape,
                                  const Input& thresh) {
  const auto results = detail::OpCall("SparseAdd", {{a_indices, TF_INT64},
                                                    {a_values, "T"},
                                                    {a_shape, TF_INT64},
                                                    {b_indices, TF_INT64},
                                                    {b_values, "T"},
                                                    {b_shape, TF_INT64},
                                                    {thresh, "Treal"}})
                           .Run({"sum_indices", "sum_values", "sum_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SparseAddGradOutputs {
  Tensor a_val_grad;
  Tensor b_val_grad;
};
inline SparseAddGradOutputs SparseAddGrad(const Input& backprop_val_grad, const Input& a_indices,
                                          const Input& b_indices, const Input& sum_indices) {
  const auto results = detail::OpCall("SparseAddGrad", {{backprop_val_grad, "T"},
                                                        {a_indices, TF_INT64},
                                                        {b_indices, TF_INT64},
                                                        {sum_indices, TF_INT64}})
                           .Run({"a_val_grad", "b_val_grad"});
  return {results[0][0], results[1][0]};
}

struct SparseApplyAdadeltaOptions {
  bool use_locking = false;
};
inline Tensor SparseApplyAdadelta(const Input& var, const Input& accum, const Input& accum_update,
                                  const Input& lr, const Input& rho, const Input& epsilon,
                                  const Input& grad, const Input& indices,
                                  const SparseApplyAdadeltaOptions& options = {}) {
  return detail::OpCall("SparseApplyAdadelta", {{var, "T"},
                                                {accum, "T"},
                                                {accum_update, "T"},
                                                {lr, "T"},
                                                {rho, "T"},
                                                {epsilon, "T"},
                                                {grad, "T"},
                                                {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct SparseApplyAdagradOptions {
  bool use_locking = false;
  bool update_slots = true;
};
inline Tensor SparseApplyAdagrad(const Input& var, const Input& accum, const Input& lr,
                                 const Input& grad, const Input& indices,
                                 const SparseApplyAdagradOptions& options = {}) {
  return detail::OpCall("SparseApplyAdagrad",
                        {{var, "T"}, {accum, "T"}, {lr, "T"}, {grad, "T"}, {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Result();
}

struct SparseApplyAdagradDAOptions {
  bool use_locking = false;
};
inline Tensor SparseApplyAdagradDA(const Input& var, const Input& gradient_accumulator,
                                   const Input& gradient_squared_accumulator, const Input& grad,
                                   const Input& indices, const Input& lr, const Input& l1,
                                   const Input& l2, const Input& global_step,
                                   const SparseApplyAdagradDAOptions& options = {}) {
  return detail::OpCall("SparseApplyAdagradDA", {{var, "T"},
                                                 {gradient_accumulator, "T"},
                                                 {gradient_squared_accumulator, "T"},
                                                 {grad, "T"},
                                                 {indices, "Tindices"},
                                                 {lr, "T"},
                                                 {l1, "T"},
                                                 {l2, "T"},
                                                 {global_step, TF_INT64}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct SparseApplyAdagradV2Options {
  bool use_locking = false;
  bool update_slots = true;
};
inline Tensor SparseApplyAdagradV2(const Input& var, const Input& accum, const Input& lr,
                                   const Input& epsilon, const Input& grad, const Input& indices,
                                   const SparseApplyAdagradV2Options& options = {}) {
  return detail::OpCall("SparseApplyAdagradV2", {{var, "T"},
                                                 {accum, "T"},
                                                 {lr, "T"},
                                                 {epsilon, "T"},
                                                 {grad, "T"},
                                                 {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Set("update_slots", options.update_slots)
      .Result();
}

struct SparseApplyCenteredRMSPropOptions {
  bool use_locking = false;
};
inline Tensor SparseApplyCenteredRMSProp(const Input& var, const Input& mg, const Input& ms,
                                         const Input& mom, const Input& lr, const Input& rho,
                                         const Input& momentum, const Input& epsilon,
                                         const Input& grad, const Input& indices,
                                         const SparseApplyCenteredRMSPropOptions& options = {}) {
  return detail::OpCall("SparseApplyCenteredRMSProp", {{var, "T"},
                                                       {mg, "T"},
                                                       {ms, "T"},
                                                       {mom, "T"},
                                                       {lr, "T"},
                                                       {rho, "T"},
                                                       {momentum, "T"},
                                                       {epsilon, "T"},
                                                       {grad, "T"},
                                                       {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct SparseApplyFtrlOptions {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline Tensor SparseApplyFtrl(const Input& var, const Input& accum, const Input& linear,
                              const Input& grad, const Input& indices, const Input& lr,
                              const Input& l1, const Input& l2, const Input& lr_power,
                              const SparseApplyFtrlOptions& options = {}) {
  return detail::OpCall("SparseApplyFtrl", {{var, "T"},
                                            {accum, "T"},
                                            {linear, "T"},
                                            {grad, "T"},
                                            {indices, "Tindices"},
                                            {lr, "T"},
                                            {l1, "T"},
                                            {l2, "T"},
                                            {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Result();
}

struct SparseApplyFtrlV2Options {
  bool use_locking = false;
  bool multiply_linear_by_lr = false;
};
inline Tensor SparseApplyFtrlV2(const Input& var, const Input& accum, const Input& linear,
                                const Input& grad, const Input& indices, const Input& lr,
                                const Input& l1, const Input& l2, const Input& l2_shrinkage,
                                const Input& lr_power,
                                const SparseApplyFtrlV2Options& options = {}) {
  return detail::OpCall("SparseApplyFtrlV2", {{var, "T"},
                                              {accum, "T"},
                                              {linear, "T"},
                                              {grad, "T"},
                                              {indices, "Tindices"},
                                              {lr, "T"},
                                              {l1, "T"},
                                              {l2, "T"},
                                              {l2_shrinkage, "T"},
                                              {lr_power, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("multiply_linear_by_lr", options.multiply_linear_by_lr)
      .Result();
}

struct SparseApplyMomentumOptions {
  bool use_locking = false;
  bool use_nesterov = false;
};
inline Tensor SparseApplyMomentum(const Input& var, const Input& accum, const Input& lr,
                                  const Input& grad, const Input& indices, const Input& momentum,
                                  const SparseApplyMomentumOptions& options = {}) {
  return detail::OpCall("SparseApplyMomentum", {{var, "T"},
                                                {accum, "T"},
                                                {lr, "T"},
                                                {grad, "T"},
                                                {indices, "Tindices"},
                                                {momentum, "T"}})
      .Set("use_locking", options.use_locking)
      .Set("use_nesterov", options.use_nesterov)
      .Result();
}

struct SparseApplyProximalAdagradOptions {
  bool use_locking = false;
};
inline Tensor SparseApplyProximalAdagrad(const Input& var, const Input& accum, const Input& lr,
                                         const Input& l1, const Input& l2, const Input& grad,
                                         const Input& indices,
                                         const SparseApplyProximalAdagradOptions& options = {}) {
  return detail::OpCall("SparseApplyProximalAdagrad", {{var, "T"},
                                                       {accum, "T"},
                                                       {lr, "T"},
                                                       {l1, "T"},
                                                       {l2, "T"},
                                                       {grad, "T"},
                                                       {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct SparseApplyProximalGradientDescentOptions {
  bool use_locking = false;
};
inline Tensor SparseApplyProximalGradientDescent(
    const Input& var, const Input& alpha, const Input& l1, const Input& l2, const Input& grad,
    const Input& indices, const SparseApplyProximalGradientDescentOptions& options = {}) {
  return detail::OpCall(
             "SparseApplyProximalGradientDescent",
             {{var, "T"}, {alpha, "T"}, {l1, "T"}, {l2, "T"}, {grad, "T"}, {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct SparseApplyRMSPropOptions {
  bool use_locking = false;
};
inline Tensor SparseApplyRMSProp(const Input& var, const Input& ms, const Input& mom,
                                 const Input& lr, const Input& rho, const Input& momentum,
                                 const Input& epsilon, const Input& grad, const Input& indices,
                                 const SparseApplyRMSPropOptions& options = {}) {
  return detail::OpCall("SparseApplyRMSProp", {{var, "T"},
                                               {ms, "T"},
                                               {mom, "T"},
                                               {lr, "T"},
                                               {rho, "T"},
                                               {momentum, "T"},
                                               {epsilon, "T"},
                                               {grad, "T"},
                                               {indices, "Tindices"}})
      .Set("use_locking", options.use_locking)
      .Result();
}

struct SparseBincountOptions {
  bool binary_output = false;
};
inline Tensor SparseBincount(const Input& indices, const Input& values, const Input& dense_shape,
                             const Input& size, const Input& weights,
                             const SparseBincountOptions& options = {}) {
  return detail::OpCall("SparseBincount", {{indices, TF_INT64},
                                           {values, "Tidx"},
                                           {dense_shape, TF_INT64},
                                           {size, "Tidx"},
                                           {weights, "T"}})
      .Set("binary_output", options.binary_output)
      .Result();
}

struct SparseConcatOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_shape;
};
inline SparseConcatOutputs SparseConcat(const InputList& indices, const InputList& values,
                                        const InputList& shapes, int64_t concat_dim) {
  const auto results =
      detail::OpCall("SparseConcat", {{indices, TF_INT64}, {values, "T"}, {shapes, TF_INT64}})
          .Set("concat_dim", concat_dim)
          .Run({"output_indices", "output_values", "output_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SparseCountSparseOutputOptions {
  int64_t minlength = -1;
  int64_t maxlength = -1;
};
struct SparseCountSparseOutputOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_dense_shape;
};
inline SparseCountSparseOutputOutputs SparseCountSparseOutput(
    const Input& indices, const Input& values, const Input& dense_shape, const Input& weights,
    bool binary_output, const SparseCountSparseOutputOptions& options = {}) {
  const auto results =
      detail::OpCall(
          "SparseCountSparseOutput",
          {{indices, TF_INT64}, {values, "T"}, {dense_shape, TF_INT64}, {weights, "output_type"}})
          .Set("minlength", options.minlength)
          .Set("maxlength", options.maxlength)
          .Set("binary_output", binary_output)
          .Run({"output_indices", "output_values", "output_dense_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SparseCrossOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_shape;
};
inline SparseCrossOutputs SparseCross(const InputList& indices, const InputList& values,
                                      const InputList& shapes, const InputList& dense_inputs,
                                      bool hashed_output, int64_t num_buckets, int64_t hash_key,
                                      TF_DataType out_type, TF_DataType internal_type) {
  const auto results =
      detail::OpCall("SparseCross",
                     {{indices, TF_INT64}, {values}, {shapes, TF_INT64}, {dense_inputs}})
          .Set("hashed_output", hashed_output)
          .Set("num_buckets", num_buckets)
          .Set("hash_key", hash_key)
          .Set("out_type", out_type)
          .Set("internal_type", internal_type)
          .Run({"output_indices", "output_values", "output_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SparseCrossHashedOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_shape;
};
inline SparseCrossHashedOutputs SparseCrossHashed(const InputList& indices, const InputList& values,
                                                  const InputList& shapes,
                                                  const InputList& dense_inputs,
                                                  const Input& num_buckets,
                                                  const Input& strong_hash, const Input& salt) {
  const auto results = detail::OpCall("SparseCrossHashed", {{indices, TF_INT64},
                                                            {values},
                                                            {shapes, TF_INT64},
                                                            {dense_inputs},
                                                            {num_buckets, TF_INT64},
                                                            {strong_hash, TF_BOOL},
                                                            {salt, TF_INT64}})
                           .Run({"output_indices", "output_values", "output_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SparseCrossV2Outputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_shape;
};
inline SparseCrossV2Outputs SparseCrossV2(const InputList& indices, const InputList& values,
                                          const InputList& shapes, const InputList& dense_inputs,
                                          const Input& sep) {
  const auto results =
      detail::OpCall(
          "SparseCrossV2",
          {{indices, TF_INT64}, {values}, {shapes, TF_INT64}, {dense_inputs}, {sep, TF_STRING}})
          .Run({"output_indices", "output_values", "output_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor SparseDenseCwiseAdd(const Input& sp_indices, const Input& sp_values,
                                  const Input& sp_shape, const Input& dense) {
  return detail::OpCall(
             "SparseDenseCwiseAdd",
             {{sp_indices, TF_INT64}, {sp_values, "T"}, {sp_shape, TF_INT64}, {dense, "T"}})
      .Result();
}

inline Tensor SparseDenseCwiseDiv(const Input& sp_indices, const Input& sp_values,
                                  const Input& sp_shape, const Input& dense) {
  return detail::OpCall(
             "SparseDenseCwiseDiv",
             {{sp_indices, TF_INT64}, {sp_values, "T"}, {sp_shape, TF_INT64}, {dense, "T"}})
      .Result();
}

inline Tensor SparseDenseCwiseMul(const Input& sp_indices, const Input& sp_values,
                                  const Input& sp_shape, const Input& dense) {
  return detail::OpCall(
             "SparseDenseCwiseMul",
             {{sp_indices, TF_INT64}, {sp_values, "T"}, {sp_shape, TF_INT64}, {dense, "T"}})
      .Result();
}

struct SparseFillEmptyRowsOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor empty_row_indicator;
  Tensor reverse_index_map;
};
inline SparseFillEmptyRowsOutputs SparseFillEmptyRows(const Input& indices, const Input& values,
                                                      const Input& dense_shape,
                                                      const Input& default_value) {
  const auto results =
      detail::OpCall(
          "SparseFillEmptyRows",
          {{indices, TF_INT64}, {values, "T"}, {dense_shape, TF_INT64}, {default_value, "T"}})
          .Run({"output_indices", "output_values", "empty_row_indicator", "reverse_index_map"});
  return {results[0][0], results[1][0], results[2][0], results[3][0]};
}

struct SparseFillEmptyRowsGradOutputs {
  Tensor d_values;
  Tensor d_default_value;
};
inline SparseFillEmptyRowsGradOutputs SparseFillEmptyRowsGrad(const Input& reverse_index_map,
                                                              const Input& grad_values) {
  const auto results =
      detail::OpCall("SparseFillEmptyRowsGrad", {{reverse_index_map, TF_INT64}, {grad_values, "T"}})
          .Run({"d_values", "d_default_value"});
  return {results[0][0], results[1][0]};
}

struct SparseMatMulOptions {
  bool transpose_a = false;
  bool transpose_b = false;
  bool a_is_sparse = false;
  bool b_is_sparse = false;
};
inline Tensor SparseMatMul(const Input& a, const Input& b,
                           const SparseMatMulOptions& options = {}) {
  return detail::OpCall("SparseMatMul", {{a, "Ta", TF_FLOAT}, {b, "Tb", TF_FLOAT}})
      .Set("transpose_a", options.transpose_a)
      .Set("transpose_b", options.transpose_b)
      .Set("a_is_sparse", options.a_is_sparse)
      .Set("b_is_sparse", options.b_is_sparse)
      .Result();
}

struct SparseReduceMaxOptions {
  bool keep_dims = false;
};
inline Tensor SparseReduceMax(const Input& input_indices, const Input& input_values,
                              const Input& input_shape, const Input& reduction_axes,
                              const SparseReduceMaxOptions& options = {}) {
  return detail::OpCall("SparseReduceMax", {{input_indices, TF_INT64},
                                            {input_values, "T"},
                                            {input_shape, TF_INT64},
                                            {reduction_axes, TF_INT32}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

struct SparseReduceMaxSparseOptions {
  bool keep_dims = false;
};
struct SparseReduceMaxSparseOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_shape;
};
inline SparseReduceMaxSparseOutputs SparseReduceMaxSparse(
    const Input& input_indices, const Input& input_values, const Input& input_shape,
    const Input& reduction_axes, const SparseReduceMaxSparseOptions& options = {}) {
  const auto results = detail::OpCall("SparseReduceMaxSparse", {{input_indices, TF_INT64},
                                                                {input_values, "T"},
                                                                {input_shape, TF_INT64},
                                                                {reduction_axes, TF_INT32}})
                           .Set("keep_dims", options.keep_dims)
                           .Run({"output_indices", "output_values", "output_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SparseReduceSumOptions {
  bool keep_dims = false;
};
inline Tensor SparseReduceSum(const Input& input_indices, const Input& input_values,
                              const Input& input_shape, const Input& reduction_axes,
                              const SparseReduceSumOptions& options = {}) {
  return detail::OpCall("SparseReduceSum", {{input_indices, TF_INT64},
                                            {input_values, "T"},
                                            {input_shape, TF_INT64},
                                            {reduction_axes, TF_INT32}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

struct SparseReduceSumSparseOptions {
  bool keep_dims = false;
};
struct SparseReduceSumSparseOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_shape;
};
inline SparseReduceSumSparseOutputs SparseReduceSumSparse(
    const Input& input_indices, const Input& input_values, const Input& input_shape,
    const Input& reduction_axes, const SparseReduceSumSparseOptions& options = {}) {
  const auto results = detail::OpCall("SparseReduceSumSparse", {{input_indices, TF_INT64},
                                                                {input_values, "T"},
                                                                {input_shape, TF_INT64},
                                                                {reduction_axes, TF_INT32}})
                           .Set("keep_dims", options.keep_dims)
                           .Run({"output_indices", "output_values", "output_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SparseReorderOutputs {
  Tensor output_indices;
  Tensor output_values;
};
inline SparseReorderOutputs SparseReorder(const Input& input_indices, const Input& input_values,
                                          const Input& input_shape) {
  const auto results =
      detail::OpCall("SparseReorder",
                     {{input_indices, TF_INT64}, {input_values, "T"}, {input_shape, TF_INT64}})
          .Run({"output_indices", "output_values"});
  return {results[0][0], results[1][0]};
}

struct SparseReshapeOutputs {
  Tensor output_indices;
  Tensor output_shape;
};
inline SparseReshapeOutputs SparseReshape(const Input& input_indices, const Input& input_shape,
                                          const Input& new_shape) {
  const auto results =
      detail::OpCall("SparseReshape",
                     {{input_indices, TF_INT64}, {input_shape, TF_INT64}, {new_shape, TF_INT64}})
          .Run({"output_indices", "output_shape"});
  return {results[0][0], results[1][0]};
}

struct SparseSegmentMeanOptions {
  bool sparse_gradient = false;
};
inline Tensor SparseSegmentMean(const Input& data, const Input& indices, const Input& segment_ids,
                                const SparseSegmentMeanOptions& options = {}) {
  return detail::OpCall("SparseSegmentMean",
                        {{data, "T"}, {indices, "Tidx"}, {segment_ids, "Tsegmentids"}})
      .Set("sparse_gradient", options.sparse_gradient)
      .Result();
}

inline Tensor SparseSegmentMeanGrad(const Input& grad, const Input& indices,
                                    const Input& segment_ids, const Input& output_dim0) {
  return detail::OpCall("SparseSegmentMeanGrad", {{grad, "T"},
                                                  {indices, "Tidx"},
                                                  {segment_ids, "Tsegmentids"},
                                                  {output_dim0, TF_INT32}})
      .Result();
}

struct SparseSegmentMeanGradV2Outputs {
  Tensor output;
  Tensor sorted_unique_indices;
};
inline SparseSegmentMeanGradV2Outputs SparseSegmentMeanGradV2(const Input& grad,
                                                              const Input& indices,
                                                              const Input& segment_ids,
                                                              const Input& dense_output_dim0) {
  const auto results = detail::OpCall("SparseSegmentMeanGradV2", {{grad, "T"},
                                                                  {indices, "Tidx"},
                                                                  {segment_ids, "Tsegmentids"},
                                                                  {dense_output_dim0, TF_INT32}})
                           .Run({"output", "sorted_unique_indices"});
  return {results[0][0], results[1][0]};
}

struct SparseSegmentMeanWithNumSegmentsOptions {
  bool sparse_gradient = false;
};
inline Tensor SparseSegmentMeanWithNumSegments(
    const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments,
    const SparseSegmentMeanWithNumSegmentsOptions& options = {}) {
  return detail::OpCall("SparseSegmentMeanWithNumSegments", {{data, "T"},
                                                             {indices, "Tidx"},
                                                             {segment_ids, "Tsegmentids"},
                                                             {num_segments, "Tnumsegments"}})
      .Set("sparse_gradient", options.sparse_gradient)
      .Result();
}

struct SparseSegmentSqrtNOptions {
  bool sparse_gradient = false;
};
inline Tensor SparseSegmentSqrtN(const Input& data, const Input& indices, const Input& segment_ids,
                                 const SparseSegmentSqrtNOptions& options = {}) {
  return detail::OpCall("SparseSegmentSqrtN",
                        {{data, "T"}, {indices, "Tidx"}, {segment_ids, "Tsegmentids"}})
      .Set("sparse_gradient", options.sparse_gradient)
      .Result();
}

inline Tensor SparseSegmentSqrtNGrad(const Input& grad, const Input& indices,
                                     const Input& segment_ids, const Input& output_dim0) {
  return detail::OpCall("SparseSegmentSqrtNGrad", {{grad, "T"},
                                                   {indices, "Tidx"},
                                                   {segment_ids, "Tsegmentids"},
                                                   {output_dim0, TF_INT32}})
      .Result();
}

struct SparseSegmentSqrtNGradV2Outputs {
  Tensor output;
  Tensor sorted_unique_indices;
};
inline SparseSegmentSqrtNGradV2Outputs SparseSegmentSqrtNGradV2(const Input& grad,
                                                                const Input& indices,
                                                                const Input& segment_ids,
                                                                const Input& dense_output_dim0) {
  const auto results = detail::OpCall("SparseSegmentSqrtNGradV2", {{grad, "T"},
                                                                   {indices, "Tidx"},
                                                                   {segment_ids, "Tsegmentids"},
                                                                   {dense_output_dim0, TF_INT32}})
                           .Run({"output", "sorted_unique_indices"});
  return {results[0][0], results[1][0]};
}

struct SparseSegmentSqrtNWithNumSegmentsOptions {
  bool sparse_gradient = false;
};
inline Tensor SparseSegmentSqrtNWithNumSegments(
    const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments,
    const SparseSegmentSqrtNWithNumSegmentsOptions& options = {}) {
  return detail::OpCall("SparseSegmentSqrtNWithNumSegments", {{data, "T"},
                                                              {indices, "Tidx"},
                                                              {segment_ids, "Tsegmentids"},
                                                              {num_segments, "Tnumsegments"}})
      .Set("sparse_gradient", options.sparse_gradient)
      .Result();
}

struct SparseSegmentSumOptions {
  bool sparse_gradient = false;
};
inline Tensor SparseSegmentSum(const Input& data, const Input& indices, const Input& segment_ids,
                               const SparseSegmentSumOptions& options = {}) {
  return detail::OpCall("SparseSegmentSum",
                        {{data, "T"}, {indices, "Tidx"}, {segment_ids, "Tsegmentids"}})
      .Set("sparse_gradient", options.sparse_gradient)
      .Result();
}

inline Tensor SparseSegmentSumGrad(const Input& grad, const Input& indices,
                                   const Input& segment_ids, const Input& output_dim0) {
  return detail::OpCall("SparseSegmentSumGrad", {{grad, "T"},
                                                 {indices, "Tidx"},
                                                 {segment_ids, "Tsegmentids"},
                                                 {output_dim0, TF_INT32}})
      .Result();
}

struct SparseSegmentSumGradV2Outputs {
  Tensor output;
  Tensor sorted_unique_indices;
};
inline SparseSegmentSumGradV2Outputs SparseSegmentSumGradV2(const Input& grad, const Input& indices,
                                                            const Input& segment_ids,
                                                            const Input& dense_output_dim0) {
  const auto results = detail::OpCall("SparseSegmentSumGradV2", {{grad, "T"},
                                                                 {indices, "Tidx"},
                                                                 {segment_ids, "Tsegmentids"},
                                                                 {dense_output_dim0, TF_INT32}})
                           .Run({"output", "sorted_unique_indices"});
  return {results[0][0], results[1][0]};
}

struct SparseSegmentSumWithNumSegmentsOptions {
  bool sparse_gradient = false;
};
inline Tensor SparseSegmentSumWithNumSegments(
    const Input& data, const Input& indices, const Input& segment_ids, const Input& num_segments,
    const SparseSegmentSumWithNumSegmentsOptions& options = {}) {
  return detail::OpCall("SparseSegmentSumWithNumSegments", {{data, "T"},
                                                            {indices, "Tidx"},
                                                            {segment_ids, "Tsegmentids"},
                                                            {num_segments, "Tnumsegments"}})
      .Set("sparse_gradient", options.sparse_gradient)
      .Result();
}

struct SparseSliceOutputs {
  Tensor output_indices;
  Tensor output_values;
  Tensor output_shape;
};
inline SparseSliceOutputs SparseSlice(const Input& indices, const Input& values, const Input& shape,
                                      const Input& start, const Input& size) {
  const auto results = detail::OpCall("SparseSlice", {{indices, TF_INT64},
                                                      {values, "T"},
                                                      {shape, TF_INT64},
                                                      {start, TF_INT64},
                                                      {size, TF_INT64}})
                           .Run({"output_indices", "output_values", "output_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor SparseSliceGrad(const Input& backprop_val_grad, const Input& input_indices,
                              const Input& input_start, const Input& output_indices) {
  return detail::OpCall("SparseSliceGrad", {{backprop_val_grad, "T"},
                                            {input_indices, TF_INT64},
                                            {input_start, TF_INT64},
                                            {output_indices, TF_INT64}})
      .Result();
}

inline Tensor SparseSoftmax(const Input& sp_indices, const Input& sp_values,
                            const Input& sp_shape) {
  return detail::OpCall("SparseSoftmax",
                        {{sp_indices, TF_INT64}, {sp_values, "T"}, {sp_shape, TF_INT64}})
      .Result();
}

struct SparseSoftmaxCrossEntropyWithLogitsOutputs {
  Tensor loss;
  Tensor backprop;
};
inline SparseSoftmaxCrossEntropyWithLogitsOutputs SparseSoftmaxCrossEntropyWithLogits(
    const Input& features, const Input& labels) {
  const auto results = detail::OpCall("SparseSoftmaxCrossEntropyWithLogits",
                                      {{features, "T"}, {labels, "Tlabels", TF_INT64}})
                           .Run({"loss", "backprop"});
  return {results[0][0], results[1][0]};
}

struct SparseSparseMaximumOutputs {
  Tensor output_indices;
  Tensor output_values;
};
inline SparseSparseMaximumOutputs SparseSparseMaximum(const Input& a_indices, const Input& a_values,
                                                      const Input& a_shape, const Input& b_indices,
                                                      const Input& b_values, const Input& b_shape) {
  const auto results = detail::OpCall("SparseSparseMaximum", {{a_indices, TF_INT64},
                                                              {a_values, "T"},
                                                              {a_shape, TF_INT64},
                                                              {b_indices, TF_INT64},
                                                              {b_values, "T"},
                                                              {b_shape, TF_INT64}})
                           .Run({"output_indices", "output_values"});
  return {results[0][0], results[1][0]};
}

struct SparseSparseMinimumOutputs {
  Tensor output_indices;
  Tensor output_values;
};
inline SparseSparseMinimumOutputs SparseSparseMinimum(const Input& a_indices, const Input& a_values,
                                                      const Input& a_shape, const Input& b_indices,
                                                      const Input& b_values, const Input& b_shape) {
  const auto results = detail::OpCall("SparseSparseMinimum", {{a_indices, TF_INT64},
                                                              {a_values, "T"},
                                                              {a_shape, TF_INT64},
                                                              {b_indices, TF_INT64},
                                                              {b_values, "T"},
                                                              {b_shape, TF_INT64}})
                           .Run({"output_indices", "output_values"});
  return {results[0][0], results[1][0]};
}

struct SparseSplitOutputs {
  Tensors output_indices;
  Tensors output_values;
  Tensors output_shape;
};
inline SparseSplitOutputs SparseSplit(const Input& split_dim, const Input& indices,
                                      const Input& values, const Input& shape, int64_t num_split) {
  const auto results =
      detail::OpCall("SparseSplit",
                     {{split_dim, TF_INT64}, {indices, TF_INT64}, {values, "T"}, {shape, TF_INT64}})
          .Set("num_split", num_split)
          .Run({"output_indices", "output_values", "output_shape"});
  return {results[0], results[1], results[2]};
}

inline Tensor SparseTensorDenseAdd(const Input& a_indices, const Input& a_values,
                                   const Input& a_shape, const Input& b) {
  return detail::OpCall("SparseTensorDenseAdd",
                        {{a_indices, "Tindices"}, {a_values, "T"}, {a_shape, "Tindices"}, {b, "T"}})
      .Result();
}

struct SparseTensorDenseMatMulOptions {
  bool adjoint_a = false;
  bool adjoint_b = false;
};
inline Tensor SparseTensorDenseMatMul(const Input& a_indices, const Input& a_values,
                                      const Input& a_shape, const Input& b,
                                      const SparseTensorDenseMatMulOptions& options = {}) {
  return detail::OpCall(
             "SparseTensorDenseMatMul",
             {{a_indices, "Tindices", TF_INT64}, {a_values, "T"}, {a_shape, TF_INT64}, {b, "T"}})
      .Set("adjoint_a", options.adjoint_a)
      .Set("adjoint_b", options.adjoint_b)
      .Result();
}

struct SparseToDenseOptions {
  bool validate_indices = true;
};
inline Tensor SparseToDense(const Input& sparse_indices, const Input& output_shape,
                            const Input& sparse_values, const Input& default_value,
                            const SparseToDenseOptions& options = {}) {
  return detail::OpCall("SparseToDense", {{sparse_indices, "Tindices"},
                                          {output_shape, "Tindices"},
                                          {sparse_values, "T"},
                                          {default_value, "T"}})
      .Set("validate_indices", options.validate_indices)
      .Result();
}

struct SparseToSparseSetOperationOptions {
  bool validate_indices = true;
};
struct SparseToSparseSetOperationOutputs {
  Tensor result_indices;
  Tensor result_values;
  Tensor result_shape;
};
inline SparseToSparseSetOperationOutputs SparseToSparseSetOperation(
    const Input& set1_indices, const Input& set1_values, const Input& set1_shape,
    const Input& set2_indices, const Input& set2_values, const Input& set2_shape,
    const std::string& set_operation, const SparseToSparseSetOperationOptions& options = {}) {
  const auto results = detail::OpCall("SparseToSparseSetOperation", {{set1_indices, TF_INT64},
                                                                     {set1_values, "T"},
                                                                     {set1_shape, TF_INT64},
                                                                     {set2_indices, TF_INT64},
                                                                     {set2_values, "T"},
                                                                     {set2_shape, TF_INT64}})
                           .Set("set_operation", set_operation)
                           .Set("validate_indices", options.validate_indices)
                           .Run({"result_indices", "result_values", "result_shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor Spence(const Input& x) { return detail::OpCall("Spence", {{x, "T"}}).Result(); }

inline Tensors Split(const Input& split_dim, const Input& value, int64_t num_split) {
  return detail::OpCall("Split", {{split_dim, TF_INT32}, {value, "T"}})
      .Set("num_split", num_split)
      .Run({"output"})[0];
}

inline Tensors SplitV(const Input& value, const Input& size_splits, const Input& split_dim,
                      int64_t num_split) {
  return detail::OpCall("SplitV",
                        {{value, "T"}, {size_splits, "Tlen", TF_INT64}, {split_dim, TF_INT32}})
      .Set("num_split", num_split)
      .Run({"output"})[0];
}

inline Tensor Sqrt(const Input& x) { return detail::OpCall("Sqrt", {{x, "T"}}).Result(); }

inline Tensor SqrtGrad(const Input& y, const Input& dy) {
  return detail::OpCall("SqrtGrad", {{y, "T"}, {dy, "T"}}).Result();
}

inline Tensor Square(const Input& x) { return detail::OpCall("Square", {{x, "T"}}).Result(); }

inline Tensor SquaredDifference(const Input& x, const Input& y) {
  return detail::OpCall("SquaredDifference", {{x, "T"}, {y, "T"}}).Result();
}

struct SqueezeOptions {
  std::vector<int64_t> squeeze_dims = {};
};
inline Tensor Squeeze(const Input& input, const SqueezeOptions& options = {}) {
  return detail::OpCall("Squeeze", {{input, "T"}})
      .Set("squeeze_dims", options.squeeze_dims)
      .Result();
}

struct StackOptions {
  std::string stack_name = "";
};
inline Tensor Stack(TF_DataType elem_type, const StackOptions& options = {}) {
  return detail::OpCall("Stack", {})
      .Set("elem_type", elem_type)
      .Set("stack_name", options.stack_name)
      .Result();
}

inline void StackClose(const Input& handle) {
  detail::OpCall("StackClose", {{handle, TF_STRING}}).Run({});
}

inline void StackCloseV2(const Input& handle) {
  detail::OpCall("StackCloseV2", {{handle, TF_RESOURCE}}).Run({});
}

inline Tensor StackPop(const Input& handle, TF_DataType elem_type) {
  return detail::OpCall("StackPop", {{handle, TF_STRING}}).Set("elem_type", elem_type).Result();
}

inline Tensor StackPopV2(const Input& handle, TF_DataType elem_type) {
  return detail::OpCall("StackPopV2", {{handle, TF_RESOURCE}}).Set("elem_type", elem_type).Result();
}

struct StackPushOptions {
  bool swap_memory = false;
};
inline Tensor StackPush(const Input& handle, const Input& elem,
                        const StackPushOptions& options = {}) {
  return detail::OpCall("StackPush", {{handle, TF_STRING}, {elem, "T"}})
      .Set("swap_memory", options.swap_memory)
      .Result();
}

struct StackPushV2Options {
  bool swap_memory = false;
};
inline Tensor StackPushV2(const Input& handle, const Input& elem,
                          const StackPushV2Options& options = {}) {
  return detail::OpCall("StackPushV2", {{handle, TF_RESOURCE}, {elem, "T"}})
      .Set("swap_memory", options.swap_memory)
      .Result();
}

struct StackV2Options {
  std::string stack_name = "";
};
inline Tensor StackV2(const Input& max_size, TF_DataType elem_type,
                      const StackV2Options& options = {}) {
  return detail::OpCall("StackV2", {{max_size, TF_INT32}})
      .Set("elem_type", elem_type)
      .Set("stack_name", options.stack_name)
      .Result();
}

struct StatefulPartitionedCallOptions {
  std::string config = "";
  std::string config_proto = "";
  std::string executor_type = "";
};
inline Tensors StatefulPartitionedCall(const InputList& args, const std::vector<TF_DataType>& Tout,
                                       const Function& f,
                                       const StatefulPartitionedCallOptions& options = {}) {
  return detail::OpCall("StatefulPartitionedCall", {{args}})
      .Set("Tout", Tout)
      .Set("f", f)
      .Set("config", options.config)
      .Set("config_proto", options.config_proto)
      .Set("executor_type", options.executor_type)
      .Run({"output"})[0];
}

struct StatefulRandomBinomialOptions {
  TF_DataType dtype = TF_INT64;
};
inline Tensor StatefulRandomBinomial(const Input& resource, const Input& algorithm,
                                     const Input& shape, const Input& counts, const Input& probs,
                                     const StatefulRandomBinomialOptions& options = {}) {
  return detail::OpCall("StatefulRandomBinomial", {{resource, TF_RESOURCE},
                                                   {algorithm, TF_INT64},
                                                   {shape, "S"},
                                                   {counts, "T", TF_DOUBLE},
                                                   {probs, "T", TF_DOUBLE}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatefulStandardNormalV2Options {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatefulStandardNormalV2(const Input& resource, const Input& algorithm,
                                       const Input& shape,
                                       const StatefulStandardNormalV2Options& options = {}) {
  return detail::OpCall(
             "StatefulStandardNormalV2",
             {{resource, TF_RESOURCE}, {algorithm, TF_INT64}, {shape, "shape_dtype", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatefulTruncatedNormalOptions {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatefulTruncatedNormal(const Input& resource, const Input& algorithm,
                                      const Input& shape,
                                      const StatefulTruncatedNormalOptions& options = {}) {
  return detail::OpCall(
             "StatefulTruncatedNormal",
             {{resource, TF_RESOURCE}, {algorithm, TF_INT64}, {shape, "shape_dtype", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatefulUniformOptions {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatefulUniform(const Input& resource, const Input& algorithm, const Input& shape,
                              const StatefulUniformOptions& options = {}) {
  return detail::OpCall(
             "StatefulUniform",
             {{resource, TF_RESOURCE}, {algorithm, TF_INT64}, {shape, "shape_dtype", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatefulUniformFullIntOptions {
  TF_DataType dtype = TF_UINT64;
};
inline Tensor StatefulUniformFullInt(const Input& resource, const Input& algorithm,
                                     const Input& shape,
                                     const StatefulUniformFullIntOptions& options = {}) {
  return detail::OpCall(
             "StatefulUniformFullInt",
             {{resource, TF_RESOURCE}, {algorithm, TF_INT64}, {shape, "shape_dtype", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

inline Tensor StatefulUniformInt(const Input& resource, const Input& algorithm, const Input& shape,
                                 const Input& minval, const Input& maxval) {
  return detail::OpCall("StatefulUniformInt", {{resource, TF_RESOURCE},
                                               {algorithm, TF_INT64},
                                               {shape, "shape_dtype", TF_INT64},
                                               {minval, "dtype", TF_INT64},
                                               {maxval, "dtype", TF_INT64}})
      .Result();
}

struct StatelessCaseOptions {
  std::vector<PartialShape> output_shapes = {};
};
inline Tensors StatelessCase(const Input& branch_index, const InputList& input,
                             const std::vector<TF_DataType>& Tout,
                             const std::vector<Function>& branches,
                             const StatelessCaseOptions& options = {}) {
  return detail::OpCall("StatelessCase", {{branch_index, TF_INT32}, {input}})
      .Set("Tout", Tout)
      .Set("branches", branches)
      .Set("output_shapes", options.output_shapes)
      .Run({"output"})[0];
}

struct StatelessIfOptions {
  std::vector<PartialShape> output_shapes = {};
};
inline Tensors StatelessIf(const Input& cond, const InputList& input,
                           const std::vector<TF_DataType>& Tout, const Function& then_branch,
                           const Function& else_branch, const StatelessIfOptions& options = {}) {
  return detail::OpCall("StatelessIf", {{cond, "Tcond"}, {input}})
      .Set("Tout", Tout)
      .Set("then_branch", then_branch)
      .Set("else_branch", else_branch)
      .Set("output_shapes", options.output_shapes)
      .Run({"output"})[0];
}

struct StatelessMultinomialOptions {
  TF_DataType output_dtype = TF_INT64;
};
inline Tensor StatelessMultinomial(const Input& logits, const Input& num_samples, const Input& seed,
                                   const StatelessMultinomialOptions& options = {}) {
  return detail::OpCall("StatelessMultinomial",
                        {{logits, "T"}, {num_samples, TF_INT32}, {seed, "Tseed", TF_INT64}})
      .Set("output_dtype", options.output_dtype)
      .Result();
}

inline Tensor StatelessParameterizedTruncatedNormal(const Input& shape, const Input& seed,
                                                    const Input& means, const Input& stddevs,
                                                    const Input& minvals, const Input& maxvals) {
  return detail::OpCall("StatelessParameterizedTruncatedNormal", {{shape, "S"},
                                                                  {seed, "Tseed", TF_INT64},
                                                                  {means, "dtype"},
                                                                  {stddevs, "dtype"},
                                                                  {minvals, "dtype"},
                                                                  {maxvals, "dtype"}})
      .Result();
}

struct StatelessRandomBinomialOptions {
  TF_DataType dtype = TF_INT64;
};
inline Tensor StatelessRandomBinomial(const Input& shape, const Input& seed, const Input& counts,
                                      const Input& probs,
                                      const StatelessRandomBinomialOptions& options = {}) {
  return detail::OpCall("StatelessRandomBinomial", {{shape, "S"},
                                                    {seed, "Tseed", TF_INT64},
                                                    {counts, "T", TF_DOUBLE},
                                                    {probs, "T", TF_DOUBLE}})
      .Set("dtype", options.dtype)
      .Result();
}

inline Tensor StatelessRandomGammaV2(const Input& shape, const Input& seed, const Input& alpha) {
  return detail::OpCall("StatelessRandomGammaV2",
                        {{shape, "T"}, {seed, "Tseed", TF_INT64}, {alpha, "dtype"}})
      .Result();
}

inline Tensor StatelessRandomGammaV3(const Input& shape, const Input& key, const Input& counter,
                                     const Input& alg, const Input& alpha) {
  return detail::OpCall("StatelessRandomGammaV3", {{shape, "shape_dtype"},
                                                   {key, TF_UINT64},
                                                   {counter, TF_UINT64},
                                                   {alg, TF_INT32},
                                                   {alpha, "dtype"}})
      .Result();
}

inline Tensor StatelessRandomGetAlg() {
  return detail::OpCall("StatelessRandomGetAlg", {}).Result();
}

struct StatelessRandomGetKeyCounterOutputs {
  Tensor key;
  Tensor counter;
};
inline StatelessRandomGetKeyCounterOutputs StatelessRandomGetKeyCounter(const Input& seed) {
  const auto results = detail::OpCall("StatelessRandomGetKeyCounter", {{seed, "Tseed", TF_INT64}})
                           .Run({"key", "counter"});
  return {results[0][0], results[1][0]};
}

struct StatelessRandomGetKeyCounterAlgOutputs {
  Tensor key;
  Tensor counter;
  Tensor alg;
};
inline StatelessRandomGetKeyCounterAlgOutputs StatelessRandomGetKeyCounterAlg(const Input& seed) {
  const auto results =
      detail::OpCall("StatelessRandomGetKeyCounterAlg", {{seed, "Tseed", TF_INT64}})
          .Run({"key", "counter", "alg"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct StatelessRandomNormalOptions {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatelessRandomNormal(const Input& shape, const Input& seed,
                                    const StatelessRandomNormalOptions& options = {}) {
  return detail::OpCall("StatelessRandomNormal", {{shape, "T"}, {seed, "Tseed", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatelessRandomNormalV2Options {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatelessRandomNormalV2(const Input& shape, const Input& key, const Input& counter,
                                      const Input& alg,
                                      const StatelessRandomNormalV2Options& options = {}) {
  return detail::OpCall(
             "StatelessRandomNormalV2",
             {{shape, "Tshape"}, {key, TF_UINT64}, {counter, TF_UINT64}, {alg, TF_INT32}})
      .Set("dtype", options.dtype)
      .Result();
}

inline Tensor StatelessRandomPoisson(const Input& shape, const Input& seed, const Input& lam,
                                     TF_DataType dtype) {
  return detail::OpCall("StatelessRandomPoisson",
                        {{shape, "T"}, {seed, "Tseed", TF_INT64}, {lam, "Rtype"}})
      .Set("dtype", dtype)
      .Result();
}

struct StatelessRandomUniformOptions {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatelessRandomUniform(const Input& shape, const Input& seed,
                                     const StatelessRandomUniformOptions& options = {}) {
  return detail::OpCall("StatelessRandomUniform", {{shape, "T"}, {seed, "Tseed", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatelessRandomUniformFullIntOptions {
  TF_DataType dtype = TF_UINT64;
};
inline Tensor StatelessRandomUniformFullInt(
    const Input& shape, const Input& seed,
    const StatelessRandomUniformFullIntOptions& options = {}) {
  return detail::OpCall("StatelessRandomUniformFullInt", {{shape, "T"}, {seed, "Tseed", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatelessRandomUniformFullIntV2Options {
  TF_DataType dtype = TF_UINT64;
};
inline Tensor StatelessRandomUniformFullIntV2(
    const Input& shape, const Input& key, const Input& counter, const Input& alg,
    const StatelessRandomUniformFullIntV2Options& options = {}) {
  return detail::OpCall(
             "StatelessRandomUniformFullIntV2",
             {{shape, "Tshape"}, {key, TF_UINT64}, {counter, TF_UINT64}, {alg, TF_INT32}})
      .Set("dtype", options.dtype)
      .Result();
}

inline Tensor StatelessRandomUniformInt(const Input& shape, const Input& seed, const Input& minval,
                                        const Input& maxval) {
  return detail::OpCall(
             "StatelessRandomUniformInt",
             {{shape, "T"}, {seed, "Tseed", TF_INT64}, {minval, "dtype"}, {maxval, "dtype"}})
      .Result();
}

inline Tensor StatelessRandomUniformIntV2(const Input& shape, const Input& key,
                                          const Input& counter, const Input& alg,
                                          const Input& minval, const Input& maxval) {
  return detail::OpCall("StatelessRandomUniformIntV2", {{shape, "Tshape"},
                                                        {key, TF_UINT64},
                                                        {counter, TF_UINT64},
                                                        {alg, TF_INT32},
                                                        {minval, "dtype"},
                                                        {maxval, "dtype"}})
      .Result();
}

struct StatelessRandomUniformV2Options {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatelessRandomUniformV2(const Input& shape, const Input& key, const Input& counter,
                                       const Input& alg,
                                       const StatelessRandomUniformV2Options& options = {}) {
  return detail::OpCall(
             "StatelessRandomUniformV2",
             {{shape, "Tshape"}, {key, TF_UINT64}, {counter, TF_UINT64}, {alg, TF_INT32}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatelessSampleDistortedBoundingBoxOptions {
  std::vector<float> aspect_ratio_range = {0.75f, 1.33f};
  std::vector<float> area_range = {0.05f, 1.0f};
  int64_t max_attempts = 100;
  bool use_image_if_no_bounding_boxes = false;
};
struct StatelessSampleDistortedBoundingBoxOutputs {
  Tensor begin;
  Tensor size;
  Tensor bboxes;
};
inline StatelessSampleDistortedBoundingBoxOutputs StatelessSampleDistortedBoundingBox(
    const Input& image_size, const Input& bounding_boxes, const Input& min_object_covered,
    const Input& seed, const StatelessSampleDistortedBoundingBoxOptions& options = {}) {
  const auto results =
      detail::OpCall("StatelessSampleDistortedBoundingBox", {{image_size, "T"},
                                                             {bounding_boxes, TF_FLOAT},
                                                             {min_object_covered, TF_FLOAT},
                                                             {seed, "Tseed"}})
          .Set("aspect_ratio_range", options.aspect_ratio_range)
          .Set("area_range", options.area_range)
          .Set("max_attempts", options.max_attempts)
          .Set("use_image_if_no_bounding_boxes", options.use_image_if_no_bounding_boxes)
          .Run({"begin", "size", "bboxes"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor StatelessShuffle(const Input& value, const Input& key, const Input& counter,
                               const Input& alg) {
  return detail::OpCall("StatelessShuffle",
                        {{value, "T"}, {key, TF_UINT64}, {counter, TF_UINT64}, {alg, TF_INT32}})
      .Result();
}

struct StatelessTruncatedNormalOptions {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatelessTruncatedNormal(const Input& shape, const Input& seed,
                                       const StatelessTruncatedNormalOptions& options = {}) {
  return detail::OpCall("StatelessTruncatedNormal", {{shape, "T"}, {seed, "Tseed", TF_INT64}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatelessTruncatedNormalV2Options {
  TF_DataType dtype = TF_FLOAT;
};
inline Tensor StatelessTruncatedNormalV2(const Input& shape, const Input& key, const Input& counter,
                                         const Input& alg,
                                         const StatelessTruncatedNormalV2Options& options = {}) {
  return detail::OpCall(
             "StatelessTruncatedNormalV2",
             {{shape, "Tshape"}, {key, TF_UINT64}, {counter, TF_UINT64}, {alg, TF_INT32}})
      .Set("dtype", options.dtype)
      .Result();
}

struct StatelessWhileOptions {
  std::vector<PartialShape> output_shapes = {};
  int64_t parallel_iterations = 10;
};
inline Tensors StatelessWhile(const InputList& input, const Function& cond, const Function& body,
                              const StatelessWhileOptions& options = {}) {
  return detail::OpCall("StatelessWhile", {{input}})
      .Set("cond", cond)
      .Set("body", body)
      .Set("output_shapes", options.output_shapes)
      .Set("parallel_iterations", options.parallel_iterations)
      .Run({"output"})[0];
}

inline Tensor StaticRegexFullMatch(const Input& input, const std::string& pattern) {
  return detail::OpCall("StaticRegexFullMatch", {{input, TF_STRING}})
      .Set("pattern", pattern)
      .Result();
}

struct StaticRegexReplaceOptions {
  bool replace_global = true;
};
inline Tensor StaticRegexReplace(const Input& input, const std::string& pattern,
                                 const std::string& rewrite,
                                 const StaticRegexReplaceOptions& options = {}) {
  return detail::OpCall("StaticRegexReplace", {{input, TF_STRING}})
      .Set("pattern", pattern)
      .Set("rewrite", rewrite)
      .Set("replace_global", options.replace_global)
      .Result();
}

inline Tensor StopGradient(const Input& input) {
  return detail::OpCall("StopGradient", {{input, "T"}}).Result();
}

struct StridedSliceOptions {
  int64_t begin_mask = 0;
  int64_t end_mask = 0;
  int64_t ellipsis_mask = 0;
  int64_t new_axis_mask = 0;
  int64_t shrink_axis_mask = 0;
};
inline Tensor StridedSlice(const Input& input, const Input& begin, const Input& end,
                           const Input& strides, const StridedSliceOptions& options = {}) {
  return detail::OpCall("StridedSlice",
                        {{input, "T"}, {begin, "Index"}, {end, "Index"}, {strides, "Index"}})
      .Set("begin_mask", options.begin_mask)
      .Set("end_mask", options.end_mask)
      .Set("ellipsis_mask", options.ellipsis_mask)
      .Set("new_axis_mask", options.new_axis_mask)
      .Set("shrink_axis_mask", options.shrink_axis_mask)
      .Result();
}

struct StridedSliceAssignOptions {
  int64_t begin_mask = 0;
  int64_t end_mask = 0;
  int64_t ellipsis_mask = 0;
  int64_t new_axis_mask = 0;
  int64_t shrink_axis_mask = 0;
};
inline Tensor StridedSliceAssign(const Input& ref, const Input& begin, const Input& end,
                                 const Input& strides, const Input& value,
                                 const StridedSliceAssignOptions& options = {}) {
  return detail::OpCall(
             "StridedSliceAssign",
             {{ref, "T"}, {begin, "Index"}, {end, "Index"}, {strides, "Index"}, {value, "T"}})
      .Set("begin_mask", options.begin_mask)
      .Set("end_mask", options.end_mask)
      .Set("ellipsis_mask", options.ellipsis_mask)
      .Set("new_axis_mask", options.new_axis_mask)
      .Set("shrink_axis_mask", options.shrink_axis_mask)
      .Result();
}

struct StridedSliceGradOptions {
  int64_t begin_mask = 0;
  int64_t end_mask = 0;
  int64_t ellipsis_mask = 0;
  int64_t new_axis_mask = 0;
  int64_t shrink_axis_mask = 0;
};
inline Tensor StridedSliceGrad(const Input& shape, const Input& begin, const Input& end,
                               const Input& strides, const Input& dy,
                               const StridedSliceGradOptions& options = {}) {
  return detail::OpCall(
             "StridedSliceGrad",
             {{shape, "Index"}, {begin, "Index"}, {end, "Index"}, {strides, "Index"}, {dy, "T"}})
      .Set("begin_mask", options.begin_mask)
      .Set("end_mask", options.end_mask)
      .Set("ellipsis_mask", options.ellipsis_mask)
      .Set("new_axis_mask", options.new_axis_mask)
      .Set("shrink_axis_mask", options.shrink_axis_mask)
      .Result();
}

struct StringFormatOptions {
  std::string template_ = "%s";
  std::string placeholder = "%s";
  int64_t summarize = 3;
};
inline Tensor StringFormat(const InputList& inputs, const StringFormatOptions& options = {}) {
  return detail::OpCall("StringFormat", {{inputs}})
      .Set("template", options.template_)
      .Set("placeholder", options.placeholder)
      .Set("summarize", options.summarize)
      .Result();
}

struct StringJoinOptions {
  std::string separator = "";
};
inline Tensor StringJoin(const InputList& inputs, const StringJoinOptions& options = {}) {
  return detail::OpCall("StringJoin", {{inputs, TF_STRING}})
      .Set("separator", options.separator)
      .Result();
}

struct StringLengthOptions {
  std::string unit = "BYTE";
};
inline Tensor StringLength(const Input& input, const StringLengthOptions& options = {}) {
  return detail::OpCall("StringLength", {{input, TF_STRING}}).Set("unit", options.unit).Result();
}

struct StringLowerOptions {
  std::string encoding = "";
};
inline Tensor StringLower(const Input& input, const StringLowerOptions& options = {}) {
  return detail::OpCall("StringLower", {{input, TF_STRING}})
      .Set("encoding", options.encoding)
      .Result();
}

struct StringNGramsOutputs {
  Tensor ngrams;
  Tensor ngrams_splits;
};
inline StringNGramsOutputs StringNGrams(const Input& data, const Input& data_splits,
                                        const std::string& separator,
                                        const std::vector<int64_t>& ngram_widths,
                                        const std::string& left_pad, const std::string& right_pad,
                                        int64_t pad_width, bool preserve_short_sequences) {
  const auto results =
      detail::OpCall("StringNGrams", {{data, TF_STRING}, {data_splits, "Tsplits", TF_INT64}})
          .Set("separator", separator)
          .Set("ngram_widths", ngram_widths)
          .Set("left_pad", left_pad)
          .Set("right_pad", right_pad)
          .Set("pad_width", pad_width)
          .Set("preserve_short_sequences", preserve_short_sequences)
          .Run({"ngrams", "ngrams_splits"});
  return {results[0][0], results[1][0]};
}

struct StringSplitOptions {
  bool skip_empty = true;
};
struct StringSplitOutputs {
  Tensor indices;
  Tensor values;
  Tensor shape;
};
inline StringSplitOutputs StringSplit(const Input& input, const Input& delimiter,
                                      const StringSplitOptions& options = {}) {
  const auto results = detail::OpCall("StringSplit", {{input, TF_STRING}, {delimiter, TF_STRING}})
                           .Set("skip_empty", options.skip_empty)
                           .Run({"indices", "values", "shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct StringSplitV2Options {
  int64_t maxsplit = -1;
};
struct StringSplitV2Outputs {
  Tensor indices;
  Tensor values;
  Tensor shape;
};
inline StringSplitV2Outputs StringSplitV2(const Input& input, const Input& sep,
                                          const StringSplitV2Options& options = {}) {
  const auto results = detail::OpCall("StringSplitV2", {{input, TF_STRING}, {sep, TF_STRING}})
                           .Set("maxsplit", options.maxsplit)
                           .Run({"indices", "values", "shape"});
  return {results[0][0], results[1][0], results[2][0]};
}

inline Tensor StringStrip(const Input& input) {
  return detail::OpCall("StringStrip", {{input, TF_STRING}}).Result();
}

inline Tensor StringToHashBucket(const Input& string_tensor, int64_t num_buckets) {
  return detail::OpCall("StringToHashBucket", {{string_tensor, TF_STRING}})
      .Set("num_buckets", num_buckets)
      .Result();
}

inline Tensor StringToHashBucketFast(const Input& input, int64_t num_buckets) {
  return detail::OpCall("StringToHashBucketFast", {{input, TF_STRING}})
      .Set("num_buckets", num_buckets)
      .Result();
}

inline Tensor StringToHashBucketStrong(const Input& input, int64_t num_buckets,
                                       const std::vector<int64_t>& key) {
  return detail::OpCall("StringToHashBucketStrong", {{input, TF_STRING}})
      .Set("num_buckets", num_buckets)
      .Set("key", key)
      .Result();
}

struct StringToNumberOptions {
  TF_DataType out_type = TF_FLOAT;
};
inline Tensor StringToNumber(const Input& string_tensor,
                             const StringToNumberOptions& options = {}) {
  return detail::OpCall("StringToNumber", {{string_tensor, TF_STRING}})
      .Set("out_type", options.out_type)
      .Result();
}

struct StringUpperOptions {
  std::string encoding = "";
};
inline Tensor StringUpper(const Input& input, const StringUpperOptions& options = {}) {
  return detail::OpCall("StringUpper", {{input, TF_STRING}})
      .Set("encoding", options.encoding)
      .Result();
}

inline Tensor Sub(const Input& x, const Input& y) {
  return detail::OpCall("Sub", {{x, "T"}, {y, "T"}}).Result();
}

struct SubstrOptions {
  std::string unit = "BYTE";
};
inline Tensor Substr(const Input& input, const Input& pos, const Input& len,
                     const SubstrOptions& options = {}) {
  return detail::OpCall("Substr", {{input, TF_STRING}, {pos, "T"}, {len, "T"}})
      .Set("unit", options.unit)
      .Result();
}

struct SumOptions {
  bool keep_dims = false;
};
inline Tensor Sum(const Input& input, const Input& reduction_indices,
                  const SumOptions& options = {}) {
  return detail::OpCall("Sum", {{input, "T"}, {reduction_indices, "Tidx"}})
      .Set("keep_dims", options.keep_dims)
      .Result();
}

struct SummaryWriterOptions {
  std::string shared_name = "";
  std::string container = "";
};
inline Tensor SummaryWriter(const SummaryWriterOptions& options = {}) {
  return detail::OpCall("SummaryWriter", {})
      .Set("shared_name", options.shared_name)
      .Set("container", options.container)
      .Result();
}

struct SvdOptions {
  bool compute_uv = true;
  bool full_matrices = false;
};
struct SvdOutputs {
  Tensor s;
  Tensor u;
  Tensor v;
};
inline SvdOutputs Svd(const Input& input, const SvdOptions& options = {}) {
  const auto results = detail::OpCall("Svd", {{input, "T"}})
                           .Set("compute_uv", options.compute_uv)
                           .Set("full_matrices", options.full_matrices)
                           .Run({"s", "u", "v"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct SwitchOutputs {
  Tensor output_false;
  Tensor output_true;
};
inline SwitchOutputs Switch(const Input& data, const Input& pred) {
  const auto results =
      detail::OpCall("Switch", {{data, "T"}, {pred, TF_BOOL}}).Run({"output_false", "output_true"});
  return {results[0][0], results[1][0]};
}

inline Tensors SymbolicGradient(const InputList& input, const std::vector<TF_DataType>& Tout,
                                const Function& f) {
  return detail::OpCall("SymbolicGradient", {{input}})
      .Set("Tout", Tout)
      .Set("f", f)
      .Run({"output"})[0];
}

struct TFRecordDatasetOptions {
  std::string metadata = "";
};
inline Tensor TFRecordDataset(const Input& filenames, const Input& compression_type,
                              const Input& buffer_size,
                              const TFRecordDatasetOptions& options = {}) {
  return detail::OpCall(
             "TFRecordDataset",
             {{filenames, TF_STRING}, {compression_type, TF_STRING}, {buffer_size, TF_INT64}})
      .Set("metadata", options.metadata)
      .Result();
}

struct TFRecordDatasetV2Options {
  std::string metadata = "";
};
inline Tensor TFRecordDatasetV2(const Input& filenames, const Input& compression_type,
                                const Input& buffer_size, const Input& byte_offsets,
                                const TFRecordDatasetV2Options& options = {}) {
  return detail::OpCall("TFRecordDatasetV2", {{filenames, TF_STRING},
                                              {compression_type, TF_STRING},
                                              {buffer_size, TF_INT64},
                                              {byte_offsets, TF_INT64}})
      .Set("metadata", options.metadata)
      .Result();
}

struct TPUReplicatedInputOptions {
  bool is_mirrored_variable = false;
  int64_t index = -1;
  bool is_packed = false;
};
inline Tensor TPUReplicatedInput(const InputList& inputs,
                                 const TPUReplicatedInputOptions& options = {}) {
  return detail::OpCall("TPUReplicatedInput", {{inputs, "T"}})
      .Set("is_mirrored_variable", options.is_mirrored_variable)
      .Set("index", options.index)
      .Set("is_packed", options.is_packed)
      .Result();
}

inline Tensors TPUReplicatedOutput(const Input& input, int64_t num_replicas) {
  return detail::OpCall("TPUReplicatedOutput", {{input, "T"}})
      .Set("num_replicas", num_replicas)
      .Run({"outputs"})[0];
}

struct TakeDatasetOptions {
  std::string metadata = "";
};
inline Tensor TakeDataset(const Input& input_dataset, const Input& count,
                          const std::vector<TF_DataType>& output_types,
                          const std::vector<PartialShape>& output_shapes,
                          const TakeDatasetOptions& options = {}) {
  return detail::OpCall("TakeDataset", {{input_dataset, TF_VARIANT}, {count, TF_INT64}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct TakeWhileDatasetOptions {
  std::string metadata = "";
};
inline Tensor TakeWhileDataset(const Input& input_dataset, const InputList& other_arguments,
                               const Function& predicate,
                               const std::vector<TF_DataType>& output_types,
                               const std::vector<PartialShape>& output_shapes,
                               const TakeWhileDatasetOptions& options = {}) {
  return detail::OpCall("TakeWhileDataset", {{input_dataset, TF_VARIANT}, {other_arguments}})
      .Set("predicate", predicate)
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Tan(const Input& x) { return detail::OpCall("Tan", {{x, "T"}}).Result(); }

inline Tensor Tanh(const Input& x) { return detail::OpCall("Tanh", {{x, "T"}}).Result(); }

inline Tensor TanhGrad(const Input& y, const Input& dy) {
  return detail::OpCall("TanhGrad", {{y, "T"}, {dy, "T"}}).Result();
}

struct TemporaryVariableOptions {
  std::string var_name = "";
};
inline Tensor TemporaryVariable(const PartialShape& shape, TF_DataType dtype,
                                const TemporaryVariableOptions& options = {}) {
  return detail::OpCall("TemporaryVariable", {})
      .Set("shape", shape)
      .Set("dtype", dtype)
      .Set("var_name", options.var_name)
      .Result();
}

inline void TensorArrayCloseV2(const Input& handle) {
  detail::OpCall("TensorArrayCloseV2", {{handle, TF_STRING}}).Run({});
}

inline void TensorArrayCloseV3(const Input& handle) {
  detail::OpCall("TensorArrayCloseV3", {{handle, TF_RESOURCE}}).Run({});
}

struct TensorArrayConcatV2Options {
  PartialShape element_shape_except0 = PartialShape::UnknownRank();
};
struct TensorArrayConcatV2Outputs {
  Tensor value;
  Tensor lengths;
};
inline TensorArrayConcatV2Outputs TensorArrayConcatV2(
    const Input& handle, const Input& flow_in, TF_DataType dtype,
    const TensorArrayConcatV2Options& options = {}) {
  const auto results =
      detail::OpCall("TensorArrayConcatV2", {{handle, TF_STRING}, {flow_in, TF_FLOAT}})
          .Set("dtype", dtype)
          .Set("element_shape_except0", options.element_shape_except0)
          .Run({"value", "lengths"});
  return {results[0][0], results[1][0]};
}

struct TensorArrayConcatV3Options {
  PartialShape element_shape_except0 = PartialShape::UnknownRank();
};
struct TensorArrayConcatV3Outputs {
  Tensor value;
  Tensor lengths;
};
inline TensorArrayConcatV3Outputs TensorArrayConcatV3(
    const Input& handle, const Input& flow_in, TF_DataType dtype,
    const TensorArrayConcatV3Options& options = {}) {
  const auto results =
      detail::OpCall("TensorArrayConcatV3", {{handle, TF_RESOURCE}, {flow_in, TF_FLOAT}})
          .Set("dtype", dtype)
          .Set("element_shape_except0", options.element_shape_except0)
          .Run({"value", "lengths"});
  return {results[0][0], results[1][0]};
}

struct TensorArrayGatherV2Options {
  PartialShape element_shape = PartialShape::UnknownRank();
};
inline Tensor TensorArrayGatherV2(const Input& handle, const Input& indices, const Input& flow_in,
                                  TF_DataType dtype,
                                  const TensorArrayGatherV2Options& options = {}) {
  return detail::OpCall("TensorArrayGatherV2",
                        {{handle, TF_STRING}, {indices, TF_INT32}, {flow_in, TF_FLOAT}})
      .Set("dtype", dtype)
      .Set("element_shape", options.element_shape)
      .Result();
}

struct TensorArrayGatherV3Options {
  PartialShape element_shape = PartialShape::UnknownRank();
};
inline Tensor TensorArrayGatherV3(const Input& handle, const Input& indices, const Input& flow_in,
                                  TF_DataType dtype,
                                  const TensorArrayGatherV3Options& options = {}) {
  return detail::OpCall("TensorArrayGatherV3",
                        {{handle, TF_RESOURCE}, {indices, TF_INT32}, {flow_in, TF_FLOAT}})
      .Set("dtype", dtype)
      .Set("element_shape", options.element_shape)
      .Result();
}

inline Tensor TensorArrayGradV2(const Input& handle, const Input& flow_in,
                                const std::string& source) {
  return detail::OpCall("TensorArrayGradV2", {{handle, TF_STRING}, {flow_in, TF_FLOAT}})
      .Set("source", source)
      .Result();
}

struct TensorArrayGradV3Outputs {
  Tensor grad_handle;
  Tensor flow_out;
};
inline TensorArrayGradV3Outputs TensorArrayGradV3(const Input& handle, const Input& flow_in,
                                                  const std::string& source) {
  const auto results =
      detail::OpCall("TensorArrayGradV3", {{handle, TF_RESOURCE}, {flow_in, TF_FLOAT}})
          .Set("source", source)
          .Run({"grad_handle", "flow_out"});
  return {results[0][0], results[1][0]};
}

struct TensorArrayGradWithShapeOutputs {
  Tensor grad_handle;
  Tensor flow_out;
};
inline TensorArrayGradWithShapeOutputs TensorArrayGradWithShape(const Input& handle,
                                                                const Input& flow_in,
                                                                const Input& shape_to_prepend,
                                                                const std::string& source) {
  const auto results =
      detail::OpCall("TensorArrayGradWithShape",
                     {{handle, TF_RESOURCE}, {flow_in, TF_FLOAT}, {shape_to_prepend, TF_INT32}})
          .Set("source", source)
          .Run({"grad_handle", "flow_out"});
  return {results[0][0], results[1][0]};
}

inline Tensor TensorArrayReadV2(const Input& handle, const Input& index, const Input& flow_in,
                                TF_DataType dtype) {
  return detail::OpCall("TensorArrayReadV2",
                        {{handle, TF_STRING}, {index, TF_INT32}, {flow_in, TF_FLOAT}})
      .Set("dtype", dtype)
      .Result();
}

inline Tensor TensorArrayReadV3(const Input& handle, const Input& index, const Input& flow_in,
                                TF_DataType dtype) {
  return detail::OpCall("TensorArrayReadV3",
                        {{handle, TF_RESOURCE}, {index, TF_INT32}, {flow_in, TF_FLOAT}})
      .Set("dtype", dtype)
      .Result();
}

inline Tensor TensorArrayScatterV2(const Input& handle, const Input& indices, const Input& value,
                                   const Input& flow_in) {
  return detail::OpCall(
             "TensorArrayScatterV2",
             {{handle, TF_STRING}, {indices, TF_INT32}, {value, "T"}, {flow_in, TF_FLOAT}})
      .Result();
}

inline Tensor TensorArrayScatterV3(const Input& handle, const Input& indices, const Input& value,
                                   const Input& flow_in) {
  return detail::OpCall(
             "TensorArrayScatterV3",
             {{handle, TF_RESOURCE}, {indices, TF_INT32}, {value, "T"}, {flow_in, TF_FLOAT}})
      .Result();
}

inline Tensor TensorArraySizeV2(const Input& handle, const Input& flow_in) {
  return detail::OpCall("TensorArraySizeV2", {{handle, TF_STRING}, {flow_in, TF_FLOAT}}).Result();
}

inline Tensor TensorArraySizeV3(const Input& handle, const Input& flow_in) {
  return detail::OpCall("TensorArraySizeV3", {{handle, TF_RESOURCE}, {flow_in, TF_FLOAT}}).Result();
}

inline Tensor TensorArraySplitV2(const Input& handle, const Input& value, const Input& lengths,
                                 const Input& flow_in) {
  return detail::OpCall(
             "TensorArraySplitV2",
             {{handle, TF_STRING}, {value, "T"}, {lengths, TF_INT64}, {flow_in, TF_FLOAT}})
      .Result();
}

inline Tensor TensorArraySplitV3(const Input& handle, const Input& value, const Input& lengths,
                                 const Input& flow_in) {
  return detail::OpCall(
             "TensorArraySplitV3",
             {{handle, TF_RESOURCE}, {value, "T"}, {lengths, TF_INT64}, {flow_in, TF_FLOAT}})
      .Result();
}

struct TensorArrayV2Options {
  PartialShape element_shape = PartialShape::UnknownRank();
  bool dynamic_size = false;
  bool clear_after_read = true;
  std::string tensor_array_name = "";
};
inline Tensor TensorArrayV2(const Input& size, TF_DataType dtype,
                            const TensorArrayV2Options& options = {}) {
  return detail::OpCall("TensorArrayV2", {{size, TF_INT32}})
      .Set("dtype", dtype)
      .Set("element_shape", options.element_shape)
      .Set("dynamic_size", options.dynamic_size)
      .Set("clear_after_read", options.clear_after_read)
      .Set("tensor_array_name", options.tensor_array_name)
      .Result();
}

struct TensorArrayV3Options {
  PartialShape element_shape = PartialShape::UnknownRank();
  bool dynamic_size = false;
  bool clear_after_read = true;
  bool identical_element_shapes = false;
  std::string tensor_array_name = "";
};
struct TensorArrayV3Outputs {
  Tensor handle;
  Tensor flow;
};
inline TensorArrayV3Outputs TensorArrayV3(const Input& size, TF_DataType dtype,
                                          const TensorArrayV3Options& options = {}) {
  const auto results = detail::OpCall("TensorArrayV3", {{size, TF_INT32}})
                           .Set("dtype", dtype)
                           .Set("element_shape", options.element_shape)
                           .Set("dynamic_size", options.dynamic_size)
                           .Set("clear_after_read", options.clear_after_read)
                           .Set("identical_element_shapes", options.identical_element_shapes)
                           .Set("tensor_array_name", options.tensor_array_name)
                           .Run({"handle", "flow"});
  return {results[0][0], results[1][0]};
}

inline Tensor TensorArrayWriteV2(const Input& handle, const Input& index, const Input& value,
                                 const Input& flow_in) {
  return detail::OpCall("TensorArrayWriteV2",
                        {{handle, TF_STRING}, {index, TF_INT32}, {value, "T"}, {flow_in, TF_FLOAT}})
      .Result();
}

inline Tensor TensorArrayWriteV3(const Input& handle, const Input& index, const Input& value,
                                 const Input& flow_in) {
  return detail::OpCall(
             "TensorArrayWriteV3",
             {{handle, TF_RESOURCE}, {index, TF_INT32}, {value, "T"}, {flow_in, TF_FLOAT}})
      .Result();
}

struct TensorDatasetOptions {
  std::string metadata = "";
};
inline Tensor TensorDataset(const InputList& components,
                            const std::vector<PartialShape>& output_shapes,
                            const TensorDatasetOptions& options = {}) {
  return detail::OpCall("TensorDataset", {{components}})
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct TensorListConcatOptions {
  PartialShape element_shape = PartialShape::UnknownRank();
};
struct TensorListConcatOutputs {
  Tensor tensor;
  Tensor lengths;
};
inline TensorListConcatOutputs TensorListConcat(const Input& input_handle,
                                                TF_DataType element_dtype,
                                                const TensorListConcatOptions& options = {}) {
  const auto results = detail::OpCall("TensorListConcat", {{input_handle, TF_VARIANT}})
                           .Set("element_dtype", element_dtype)
                           .Set("element_shape", options.element_shape)
                           .Run({"tensor", "lengths"});
  return {results[0][0], results[1][0]};
}

inline Tensor TensorListConcatLists(const Input& input_a, const Input& input_b,
                                    TF_DataType element_dtype) {
  return detail::OpCall("TensorListConcatLists", {{input_a, TF_VARIANT}, {input_b, TF_VARIANT}})
      .Set("element_dtype", element_dtype)
      .Result();
}

struct TensorListConcatV2Outputs {
  Tensor tensor;
  Tensor lengths;
};
inline TensorListConcatV2Outputs TensorListConcatV2(const Input& input_handle,
                                                    const Input& element_shape,
                                                    const Input& leading_dims,
                                                    TF_DataType element_dtype) {
  const auto results = detail::OpCall("TensorListConcatV2", {{input_handle, TF_VARIANT},
                                                             {element_shape, "shape_type"},
                                                             {leading_dims, TF_INT64}})
                           .Set("element_dtype", element_dtype)
                           .Run({"tensor", "lengths"});
  return {results[0][0], results[1][0]};
}

inline Tensor TensorListElementShape(const Input& input_handle, TF_DataType shape_type) {
  return detail::OpCall("TensorListElementShape", {{input_handle, TF_VARIANT}})
      .Set("shape_type", shape_type)
      .Result();
}

inline Tensor TensorListFromTensor(const Input& tensor, const Input& element_shape) {
  return detail::OpCall("TensorListFromTensor",
                        {{tensor, "element_dtype"}, {element_shape, "shape_type"}})
      .Result();
}

inline Tensor TensorListGather(const Input& input_handle, const Input& indices,
                               const Input& element_shape, TF_DataType element_dtype) {
  return detail::OpCall(
             "TensorListGather",
             {{input_handle, TF_VARIANT}, {indices, TF_INT32}, {element_shape, TF_INT32}})
      .Set("element_dtype", element_dtype)
      .Result();
}

inline Tensor TensorListGetItem(const Input& input_handle, const Input& index,
                                const Input& element_shape, TF_DataType element_dtype) {
  return detail::OpCall("TensorListGetItem",
                        {{input_handle, TF_VARIANT}, {index, TF_INT32}, {element_shape, TF_INT32}})
      .Set("element_dtype", element_dtype)
      .Result();
}

inline Tensor TensorListLength(const Input& input_handle) {
  return detail::OpCall("TensorListLength", {{input_handle, TF_VARIANT}}).Result();
}

struct TensorListPopBackOutputs {
  Tensor output_handle;
  Tensor tensor;
};
inline TensorListPopBackOutputs TensorListPopBack(const Input& input_handle,
                                                  const Input& element_shape,
                                                  TF_DataType element_dtype) {
  const auto results =
      detail::OpCall("TensorListPopBack", {{input_handle, TF_VARIANT}, {element_shape, TF_INT32}})
          .Set("element_dtype", element_dtype)
          .Run({"output_handle", "tensor"});
  return {results[0][0], results[1][0]};
}

inline Tensor TensorListPushBack(const Input& input_handle, const Input& tensor) {
  return detail::OpCall("TensorListPushBack",
                        {{input_handle, TF_VARIANT}, {tensor, "element_dtype"}})
      .Result();
}

inline Tensor TensorListPushBackBatch(const Input& input_handles, const Input& tensor) {
  return detail::OpCall("TensorListPushBackBatch",
                        {{input_handles, TF_VARIANT}, {tensor, "element_dtype"}})
      .Result();
}

inline Tensor TensorListReserve(const Input& element_shape, const Input& num_elements,
                                TF_DataType element_dtype) {
  return detail::OpCall("TensorListReserve",
                        {{element_shape, "shape_type"}, {num_elements, TF_INT32}})
      .Set("element_dtype", element_dtype)
      .Result();
}

inline Tensor TensorListResize(const Input& input_handle, const Input& size) {
  return detail::OpCall("TensorListResize", {{input_handle, TF_VARIANT}, {size, TF_INT32}})
      .Result();
}

inline Tensor TensorListScatter(const Input& tensor, const Input& indices,
                                const Input& element_shape) {
  return detail::OpCall(
             "TensorListScatter",
             {{tensor, "element_dtype"}, {indices, TF_INT32}, {element_shape, "shape_type"}})
      .Result();
}

inline Tensor TensorListScatterIntoExistingList(const Input& input_handle, const Input& tensor,
                                                const Input& indices) {
  return detail::OpCall(
             "TensorListScatterIntoExistingList",
             {{input_handle, TF_VARIANT}, {tensor, "element_dtype"}, {indices, TF_INT32}})
      .Result();
}

inline Tensor TensorListScatterV2(const Input& tensor, const Input& indices,
                                  const Input& element_shape, const Input& num_elements) {
  return detail::OpCall("TensorListScatterV2", {{tensor, "element_dtype"},
                                                {indices, TF_INT32},
                                                {element_shape, "shape_type"},
                                                {num_elements, TF_INT32}})
      .Result();
}

struct TensorListSetItemOptions {
  bool resize_if_index_out_of_bounds = false;
};
inline Tensor TensorListSetItem(const Input& input_handle, const Input& index, const Input& item,
                                const TensorListSetItemOptions& options = {}) {
  return detail::OpCall("TensorListSetItem",
                        {{input_handle, TF_VARIANT}, {index, TF_INT32}, {item, "element_dtype"}})
      .Set("resize_if_index_out_of_bounds", options.resize_if_index_out_of_bounds)
      .Result();
}

inline Tensor TensorListSplit(const Input& tensor, const Input& element_shape,
                              const Input& lengths) {
  return detail::OpCall(
             "TensorListSplit",
             {{tensor, "element_dtype"}, {element_shape, "shape_type"}, {lengths, TF_INT64}})
      .Result();
}

struct TensorListStackOptions {
  int64_t num_elements = -1;
};
inline Tensor TensorListStack(const Input& input_handle, const Input& element_shape,
                              TF_DataType element_dtype,
                              const TensorListStackOptions& options = {}) {
  return detail::OpCall("TensorListStack", {{input_handle, TF_VARIANT}, {element_shape, TF_INT32}})
      .Set("element_dtype", element_dtype)
      .Set("num_elements", options.num_elements)
      .Result();
}

struct TensorScatterAddOptions {
  std::string bad_indices_policy = "";
};
inline Tensor TensorScatterAdd(const Input& tensor, const Input& indices, const Input& updates,
                               const TensorScatterAddOptions& options = {}) {
  return detail::OpCall("TensorScatterAdd", {{tensor, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct TensorScatterMaxOptions {
  std::string bad_indices_policy = "";
};
inline Tensor TensorScatterMax(const Input& tensor, const Input& indices, const Input& updates,
                               const TensorScatterMaxOptions& options = {}) {
  return detail::OpCall("TensorScatterMax", {{tensor, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct TensorScatterMinOptions {
  std::string bad_indices_policy = "";
};
inline Tensor TensorScatterMin(const Input& tensor, const Input& indices, const Input& updates,
                               const TensorScatterMinOptions& options = {}) {
  return detail::OpCall("TensorScatterMin", {{tensor, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct TensorScatterSubOptions {
  std::string bad_indices_policy = "";
};
inline Tensor TensorScatterSub(const Input& tensor, const Input& indices, const Input& updates,
                               const TensorScatterSubOptions& options = {}) {
  return detail::OpCall("TensorScatterSub", {{tensor, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct TensorScatterUpdateOptions {
  std::string bad_indices_policy = "";
};
inline Tensor TensorScatterUpdate(const Input& tensor, const Input& indices, const Input& updates,
                                  const TensorScatterUpdateOptions& options = {}) {
  return detail::OpCall("TensorScatterUpdate",
                        {{tensor, "T"}, {indices, "Tindices"}, {updates, "T"}})
      .Set("bad_indices_policy", options.bad_indices_policy)
      .Result();
}

struct TensorSliceDatasetOptions {
  bool is_files = false;
  std::string metadata = "";
  bool replicate_on_split = false;
};
inline Tensor TensorSliceDataset(const InputList& components,
                                 const std::vector<PartialShape>& output_shapes,
                                 const TensorSliceDatasetOptions& options = {}) {
  return detail::OpCall("TensorSliceDataset", {{components}})
      .Set("output_shapes", output_shapes)
      .Set("is_files", options.is_files)
      .Set("metadata", options.metadata)
      .Set("replicate_on_split", options.replicate_on_split)
      .Result();
}

struct TensorStridedSliceUpdateOptions {
  int64_t begin_mask = 0;
  int64_t end_mask = 0;
  int64_t ellipsis_mask = 0;
  int64_t new_axis_mask = 0;
  int64_t shrink_axis_mask = 0;
};
inline Tensor TensorStridedSliceUpdate(const Input& input, const Input& begin, const Input& end,
                                       const Input& strides, const Input& value,
                                       const TensorStridedSliceUpdateOptions& options = {}) {
  return detail::OpCall(
             "TensorStridedSliceUpdate",
             {{input, "T"}, {begin, "Index"}, {end, "Index"}, {strides, "Index"}, {value, "T"}})
      .Set("begin_mask", options.begin_mask)
      .Set("end_mask", options.end_mask)
      .Set("ellipsis_mask", options.ellipsis_mask)
      .Set("new_axis_mask", options.new_axis_mask)
      .Set("shrink_axis_mask", options.shrink_axis_mask)
      .Result();
}

struct TensorSummaryOptions {
  std::string description = "";
  std::vector<std::string> labels = {};
  std::string display_name = "";
};
inline Tensor TensorSummary(const Input& tensor, const TensorSummaryOptions& options = {}) {
  return detail::OpCall("TensorSummary", {{tensor, "T"}})
      .Set("description", options.description)
      .Set("labels", options.labels)
      .Set("display_name", options.display_name)
      .Result();
}

inline Tensor TensorSummaryV2(const Input& tag, const Input& tensor,
                              const Input& serialized_summary_metadata) {
  return detail::OpCall("TensorSummaryV2",
                        {{tag, TF_STRING}, {tensor, "T"}, {serialized_summary_metadata, TF_STRING}})
      .Result();
}

struct TextLineDatasetOptions {
  std::string metadata = "";
};
inline Tensor TextLineDataset(const Input& filenames, const Input& compression_type,
                              const Input& buffer_size,
                              const TextLineDatasetOptions& options = {}) {
  return detail::OpCall(
             "TextLineDataset",
             {{filenames, TF_STRING}, {compression_type, TF_STRING}, {buffer_size, TF_INT64}})
      .Set("metadata", options.metadata)
      .Result();
}

inline Tensor Tile(const Input& input, const Input& multiples) {
  return detail::OpCall("Tile", {{input, "T"}, {multiples, "Tmultiples"}}).Result();
}

inline Tensor Timestamp() { return detail::OpCall("Timestamp", {}).Result(); }

inline Tensor ToBool(const Input& input) {
  return detail::OpCall("ToBool", {{input, "T"}}).Result();
}

struct TopKOptions {
  bool sorted = true;
};
struct TopKOutputs {
  Tensor values;
  Tensor indices;
};
inline TopKOutputs TopK(const Input& input, int64_t k, const TopKOptions& options = {}) {
  const auto results = detail::OpCall("TopK", {{input, "T"}})
                           .Set("k", k)
                           .Set("sorted", options.sorted)
                           .Run({"values", "indices"});
  return {results[0][0], results[1][0]};
}

struct TopKV2Options {
  bool sorted = true;
  TF_DataType index_type = TF_INT32;
};
struct TopKV2Outputs {
  Tensor values;
  Tensor indices;
};
inline TopKV2Outputs TopKV2(const Input& input, const Input& k, const TopKV2Options& options = {}) {
  const auto results = detail::OpCall("TopKV2", {{input, "T"}, {k, "Tk"}})
                           .Set("sorted", options.sorted)
                           .Set("index_type", options.index_type)
                           .Run({"values", "indices"});
  return {results[0][0], results[1][0]};
}

inline Tensor Transpose(const Input& x, const Input& perm) {
  return detail::OpCall("Transpose", {{x, "T"}, {perm, "Tperm"}}).Result();
}

inline Tensor TridiagonalMatMul(const Input& superdiag, const Input& maindiag, const Input& subdiag,
                                const Input& rhs) {
  return detail::OpCall("TridiagonalMatMul",
                        {{superdiag, "T"}, {maindiag, "T"}, {subdiag, "T"}, {rhs, "T"}})
      .Result();
}

struct TridiagonalSolveOptions {
  bool partial_pivoting = true;
  bool perturb_singular = false;
};
inline Tensor TridiagonalSolve(const Input& diagonals, const Input& rhs,
                               const TridiagonalSolveOptions& options = {}) {
  return detail::OpCall("TridiagonalSolve", {{diagonals, "T"}, {rhs, "T"}})
      .Set("partial_pivoting", options.partial_pivoting)
      .Set("perturb_singular", options.perturb_singular)
      .Result();
}

inline Tensor TruncateDiv(const Input& x, const Input& y) {
  return detail::OpCall("TruncateDiv", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor TruncateMod(const Input& x, const Input& y) {
  return detail::OpCall("TruncateMod", {{x, "T"}, {y, "T"}}).Result();
}

struct TruncatedNormalOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
inline Tensor TruncatedNormal(const Input& shape, TF_DataType dtype,
                              const TruncatedNormalOptions& options = {}) {
  return detail::OpCall("TruncatedNormal", {{shape, "T"}})
      .Set("seed", options.seed)
      .Set("seed2", options.seed2)
      .Set("dtype", dtype)
      .Result();
}

struct UnbatchDatasetOptions {
  std::string metadata = "";
};
inline Tensor UnbatchDataset(const Input& input_dataset,
                             const std::vector<TF_DataType>& output_types,
                             const std::vector<PartialShape>& output_shapes,
                             const UnbatchDatasetOptions& options = {}) {
  return detail::OpCall("UnbatchDataset", {{input_dataset, TF_VARIANT}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct UnicodeDecodeOptions {
  std::string errors = "replace";
  int64_t replacement_char = 65533;
  bool replace_control_characters = false;
  TF_DataType Tsplits = TF_INT64;
};
struct UnicodeDecodeOutputs {
  Tensor row_splits;
  Tensor char_values;
};
inline UnicodeDecodeOutputs UnicodeDecode(const Input& input, const std::string& input_encoding,
                                          const UnicodeDecodeOptions& options = {}) {
  const auto results = detail::OpCall("UnicodeDecode", {{input, TF_STRING}})
                           .Set("input_encoding", input_encoding)
                           .Set("errors", options.errors)
                           .Set("replacement_char", options.replacement_char)
                           .Set("replace_control_characters", options.replace_control_characters)
                           .Set("Tsplits", options.Tsplits)
                           .Run({"row_splits", "char_values"});
  return {results[0][0], results[1][0]};
}

struct UnicodeDecodeWithOffsetsOptions {
  std::string errors = "replace";
  int64_t replacement_char = 65533;
  bool replace_control_characters = false;
  TF_DataType Tsplits = TF_INT64;
};
struct UnicodeDecodeWithOffsetsOutputs {
  Tensor row_splits;
  Tensor char_values;
  Tensor char_to_byte_starts;
};
inline UnicodeDecodeWithOffsetsOutputs UnicodeDecodeWithOffsets(
    const Input& input, const std::string& input_encoding,
    const UnicodeDecodeWithOffsetsOptions& options = {}) {
  const auto results = detail::OpCall("UnicodeDecodeWithOffsets", {{input, TF_STRING}})
                           .Set("input_encoding", input_encoding)
                           .Set("errors", options.errors)
                           .Set("replacement_char", options.replacement_char)
                           .Set("replace_control_characters", options.replace_control_characters)
                           .Set("Tsplits", options.Tsplits)
                           .Run({"row_splits", "char_values", "char_to_byte_starts"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct UnicodeEncodeOptions {
  std::string errors = "replace";
  int64_t replacement_char = 65533;
};
inline Tensor UnicodeEncode(const Input& input_values, const Input& input_splits,
                            const std::string& output_encoding,
                            const UnicodeEncodeOptions& options = {}) {
  return detail::OpCall("UnicodeEncode",
                        {{input_values, TF_INT32}, {input_splits, "Tsplits", TF_INT64}})
      .Set("output_encoding", output_encoding)
      .Set("errors", options.errors)
      .Set("replacement_char", options.replacement_char)
      .Result();
}

inline Tensor UnicodeScript(const Input& input) {
  return detail::OpCall("UnicodeScript", {{input, TF_INT32}}).Result();
}

struct UnicodeTranscodeOptions {
  std::string errors = "replace";
  int64_t replacement_char = 65533;
  bool replace_control_characters = false;
};
inline Tensor UnicodeTranscode(const Input& input, const std::string& input_encoding,
                               const std::string& output_encoding,
                               const UnicodeTranscodeOptions& options = {}) {
  return detail::OpCall("UnicodeTranscode", {{input, TF_STRING}})
      .Set("input_encoding", input_encoding)
      .Set("output_encoding", output_encoding)
      .Set("errors", options.errors)
      .Set("replacement_char", options.replacement_char)
      .Set("replace_control_characters", options.replace_control_characters)
      .Result();
}

struct UniformCandidateSamplerOptions {
  int64_t seed = 0;
  int64_t seed2 = 0;
};
struct UniformCandidateSamplerOutputs {
  Tensor sampled_candidates;
  Tensor true_expected_count;
  Tensor sampled_expected_count;
};
inline UniformCandidateSamplerOutputs UniformCandidateSampler(
    const Input& true_classes, int64_t num_true, int64_t num_sampled, bool unique,
    int64_t range_max, const UniformCandidateSamplerOptions& options = {}) {
  const auto results =
      detail::OpCall("UniformCandidateSampler", {{true_classes, TF_INT64}})
          .Set("num_true", num_true)
          .Set("num_sampled", num_sampled)
          .Set("unique", unique)
          .Set("range_max", range_max)
          .Set("seed", options.seed)
          .Set("seed2", options.seed2)
          .Run({"sampled_candidates", "true_expected_count", "sampled_expected_count"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct UniqueOptions {
  TF_DataType out_idx = TF_INT32;
};
struct UniqueOutputs {
  Tensor y;
  Tensor idx;
};
inline UniqueOutputs Unique(const Input& x, const UniqueOptions& options = {}) {
  const auto results =
      detail::OpCall("Unique", {{x, "T"}}).Set("out_idx", options.out_idx).Run({"y", "idx"});
  return {results[0][0], results[1][0]};
}

struct UniqueV2Options {
  TF_DataType out_idx = TF_INT32;
};
struct UniqueV2Outputs {
  Tensor y;
  Tensor idx;
};
inline UniqueV2Outputs UniqueV2(const Input& x, const Input& axis,
                                const UniqueV2Options& options = {}) {
  const auto results = detail::OpCall("UniqueV2", {{x, "T"}, {axis, "Taxis", TF_INT64}})
                           .Set("out_idx", options.out_idx)
                           .Run({"y", "idx"});
  return {results[0][0], results[1][0]};
}

struct UniqueWithCountsOptions {
  TF_DataType out_idx = TF_INT32;
};
struct UniqueWithCountsOutputs {
  Tensor y;
  Tensor idx;
  Tensor count;
};
inline UniqueWithCountsOutputs UniqueWithCounts(const Input& x,
                                                const UniqueWithCountsOptions& options = {}) {
  const auto results = detail::OpCall("UniqueWithCounts", {{x, "T"}})
                           .Set("out_idx", options.out_idx)
                           .Run({"y", "idx", "count"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct UniqueWithCountsV2Options {
  TF_DataType out_idx = TF_INT32;
};
struct UniqueWithCountsV2Outputs {
  Tensor y;
  Tensor idx;
  Tensor count;
};
inline UniqueWithCountsV2Outputs UniqueWithCountsV2(const Input& x, const Input& axis,
                                                    const UniqueWithCountsV2Options& options = {}) {
  const auto results = detail::OpCall("UniqueWithCountsV2", {{x, "T"}, {axis, "Taxis", TF_INT64}})
                           .Set("out_idx", options.out_idx)
                           .Run({"y", "idx", "count"});
  return {results[0][0], results[1][0], results[2][0]};
}

struct UnpackOptions {
  int64_t axis = 0;
};
inline Tensors Unpack(const Input& value, int64_t num, const UnpackOptions& options = {}) {
  return detail::OpCall("Unpack", {{value, "T"}})
      .Set("num", num)
      .Set("axis", options.axis)
      .Run({"output"})[0];
}

inline Tensor UnravelIndex(const Input& indices, const Input& dims) {
  return detail::OpCall("UnravelIndex", {{indices, "Tidx"}, {dims, "Tidx"}}).Result();
}

struct UnsortedSegmentJoinOptions {
  std::string separator = "";
};
inline Tensor UnsortedSegmentJoin(const Input& inputs, const Input& segment_ids,
                                  const Input& num_segments,
                                  const UnsortedSegmentJoinOptions& options = {}) {
  return detail::OpCall(
             "UnsortedSegmentJoin",
             {{inputs, TF_STRING}, {segment_ids, "Tindices"}, {num_segments, "Tnumsegments"}})
      .Set("separator", options.separator)
      .Result();
}

inline Tensor UnsortedSegmentMax(const Input& data, const Input& segment_ids,
                                 const Input& num_segments) {
  return detail::OpCall("UnsortedSegmentMax",
                        {{data, "T"}, {segment_ids, "Tindices"}, {num_segments, "Tnumsegments"}})
      .Result();
}

inline Tensor UnsortedSegmentMin(const Input& data, const Input& segment_ids,
                                 const Input& num_segments) {
  return detail::OpCall("UnsortedSegmentMin",
                        {{data, "T"}, {segment_ids, "Tindices"}, {num_segments, "Tnumsegments"}})
      .Result();
}

inline Tensor UnsortedSegmentProd(const Input& data, const Input& segment_ids,
                                  const Input& num_segments) {
  return detail::OpCall("UnsortedSegmentProd",
                        {{data, "T"}, {segment_ids, "Tindices"}, {num_segments, "Tnumsegments"}})
      .Result();
}

inline Tensor UnsortedSegmentSum(const Input& data, const Input& segment_ids,
                                 const Input& num_segments) {
  return detail::OpCall("UnsortedSegmentSum",
                        {{data, "T"}, {segment_ids, "Tindices"}, {num_segments, "Tnumsegments"}})
      .Result();
}

struct UpperBoundOptions {
  TF_DataType out_type = TF_INT32;
};
inline Tensor UpperBound(const Input& sorted_inputs, const Input& values,
                         const UpperBoundOptions& options = {}) {
  return detail::OpCall("UpperBound", {{sorted_inputs, "T"}, {values, "T"}})
      .Set("out_type", options.out_type)
      .Result();
}

struct VarHandleOpOptions {
  std::string container = "";
  std::string shared_name = "";
  std::string debug_name = "";
  std::vector<std::string> allowed_devices = {};
};
inline Tensor VarHandleOp(TF_DataType dtype, const PartialShape& shape,
                          const VarHandleOpOptions& options = {}) {
  return detail::OpCall("VarHandleOp", {})
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Set("debug_name", options.debug_name)
      .Set("dtype", dtype)
      .Set("shape", shape)
      .Set("allowed_devices", options.allowed_devices)
      .Result();
}

inline Tensor VarIsInitializedOp(const Input& resource) {
  return detail::OpCall("VarIsInitializedOp", {{resource, TF_RESOURCE}}).Result();
}

struct VariableOptions {
  std::string container = "";
  std::string shared_name = "";
};
inline Tensor Variable(const PartialShape& shape, TF_DataType dtype,
                       const VariableOptions& options = {}) {
  return detail::OpCall("Variable", {})
      .Set("shape", shape)
      .Set("dtype", dtype)
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Result();
}

struct VariableShapeOptions {
  TF_DataType out_type = TF_INT32;
};
inline Tensor VariableShape(const Input& input, const VariableShapeOptions& options = {}) {
  return detail::OpCall("VariableShape", {{input, TF_RESOURCE}})
      .Set("out_type", options.out_type)
      .Result();
}

struct VariableV2Options {
  std::string container = "";
  std::string shared_name = "";
};
inline Tensor VariableV2(const PartialShape& shape, TF_DataType dtype,
                         const VariableV2Options& options = {}) {
  return detail::OpCall("VariableV2", {})
      .Set("shape", shape)
      .Set("dtype", dtype)
      .Set("container", options.container)
      .Set("shared_name", options.shared_name)
      .Result();
}

inline Tensor Where(const Input& input) {
  return detail::OpCall("Where", {{input, "T", TF_BOOL}}).Result();
}

struct WhileOptions {
  std::vector<PartialShape> output_shapes = {};
  int64_t parallel_iterations = 10;
};
inline Tensors While(const InputList& input, const Function& cond, const Function& body,
                     const WhileOptions& options = {}) {
  return detail::OpCall("While", {{input}})
      .Set("cond", cond)
      .Set("body", body)
      .Set("output_shapes", options.output_shapes)
      .Set("parallel_iterations", options.parallel_iterations)
      .Run({"output"})[0];
}

struct WindowDatasetOptions {
  std::string metadata = "";
};
inline Tensor WindowDataset(const Input& input_dataset, const Input& size, const Input& shift,
                            const Input& stride, const Input& drop_remainder,
                            const std::vector<TF_DataType>& output_types,
                            const std::vector<PartialShape>& output_shapes,
                            const WindowDatasetOptions& options = {}) {
  return detail::OpCall("WindowDataset", {{input_dataset, TF_VARIANT},
                                          {size, TF_INT64},
                                          {shift, TF_INT64},
                                          {stride, TF_INT64},
                                          {drop_remainder, TF_BOOL}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

struct WriteAudioSummaryOptions {
  int64_t max_outputs = 3;
};
inline void WriteAudioSummary(const Input& writer, const Input& step, const Input& tag,
                              const Input& tensor, const Input& sample_rate,
                              const WriteAudioSummaryOptions& options = {}) {
  detail::OpCall("WriteAudioSummary", {{writer, TF_RESOURCE},
                                       {step, TF_INT64},
                                       {tag, TF_STRING},
                                       {tensor, TF_FLOAT},
                                       {sample_rate, TF_FLOAT}})
      .Set("max_outputs", options.max_outputs)
      .Run({});
}

inline void WriteFile(const Input& filename, const Input& contents) {
  detail::OpCall("WriteFile", {{filename, TF_STRING}, {contents, TF_STRING}}).Run({});
}

inline void WriteGraphSummary(const Input& writer, const Input& step, const Input& tensor) {
  detail::OpCall("WriteGraphSummary",
                 {{writer, TF_RESOURCE}, {step, TF_INT64}, {tensor, TF_STRING}})
      .Run({});
}

inline void WriteHistogramSummary(const Input& writer, const Input& step, const Input& tag,
                                  const Input& values) {
  detail::OpCall(
      "WriteHistogramSummary",
      {{writer, TF_RESOURCE}, {step, TF_INT64}, {tag, TF_STRING}, {values, "T", TF_FLOAT}})
      .Run({});
}

struct WriteImageSummaryOptions {
  int64_t max_images = 3;
};
inline void WriteImageSummary(const Input& writer, const Input& step, const Input& tag,
                              const Input& tensor, const Input& bad_color,
                              const WriteImageSummaryOptions& options = {}) {
  detail::OpCall("WriteImageSummary", {{writer, TF_RESOURCE},
                                       {step, TF_INT64},
                                       {tag, TF_STRING},
                                       {tensor, "T", TF_FLOAT},
                                       {bad_color, TF_UINT8}})
      .Set("max_images", options.max_images)
      .Run({});
}

inline void WriteRawProtoSummary(const Input& writer, const Input& step, const Input& tensor) {
  detail::OpCall("WriteRawProtoSummary",
                 {{writer, TF_RESOURCE}, {step, TF_INT64}, {tensor, TF_STRING}})
      .Run({});
}

inline void WriteScalarSummary(const Input& writer, const Input& step, const Input& tag,
                               const Input& value) {
  detail::OpCall("WriteScalarSummary",
                 {{writer, TF_RESOURCE}, {step, TF_INT64}, {tag, TF_STRING}, {value, "T"}})
      .Run({});
}

inline void WriteSummary(const Input& writer, const Input& step, const Input& tensor,
                         const Input& tag, const Input& summary_metadata) {
  detail::OpCall("WriteSummary", {{writer, TF_RESOURCE},
                                  {step, TF_INT64},
                                  {tensor, "T"},
                                  {tag, TF_STRING},
                                  {summary_metadata, TF_STRING}})
      .Run({});
}

inline Tensor Xdivy(const Input& x, const Input& y) {
  return detail::OpCall("Xdivy", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor Xlog1py(const Input& x, const Input& y) {
  return detail::OpCall("Xlog1py", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor Xlogy(const Input& x, const Input& y) {
  return detail::OpCall("Xlogy", {{x, "T"}, {y, "T"}}).Result();
}

inline Tensor ZerosLike(const Input& x) { return detail::OpCall("ZerosLike", {{x, "T"}}).Result(); }

inline Tensor Zeta(const Input& x, const Input& q) {
  return detail::OpCall("Zeta", {{x, "T"}, {q, "T"}}).Result();
}

struct ZipDatasetOptions {
  std::string metadata = "";
};
inline Tensor ZipDataset(const InputList& input_datasets,
                         const std::vector<TF_DataType>& output_types,
                         const std::vector<PartialShape>& output_shapes,
                         const ZipDatasetOptions& options = {}) {
  return detail::OpCall("ZipDataset", {{input_datasets, TF_VARIANT}})
      .Set("output_types", output_types)
      .Set("output_shapes", output_shapes)
      .Set("metadata", options.metadata)
      .Result();
}

}  // namespace ops
}  // namespace v1
}  // namespace keen

#endif  // KEEN_OPS_HPP_
