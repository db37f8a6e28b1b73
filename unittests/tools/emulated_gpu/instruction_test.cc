// Single instructions, against results worked out from the PTX ISA.
#include "unittests/tools/emulated_gpu/fixture.h"

namespace keen::emu {
namespace {

// The code leaves its result in %p0, %h0, %r0 or %d0, whichever it names last.
struct Case {
  const char* code;
  uint64_t expected;
};

class Instructions : public EmulatedGpu {
 protected:
  static void Check(std::initializer_list<Case> cases) {
    for (const auto& [text, expected] : cases) {
      const std::string code = text;
      const std::pair<const char*, const char*> stores[] = {
          {"%p0", "selp.b32 %r0, 1, 0, %p0; st.b32 [%data], %r0;"},
          {"%h0", "st.b16 [%data], %h0;"},
          {"%r0", "st.b32 [%data], %r0;"},
          {"%d0", "st.b64 [%data], %d0;"}};
      const auto* const store = std::ranges::max_element(
          stores, {}, [&](const auto& entry) { return code.rfind(entry.first) + 1; });
      const Words words = Run(code + ";" + store->second, {0, 0});
      EXPECT_EQ(uint64_t{words[1]} << 32 | words[0], expected) << code;
    }
  }
};

TEST_F(Instructions, IntegerArithmetic) {
  Check({
      {"add.s16 %h0, 0x7FFF, 2", 0x8001},
      {"sub.s32 %r1, 1, 2; cvt.u64.u32 %d0, %r1", 0xFFFF'FFFF},
      {"mul.hi.s32 %r0, -2, 3", 0xFFFF'FFFF},
      {"mul.hi.u32 %r0, -2, 3", 2},
      {"mul.hi.u64 %d0, -1, -1", ~1ULL},
      {"mul.hi.s64 %d0, -1, -1", 0},
      {"mul.wide.s32 %d0, -2, 3", -6ULL},
      {"mad.wide.u16 %r0, 0xFFFF, 2, 3", 0x2'0001},
      {"mad.lo.s32 %r0, 4, 5, -1", 19},
      {"div.s32 %r0, -7, 2", -3U},
      {"rem.s32 %r0, -7, 2", -1U},
      {"div.u16 %h0, 0xFFFE, 2", 0x7FFF},
      {"div.s64 %d0, 0x8000000000000000, -1", 1ULL << 63},
      {"min.s32 %r0, -1, 1", -1U},
      {"min.u32 %r0, -1, 1", 1},
      {"max.s32.relu %r0, -1, -5", 0},
      {"abs.s16 %h0, -5", 5},
      {"mov.b32 %r1, 0x0001FFFF; add.s16x2 %r0, %r1, %r1", 0x2'FFFE},
      {"mov.b32 %r1, 0x0001FFFF; mov.b32 %r2, 0; max.s16x2 %r0, %r1, %r2", 0x1'0000},
      {"add.cc.u32 %r1, -1, 1; addc.u32 %r0, 5, 0", 6},
      {"sub.cc.u64 %d1, 0, 1; subc.u64 %d0, 5, 0", 4},
      {"mad.lo.cc.u32 %r1, -1, 1, 1; madc.hi.u32 %r0, -1, 4, 10", 14},
  });
}

TEST_F(Instructions, Bits) {
  Check({
      {"shl.b32 %r0, 1, 32", 0},
      {"shr.s32 %r0, -8, 100", -1U},
      {"shr.u16 %h0, 0x8000, 15", 1},
      {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3},
      {"shf.r.clamp.b32 %r0, 1, 2, 40", 2},
      {"prmt.b32 %r0, 0x33221180, 0x77665544, 0x8740U", 0xFF77'4480},
      {"bfe.s32 %r0, 0xF00, 8, 4", -1U},
      {"bfe.u64 %d0, -1, 60, 8", 15},
      {"bfi.b32 %r0, 0xAB, 0x11111111, 8, 8", 0x1111'AB11},
      {"clz.b32 %r0, 1", 31},
      {"popc.b64 %r0, -1", 64},
      {"brev.b32 %r0, 6", 0x6000'0000},
      {"bfind.shiftamt.u32 %r0, 16", 27},
      {"lop3.b32 %r0, 0xF0, 0xCC, 0xAA, 0x96", 0x96},
      {"szext.clamp.s32 %r0, 0x80, 8", 0xFFFF'FF80},
      {"bmsk.wrap.b32 %r0, 4, 8", 0xFF0},
      {"mov.b32 %r1, 0x12345678; { .reg .b16 %r1x; mov.b32 {%r1x, %h0}, %r1; } mov.b16 %h0, %h0",
       0x1234},
      {"mov.b32 %r1, -1; mov.b32 %r2, 2; mov.b64 %d0, {%r1, %r2}", 0x2'FFFF'FFFF},
  });
}

TEST_F(Instructions, FloatArithmetic) {
  Check({
      {"add.rn.f32 %r0, 0f3F800000, 0f33800000", 0x3F80'0000},
      {"add.rp.f32 %r0, 0f3F800000, 0f00000001", 0x3F80'0001},
      {"add.rp.ftz.f32 %r0, 0f3F800000, 0f00000001", 0x3F80'0000},
      {"mul.rz.f32 %r0, 0f7F000000, 4.0", 0x7F7F'FFFF},
      {"mul.ftz.f32 %r0, 0f80800000, 0.5", 0x8000'0000},
      {"sub.f32 %r0, 0f7F800000, 0f7F800000", 0x7FFF'FFFF},
      {"fma.rn.f32 %r0, 0f3F800001, 0f3F800001, 0fBF800002", 0x2880'0000},
      {"fma.rm.f32 %r0, 1.0, 1.0, 0f80000001", 0x3F7F'FFFF},
      {"add.rp.f64 %d0, 1.0, 0d0000000000000001", 0x3FF0'0000'0000'0001},
      {"div.rn.f32 %r0, 1.0, 3.0", 0x3EAA'AAAB},
      {"div.approx.f32 %r0, 0f7F000000, 0f7F000000", 0},
      {"sqrt.rn.f64 %d0, 9.0", 0x4008'0000'0000'0000},
      {"rcp.approx.ftz.f64 %d0, 3.0", 0x3FD5'5555'0000'0000},
      {"ex2.approx.ftz.f32 %r0, -130.0", 0},
      {"min.f32 %r0, 0f7FC00000, 1.0", 0x3F80'0000},
      {"min.NaN.f32 %r0, 0f7FC00000, 1.0", 0x7FFF'FFFF},
      {"max.f32 %r0, 0f80000000, 0f00000000", 0},
      {"copysign.f32 %r0, -1.0, 2.0", 0xC000'0000},
      {"mov.b32 %r1, 0x3C004000; add.rn.f16x2 %r0, %r1, %r1", 0x4000'4400},
      {"mov.b32 %r1, 0x3F80C000; neg.bf16x2 %r0, %r1", 0xBF80'4000},
      // The product lies halfway between two results, and the tiny addend decides.
      {"mov.b16 %h1, 0x3F88; mov.b16 %h2, 0x0080; fma.rn.bf16 %h0, %h1, %h1, %h2", 0x3F91},
  });
}

TEST_F(Instructions, Conversions) {
  Check({
      {"cvt.s32.s8 %r0, 0x80", 0xFFFF'FF80},
      {"cvt.sat.u8.s32 %r0, 300", 255},
      {"cvt.sat.s16.s32 %h0, -40000", 0x8000},
      {"cvt.rzi.s32.f32 %r0, -2.7", -2U},
      {"cvt.rni.s32.f32 %r0, 2.5", 2},
      {"cvt.rzi.s32.f32 %r0, 0f7F800000", 0x7FFF'FFFF},
      {"cvt.rzi.u32.f32 %r0, -5.0", 0},
      {"cvt.rzi.s32.f32 %r0, 0f7FC00000", 0},
      {"cvt.rzi.s64.f32 %d0, 0f7FC00000", 1ULL << 63},
      {"cvt.rmi.f32.f32 %r0, -0.5", 0xBF80'0000},
      {"cvt.sat.f32.f32 %r0, 7.0", 0x3F80'0000},
      {"cvt.rn.f32.u64 %r0, 0x8000008000000001", 0x5F00'0001},
      {"cvt.rz.f64.u64 %d0, -1", 0x43EF'FFFF'FFFF'FFFF},
      {"cvt.rn.f16.f32 %h0, 65520.0", 0x7C00},
      {"cvt.rz.f16.f32 %h0, 65520.0", 0x7BFF},
      {"cvt.rn.f16.f32 %h0, 0f33C00000", 2},
      {"cvt.rn.f16.f64 %h0, 0d3FF0020000000001", 0x3C01},
      {"mov.b16 %h1, 0x8001; cvt.f32.f16 %r0, %h1", 0xB380'0000},
      {"cvt.rn.bf16x2.f32 %r0, 1.0, 0f40018000", 0x3F80'4002},
  });
}

TEST_F(Instructions, Comparisons) {
  Check({
      {"setp.lt.s16 %p0, -1, 0", 1},
      {"setp.lo.u64 %p0, -1, 0", 0},
      {"setp.ne.f32 %p0, 0f7FC00000, 1.0", 0},
      {"setp.neu.f32 %p0, 0f7FC00000, 1.0", 1},
      {"setp.nan.f64 %p0, 1.0, 1.0", 0},
      {"setp.eq.ftz.f32 %p0, 0f00000001, 0.0", 1},
      {"mov.pred %p1, -1; setp.eq.and.s32 %p0, 1, 1, !%p1", 0},
      {"mov.pred %p1, 0; not.pred %p2, %p1; xor.pred %p0, %p1, %p2", 1},
      {"mov.b32 %r1, 0x3C00BC00; mov.b32 %r2, 0; setp.gt.f16x2 %p1|%p0, %r1, %r2", 1},
      {"set.gt.u32.f32 %r0, 2.0, 1.0", -1U},
      {"testp.infinite.f32 %p0, 0fFF800000", 1},
  });
}

TEST_F(Instructions, StateSpaces) {
  Check({
      {"ld.global.nc.u32 %r0, [table+4]", 2},
      {"mov.u64 %d1, factors; cvta.const.u64 %d1, %d1; ld.f32 %r0, [%d1+4]", 0x4020'0000},
      {"st.shared.b8 [tile+3], 0x80; ld.shared.s8 %r0, [tile+3]", 0xFFFF'FF80},
      {"mov.u64 %d1, tile; cvta.shared.u64 %d1, %d1; st.b32 [%d1+8], 7; mov.u32 %r1, tile; add.u32 "
       "%r1, %r1, 12; ld.shared.b32 %r0, [%r1+-4]",
       7},
      {".local .align 8 .b8 depot[8]; st.local.v2.b32 [depot], {1, 2}; cvta.local.u64 %d1, depot; "
       "ld.b64 %d0, [%d1]",
       0x2'0000'0001},
      {"st.shared.b32 [tile], 5; red.shared.max.s32 [tile], -1; atom.shared.cas.b32 %r1, [tile], "
       "5, 9; atom.shared.add.u32 %r0, [tile], 1",
       9},
      {"ld.shared.b32 %r1, [tile]; setp.nan.f32 %p0, %r1, %r1", 1},
  });
}

}  // namespace
}  // namespace keen::emu
