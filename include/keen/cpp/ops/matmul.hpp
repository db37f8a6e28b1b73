// Products of matrices, and Einsum.
#ifndef KEEN_CPP_OPS_MATMUL_HPP_
#define KEEN_CPP_OPS_MATMUL_HPP_

#include <algorithm>
#include <string>
#include <vector>

#include "keen/cpp/ops/shapes.hpp"

namespace keen {
inline namespace v1 {

namespace detail {

inline Tensor MatMul(const Tensor& a, const Tensor& b, bool transposes_b) {
  if (a.rank() == 1)
    return Squeeze(MatMul(ExpandDims(a, 0), b, transposes_b), b.rank() == 1 ? -1 : -2);
  if (b.rank() == 1) return Squeeze(MatMul(a, ExpandDims(b, 1), false), -1);
  Op op("BatchMatMulV2", {a, b});
  if (transposes_b) op.Bool("adj_y", true);
  return op.Result();
}

// The labels of `terms` that `keeps` accepts, in alphabetical order, after "..." if there is one.
template <typename Predicate>
std::string EinsumLabels(const std::string& terms, Predicate keeps) {
  std::string labels = terms.find("...") != std::string::npos ? "..." : "";
  for (char label = 'A'; label <= 'z'; ++label) {
    if (terms.find(label) != std::string::npos && keeps(label)) labels += label;
  }
  return labels;
}

}  // namespace detail

// [..., m, k] x [..., k, n], where the leading axes broadcast. As in NumPy, a vector is a row on
// the left and a column on the right, and the result lacks that axis.
inline Tensor MatMul(const Tensor& a, const Tensor& b) { return detail::MatMul(a, b, false); }

// [..., m, k] x [..., n, k]: MatMul with the last two axes of `b` swapped.
inline Tensor MatMulTransposed(const Tensor& a, const Tensor& b) {
  // The op also conjugates.
  return detail::MatMul(a, detail::IsComplex(b.dtype()) ? Op("Conj", {b}).Result() : b, true);
}

// A sum of products in NumPy's notation: `Einsum("bij,bjk->bik", {a, b})`. Without "->", the result
// has the labels that appear once, in alphabetical order. It multiplies from left to right.
inline Tensor Einsum(std::string equation, const Tensors& operands) {
  equation.erase(std::remove(equation.begin(), equation.end(), ' '), equation.end());
  const size_t arrow = equation.find("->");
  std::string terms = equation.substr(0, arrow);
  const size_t term_count = std::count(terms.begin(), terms.end(), ',') + 1;
  if (term_count != operands.size()) {
    detail::Refuse("Einsum", "\"" + equation + "\" has " + std::to_string(term_count) +
                                 " operands, but got " + std::to_string(operands.size()));
  }
  for (const Tensor& operand : operands) operand.CheckedHandle("Einsum");
  const auto is_single = [&](char label) { return terms.find(label) == terms.rfind(label); };
  const std::string output = arrow != std::string::npos ? equation.substr(arrow + 2)
                                                        : detail::EinsumLabels(terms, is_single);
  const auto run = [](const std::string& from, const std::string& to, const Tensors& inputs) {
    return Op("Einsum").InputList(inputs).String("equation", from + "->" + to).Result();
  };
  if (operands.size() == 1) return run(terms, output, operands);

  // The op takes at most two operands.
  Tensor product = operands[0];
  for (size_t i = 1; i + 1 < operands.size(); ++i) {
    const size_t end = terms.find(',', terms.find(',') + 1);
    const std::string pair = terms.substr(0, end);
    const std::string later = terms.substr(end) + output;
    const std::string kept = detail::EinsumLabels(
        pair, [&](char label) { return later.find(label) != std::string::npos; });
    product = run(pair, kept, {product, operands[i]});
    terms.replace(0, end, kept);
  }
  return run(terms, output, {product, operands.back()});
}
// The same without braces: `Einsum("ij,jk", a, b)`.
template <typename First, typename... Rest, typename = detail::IfTensor<First>>
Tensor Einsum(const std::string& equation, const First& first, const Rest&... rest) {
  return Einsum(equation, Tensors{first, rest...});
}

}  // namespace v1
}  // namespace keen

#endif  // KEEN_CPP_OPS_MATMUL_HPP_
