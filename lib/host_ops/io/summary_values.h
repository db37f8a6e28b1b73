// The values that TensorBoard shows. Failures are thrown, as by Require.
#ifndef KEEN_LIB_HOST_OPS_IO_SUMMARY_VALUES_H_
#define KEEN_LIB_HOST_OPS_IO_SUMMARY_VALUES_H_

#include "absl/strings/string_view.h"
#include "lib/formats/protos/event.pb.h"
#include "lib/support/host_tensor.h"

namespace keen::host_ops {

proto::Summary::Value& AddValue(proto::Summary& summary, absl::string_view tag);

proto::Summary HistogramSummary(absl::string_view tag, const HostTensor& numbers);

// PNG files of the first `limit` images. Floats are scaled to fill the range of u8, and a pixel
// that is not finite gets `bad_color`.
proto::Summary ImageSummary(absl::string_view tag, const HostTensor& images,
                            const HostTensor& bad_color, int64_t limit);

// WAV files of the first `limit` clips.
proto::Summary AudioSummary(absl::string_view tag, const HostTensor& clips, float sample_rate,
                            int64_t limit);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_IO_SUMMARY_VALUES_H_
