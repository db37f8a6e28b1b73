#include "lib/c_api/graph/objects.h"
#include "lib/graph/capture/add_gradients.h"

using namespace keen;
using namespace keen::c_api;

void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y, int num_y,
                               TF_Output* x, int num_x, TF_Output* dx, TF_Status* status,
                               TF_Output* dy) {
  Guard(status, [&]() -> absl::Status {
    KEEN_REQUIRE_NON_NULL(graph);
    KEEN_ASSIGN_OR_RETURN(const auto targets, UnwrapEach("y", y, num_y));
    KEEN_ASSIGN_OR_RETURN(const auto sources, UnwrapEach("x", x, num_x));
    KEEN_ASSIGN_OR_RETURN(const auto seeds, UnwrapEach("dx", dx, dx != nullptr ? num_y : 0));
    KEEN_RETURN_IF_ERROR(CheckArray("dy", dy, num_x));
    const auto scope = prefix != nullptr ? std::optional<std::string>(prefix) : std::nullopt;
    KEEN_ASSIGN_OR_RETURN(const auto gradients,
                          AddGradients(graph->value, scope, targets, seeds, sources));
    for (int i = 0; i < num_x; ++i) dy[i] = Wrap(gradients[i]);
    return absl::OkStatus();
  });
}

void TF_AddGradients(TF_Graph* graph, TF_Output* y, int num_y, TF_Output* x, int num_x,
                     TF_Output* dx, TF_Status* status, TF_Output* dy) {
  TF_AddGradientsWithPrefix(graph, nullptr, y, num_y, x, num_x, dx, status, dy);
}
