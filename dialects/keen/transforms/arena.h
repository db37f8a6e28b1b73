// Lays out values that live at different times in one block of memory.
#ifndef KEEN_DIALECTS_KEEN_TRANSFORMS_ARENA_H_
#define KEEN_DIALECTS_KEEN_TRANSFORMS_ARENA_H_

#include <cstdint>
#include <vector>

namespace keen::ir {

// Gives each value the lowest place that is free for as long as it lives.
class ArenaPlanner {
 public:
  // The offset of a value that lives from step `first` to step `last`, both included. Values come
  // in the order of their first steps.
  int64_t Place(uint64_t bytes, int first, int last);

  int64_t bytes() const { return bytes_; }

 private:
  struct Tenant {
    int64_t start;
    int64_t end;
    int last;
  };

  std::vector<Tenant> tenants_;  // by offset
  int64_t bytes_ = 0;
};

}  // namespace keen::ir

#endif  // KEEN_DIALECTS_KEEN_TRANSFORMS_ARENA_H_
