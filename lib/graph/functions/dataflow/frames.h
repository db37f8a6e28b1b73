// Finds the loop that each node of TensorFlow 1's control flow is in.
#ifndef KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_FRAMES_H_
#define KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_FRAMES_H_

#include <string>
#include <vector>

#include "lib/graph/functions/body_graph.h"

namespace keen::dataflow {

// Of loops, and of the branches within one loop.
inline constexpr int kMaxNesting = 256;
inline constexpr int kOutermostFrame = 0;

struct Frames {
  struct Frame {
    std::string name;
    int parent = -1;
    int depth = 0;
    bool repeats = false;  // It has a back edge.
    int end = -1;          // a node that follows all of the frame's nodes, and precedes its Exits
  };

  std::vector<Frame> frames;
  std::vector<int> frame_of;  // by node; that of an Enter or an Exit is the inner one
  std::vector<int> order;     // of the nodes that must run
};

// Adds the frames' ends to the graph, as nodes of the op `no_op`. INVALID_ARGUMENT if an edge
// crosses into or out of a frame, other than through an Enter or an Exit.
absl::StatusOr<Frames> FindFrames(BodyGraph& graph, const OpRef& no_op);

}  // namespace keen::dataflow

#endif  // KEEN_LIB_GRAPH_FUNCTIONS_DATAFLOW_FRAMES_H_
