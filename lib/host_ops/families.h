// The ops that have no array form, or whose shapes depend on values. Each is a plain function.
#ifndef KEEN_LIB_HOST_OPS_FAMILIES_H_
#define KEEN_LIB_HOST_OPS_FAMILIES_H_

#include "lib/host_ops/sparse/families.h"
#include "lib/ops/registry.h"

namespace keen {

void DefineBandedOps(OpRegistry& registry);
void DefineBlockLstmOps(OpRegistry& registry);
void DefineBoxDrawingOps(OpRegistry& registry);
void DefineCheckpointOps(OpRegistry& registry);
void DefineCtcDecoderOps(OpRegistry& registry);
void DefineCtcLossOps(OpRegistry& registry);
void DefineDecodingOps(OpRegistry& registry);
void DefineDecompositionOps(OpRegistry& registry);
void DefineExampleOps(OpRegistry& registry);
void DefineDatasetOps(OpRegistry& registry);
void DefineFeatureOps(OpRegistry& registry);
void DefineFileOps(OpRegistry& registry);
void DefineFormattingOps(OpRegistry& registry);
void DefineFourierOps(OpRegistry& registry);
void DefineGlimpseOps(OpRegistry& registry);
void DefineImageCodecOps(OpRegistry& registry);
void DefineIncompleteIntegralOps(OpRegistry& registry);
void DefineLinearAlgebraOps(OpRegistry& registry);
void DefineLookupTableOps(OpRegistry& registry);
void DefineOrderingOps(OpRegistry& registry);
void DefineQuantizationOps(OpRegistry& registry);
void DefineRaggedConversionOps(OpRegistry& registry);
void DefineRaggedOps(OpRegistry& registry);
void DefineScaleAndTranslateOps(OpRegistry& registry);
void DefineSelectionOps(OpRegistry& registry);
void DefineSerializedSummaryOps(OpRegistry& registry);
void DefineSortedSegmentOps(OpRegistry& registry);
void DefineSpectrumOps(OpRegistry& registry);
void DefineStringOps(OpRegistry& registry);
void DefineSummaryOps(OpRegistry& registry);
void DefineSuppressionOps(OpRegistry& registry);
void DefineTokenOps(OpRegistry& registry);
void DefineUnicodeOps(OpRegistry& registry);
void DefineWavOps(OpRegistry& registry);

inline void DefineHostOps(OpRegistry& registry) {
  DefineBandedOps(registry);
  DefineBlockLstmOps(registry);
  DefineBoxDrawingOps(registry);
  DefineCheckpointOps(registry);
  DefineCtcDecoderOps(registry);
  DefineCtcLossOps(registry);
  DefineDecodingOps(registry);
  DefineDecompositionOps(registry);
  DefineExampleOps(registry);
  DefineDatasetOps(registry);
  DefineFeatureOps(registry);
  DefineFileOps(registry);
  DefineFormattingOps(registry);
  DefineFourierOps(registry);
  DefineGlimpseOps(registry);
  DefineImageCodecOps(registry);
  DefineIncompleteIntegralOps(registry);
  DefineLinearAlgebraOps(registry);
  DefineLookupTableOps(registry);
  DefineOrderingOps(registry);
  DefineQuantizationOps(registry);
  DefineRaggedConversionOps(registry);
  DefineRaggedOps(registry);
  DefineScaleAndTranslateOps(registry);
  DefineSelectionOps(registry);
  DefineSerializedSummaryOps(registry);
  DefineSortedSegmentOps(registry);
  host_ops::DefineSparseOps(registry);
  DefineSpectrumOps(registry);
  DefineStringOps(registry);
  DefineSummaryOps(registry);
  DefineSuppressionOps(registry);
  DefineTokenOps(registry);
  DefineUnicodeOps(registry);
  DefineWavOps(registry);
}

}  // namespace keen

#endif  // KEEN_LIB_HOST_OPS_FAMILIES_H_
