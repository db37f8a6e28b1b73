#include "lib/graph/functions/dataflow/guard.h"

#include <algorithm>

namespace keen::dataflow {

void Guard::Require(Test test) {
  const auto found = std::ranges::find(tests, test.predicate, &Test::predicate);
  if (found == tests.end()) {
    tests.push_back(test);
  } else if (found->holds != test.holds) {
    is_dead = true;
  }
}

void Guard::Require(Side other) {
  if (side == Side::kHeader) side = other;
  if (other != Side::kHeader && other != side) is_dead = true;
}

void Guard::Require(const Guard& other) {
  is_dead = is_dead || other.is_dead;
  Require(other.side);
  const auto first_new = std::ranges::mismatch(tests, other.tests).in2;
  std::for_each(first_new, other.tests.end(), [&](Test test) { Require(test); });
}

void Guard::KeepCommon(const Guard& other) {
  if (other.side != side) side = Side::kHeader;
  const auto first_other = std::ranges::mismatch(tests, other.tests).in1;
  const auto is_lacking = [&](Test test) { return std::ranges::count(other.tests, test) == 0; };
  tests.erase(std::remove_if(first_other, tests.end(), is_lacking), tests.end());
}

Guard Both(Guard a, const Guard& b) {
  if (a.tests.size() >= b.tests.size()) {
    a.Require(b);
    return a;
  }
  Guard both = b;
  both.Require(a);
  return both;
}

}  // namespace keen::dataflow
