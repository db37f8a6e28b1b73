// RUN: keen-opt %s --split-input-file --verify-diagnostics

func.func @dynamic_shape() {
  // expected-error @+1 {{static tensor of bools, integers or floats}}
  %0 = keen.empty : tensor<?xf32>
  return
}

// -----

func.func @foreign_element_type() {
  // expected-error @+1 {{static tensor of bools, integers or floats}}
  %0 = keen.empty : tensor<2xsi32>
  return
}

// -----

func.func @encoding() {
  // expected-error @+1 {{static tensor of bools, integers or floats}}
  %0 = keen.empty : tensor<2xf32, "sparse">
  return
}

// -----

func.func @too_many_elements() {
  // expected-error @+1 {{has more than 2^63 - 1 elements}}
  %0 = keen.empty : tensor<4294967296x4294967296xi8>
  return
}

// -----

func.func @operand_with_too_many_bytes(%x: tensor<2305843009213693952xf32>) {
  // expected-error @+1 {{needs more than 2^63 - 1 bytes}}
  %0 = keen.reduce_sum %x over [0] : tensor<2305843009213693952xf32> -> tensor<f32>
  return
}

// -----

func.func @dtype_outside_the_primitive(%x: tensor<2xi32>) {
  // expected-error @+1 {{is not defined for i32; expected one of f16, bf16, f32, f64}}
  %0 = keen.exp %x : tensor<2xi32>
  return
}

// -----

func.func @implicit_broadcast(%x: tensor<2xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "keen.add"(%x, %y) : (tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @comparison_that_gives_floats(%x: tensor<2xf32>) {
  // expected-error @+1 {{result is a tensor of i1 with the shape of lhs}}
  %0 = "keen.lt"(%x, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @condition_of_floats(%x: tensor<f32>) {
  // expected-error @+1 {{condition is a tensor of i1 with the shape of result}}
  %0 = "keen.select"(%x, %x, %x) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @convert_changes_shape(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result is i32[6]; expected i32[2,3]}}
  %0 = keen.convert %x : tensor<2x3xf32> -> tensor<6xi32>
  return
}

// -----

func.func @bitcast_changes_width(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot turn f32 into i64}}
  %0 = keen.bitcast %x : tensor<2x3xf32> -> tensor<2x3xi64>
  return
}

// -----

func.func @bitcast_to_bool(%x: tensor<i8>) {
  // expected-error @+1 {{cannot turn i8 into bool}}
  %0 = keen.bitcast %x : tensor<i8> -> tensor<i1>
  return
}

// -----

func.func @sparse_constant() {
  // expected-error @+1 {{must have its elements in a dense<...> attribute}}
  %0 = keen.constant sparse<[[0]], [1]> : tensor<2xi32>
  return
}

// -----

func.func @iota_along_a_missing_axis() {
  // expected-error @+1 {{axes are [1]; expected one axis of i32[2]}}
  %0 = keen.iota along [1] : tensor<2xi32>
  return
}

// -----

func.func @view_changes_dtype(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result is i32[6]; expected f32[6]}}
  %0 = keen.reshape %x : tensor<2x3xf32> -> tensor<6xi32>
  return
}

// -----

func.func @broadcast_of_a_longer_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot broadcast [2,3] to [4,3]}}
  %0 = keen.broadcast %x : tensor<2x3xf32> -> tensor<4x3xf32>
  return
}

// -----

func.func @broadcast_drops_an_axis(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{cannot broadcast [1,3] to [3]}}
  %0 = keen.broadcast %x : tensor<1x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @reshape_changes_count(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot reshape [2,3] to [5]}}
  %0 = keen.reshape %x : tensor<2x3xf32> -> tensor<5xf32>
  return
}

// -----

func.func @transpose_repeats_an_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{[0,0] is not a permutation of the axes of f32[2,3]}}
  %0 = keen.transpose %x by [0, 0] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @transpose_with_wrong_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result is f32[2,3]; expected f32[3,2]}}
  %0 = keen.transpose %x by [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_past_the_end(%x: tensor<4xf32>) {
  // expected-error @+1 {{a window of [3] at [1] with strides [2] does not fit in [4]}}
  %0 = keen.slice %x at [1] step [2] : tensor<4xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_before_the_start(%x: tensor<4xf32>) {
  // expected-error @+1 {{with strides [-1] does not fit}}
  %0 = keen.slice %x at [1] step [-1] : tensor<4xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_without_a_step(%x: tensor<4xf32>) {
  // expected-error @+1 {{with strides [0] does not fit}}
  %0 = keen.slice %x at [0] step [0] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @slice_with_too_few_offsets(%x: tensor<4xf32>) {
  // expected-error @+1 {{at [] with strides [1] does not fit}}
  %0 = keen.slice %x at [] step [1] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @dynamic_slice_at_i32(%x: tensor<4xf32>, %at: tensor<1xi32>) {
  // expected-error @+1 {{operand 1 is i32[1]; expected i64[1]}}
  %0 = keen.dynamic_slice %x at %at : tensor<4xf32>, tensor<1xi32> -> tensor<2xf32>
  return
}

// -----

func.func @dynamic_slice_too_large(%x: tensor<4xf32>, %at: tensor<1xi64>) {
  // expected-error @+1 {{a window of [5]}}
  %0 = keen.dynamic_slice %x at %at : tensor<4xf32>, tensor<1xi64> -> tensor<5xf32>
  return
}

// -----

func.func @gather_at_floats(%x: tensor<4xf32>) {
  // expected-error @+1 {{indices are f32[4]; expected i32 or i64 of the result's shape}}
  %0 = keen.gather %x at %x along [0] : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @gather_changes_another_axis(%x: tensor<2x3xf32>, %i: tensor<5x4xi32>) {
  // expected-error @+1 {{operand 0 is f32[2,3]; expected f32[2,4]}}
  %0 = keen.gather %x at %i along [0] : tensor<2x3xf32>, tensor<5x4xi32> -> tensor<5x4xf32>
  return
}

// -----

func.func @gather_from_nothing(%x: tensor<0xf32>, %i: tensor<1xi32>) {
  // expected-error @+1 {{axis 0 of f32[0] has nothing to gather}}
  %0 = keen.gather %x at %i along [0] : tensor<0xf32>, tensor<1xi32> -> tensor<1xf32>
  return
}

// -----

func.func @scatter_changes_another_axis(%x: tensor<2x3xf32>, %i: tensor<5x4xi32>, %u: tensor<5x4xf32>) {
  // expected-error @+1 {{operand 2 is f32[5,4]; expected f32[5,3]}}
  %0 = keen.scatter %x at %i along [0] with %u : tensor<5x4xi32>, tensor<5x4xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @scatter_indices_do_not_broadcast(%x: tensor<2x3xf32>, %i: tensor<5x1xi32>, %u: tensor<5x3xf32>) {
  // expected-error @+1 {{indices are i32[5,1]; expected i32 or i64 of the updates' shape}}
  %0 = keen.scatter %x at %i along [0] with %u : tensor<5x1xi32>, tensor<5x3xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @scatter_along_no_axis(%x: tensor<2x3xf32>, %i: tensor<2x3xi32>, %u: tensor<2x3xf32>) {
  // expected-error @+1 {{axes are [2]; expected one axis of f32[2,3]}}
  %0 = keen.scatter %x at %i along [2] with %u : tensor<2x3xi32>, tensor<2x3xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @update_of_another_dtype(%x: tensor<4xf32>, %y: tensor<2xi32>) {
  // expected-error @+1 {{operand 1 is i32[2]; expected f32[2]}}
  %0 = keen.update_slice %x at [0] with %y : tensor<2xi32> into tensor<4xf32>
  return
}

// -----

func.func @update_past_the_end(%x: tensor<4xf32>) {
  // expected-error @+1 {{a window of [4] at [1]}}
  %0 = keen.update_slice %x at [1] with %x : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @pad_with_a_vector(%x: tensor<4xf32>) {
  // expected-error @+1 {{operand 1 is f32[4]; expected f32[]}}
  %0 = keen.pad %x at [0] with %x : tensor<4xf32>, tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @negative_padding(%x: tensor<4xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{a window of [4] at [-1]}}
  %0 = keen.pad %x at [-1] with %y : tensor<4xf32>, tensor<f32> -> tensor<8xf32>
  return
}

// -----

func.func @concatenate_nothing() {
  // expected-error @+1 {{cannot take 0 operands}}
  %0 = "keen.concatenate"() <{axis = 0}> : () -> tensor<0xf32>
  return
}

// -----

func.func @concatenate_along_two_axes(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axes are [0, 1]; expected one axis}}
  %0 = "keen.concatenate"(%x) {axes = array<i64: 0, 1>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @concatenate_other_ranks(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{operand 1 is f32[3]; expected f32[2,3]}}
  %0 = keen.concatenate %x, %y along [0] : tensor<2x3xf32>, tensor<3xf32> -> tensor<3x3xf32>
  return
}

// -----

func.func @concatenate_with_wrong_total(%x: tensor<4xf32>) {
  // expected-error @+1 {{sizes on axis 0 do not add up to 9}}
  %0 = keen.concatenate %x, %x along [0] : tensor<4xf32>, tensor<4xf32> -> tensor<9xf32>
  return
}

// -----

func.func @reduction_axes_decrease(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axes are [1,0]; expected increasing axes of f32[2,3]}}
  %0 = keen.reduce_sum %x over [1, 0] : tensor<2x3xf32> -> tensor<f32>
  return
}

// -----

func.func @reduction_over_a_missing_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axes are [2]; expected increasing axes}}
  %0 = keen.reduce_sum %x over [2] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @reduction_keeps_its_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{result is f32[2,1]; expected f32[2]}}
  %0 = keen.reduce_max %x over [1] : tensor<2x3xf32> -> tensor<2x1xf32>
  return
}

// -----

func.func @dot_of_vectors(%x: tensor<4xf32>) {
  // expected-error @+1 {{operands are f32[4] and f32[4]; expected [...,m,k] and [...,k,n]}}
  %0 = keen.dot %x, %x : tensor<4xf32>, tensor<4xf32> -> tensor<f32>
  return
}

// -----

func.func @dot_depths_differ(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{operands are f32[2,3] and f32[2,3]}}
  %0 = keen.dot %x, %x : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @dot_batches_differ(%x: tensor<1x2x2xf32>, %y: tensor<3x2x2xf32>) {
  // expected-error @+1 {{operands are f32[1,2,2] and f32[3,2,2]}}
  %0 = keen.dot %x, %y : tensor<1x2x2xf32>, tensor<3x2x2xf32> -> tensor<3x2x2xf32>
  return
}

// -----

func.func @dot_with_wrong_result(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{result is f32[2,3]; expected f32[2,2]}}
  %0 = keen.dot %x, %x : tensor<2x2xf32>, tensor<2x2xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @fusion_without_block_argument(%x: tensor<4xf32>) {
  // expected-error @+1 {{must have a block argument of the same type for each input}}
  keen.fusion(%x) : (tensor<4xf32>) -> () {
    keen.yield
  }
  return
}

// -----

func.func @fusion_of_too_many_bytes(%x: tensor<2305843009213693952xf32>) {
  // expected-error @+1 {{has an input that is beyond the limits on rank and size}}
  keen.fusion(%x) : (tensor<2305843009213693952xf32>) -> () {
  ^bb0(%a: tensor<2305843009213693952xf32>):
    keen.yield
  }
  return
}

// -----

func.func @fusion_yields_too_little() {
  // expected-error @+1 {{must yield a value of the same type for each result}}
  %0 = keen.fusion() : () -> tensor<4xf32> {
    keen.yield
  }
  return
}

// -----

func.func @composite_of_another_dialect() {
  // expected-error @+1 {{may hold only primitives and fusions}}
  keen.composite "chain"() : () -> () {
    %0 = arith.constant 1 : i32
    keen.yield
  }
  return
}

// -----

func.func @dot_that_narrows(%x: tensor<4x4xf32>, %y: tensor<4x4xi8>) {
  // expected-error @+1 {{operands are f32[4,4] and i8[4,4]; expected one dtype, or ones that widen to i32}}
  %0 = keen.dot %x, %y : tensor<4x4xf32>, tensor<4x4xi8> -> tensor<4x4xi32>
  return
}

// -----

func.func @fusion_of_another_dialect() {
  // expected-error @+1 {{may hold only primitives}}
  keen.fusion() : () -> () {
    %0 = arith.constant 1 : i32
    keen.yield
  }
  return
}

// -----

func.func @yield_outside_a_fusion() {
  // expected-error @+1 {{expects parent op to be one of 'keen.fusion, keen.composite'}}
  keen.yield
}

// -----

// expected-error @+1 {{must come after its operands}}
%cycle = keen.neg %cycle : tensor<f32>

// -----

func.func @affine_view_past_the_end(%x: tensor<8xf32>) {
  // expected-error @+1 {{a view of [7,3] at [0] with strides [1,1] does not fit in [8]}}
  %0 = keen.affine_view %x at [0] step [1, 1] : tensor<8xf32> -> tensor<7x3xf32>
  return
}

// -----

func.func @scan_that_skips(%x: tensor<8xf32>) {
  // expected-error @+1 {{step is [2]; expected [1] or [-1]}}
  %0 = keen.scan_sum %x along [0] step [2] lag [0] : tensor<8xf32>
  return
}

// -----

func.func @scan_with_a_long_lag(%x: tensor<8xf32>) {
  // expected-error @+1 {{lag is [2]; expected [0] or [1]}}
  %0 = keen.scan_prod %x along [0] step [1] lag [2] : tensor<8xf32>
  return
}

// -----

func.func @linear_scan_of_one_input(%x: tensor<8xf32>) {
  // expected-error @+1 {{cannot take 1 operands}}
  %0 = keen.scan_linear %x along [0] step [1] lag [0] : tensor<8xf32>
  return
}
