// RUN: keen-opt %s --keen-inline --split-input-file --verify-diagnostics \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

!v = tensor<4xf32>

// CHECK-NOT:   func private @inner
func.func private @inner(%x: !v) -> !v {
  %0 = keen.exp %x {my.tag} : !v loc("Exp")
  return %0 : !v
}

// CHECK-LABEL: func @nested_calls
// CHECK-NEXT:    keen.exp %arg0 {my.tag} {{.*}} loc(callsite(callsite("Exp" at "inner call") at "outer call"))
// CHECK-NEXT:    call @without_a_body
func.func @nested_calls(%x: !v) -> !v {
  %0 = call @public_callee_stays(%x) : (!v) -> !v loc("outer call")
  %1 = call @without_a_body(%0) : (!v) -> !v
  return %1 : !v
}

// CHECK-LABEL: func @public_callee_stays
func.func @public_callee_stays(%x: !v) -> !v {
  %0 = call @inner(%x) : (!v) -> !v loc("inner call")
  return %0 : !v
}

func.func private @without_a_body(!v) -> !v

// -----

!v = tensor<4xf32>

func.func private @sharded(%x: !v {keen.sharding = #keen.sharding<[["x"]]>})
    -> (!v {keen.sharding = #keen.sharding<[[]]>}) attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  %0 = keen.neg %x : !v
  return %0 : !v
}

// CHECK-LABEL: func @caller_takes_the_mesh_and_the_shardings
// CHECK-SAME:    keen.mesh = #keen.mesh<["x"] = [2]>
// CHECK-NEXT:    keen.shard %arg0 along [0]
// CHECK-NEXT:    keen.neg
// CHECK-NEXT:    keen.shard {{.*}} along [-1]
func.func @caller_takes_the_mesh_and_the_shardings(%x: !v) -> !v {
  %0 = call @sharded(%x) : (!v) -> !v
  return %0 : !v
}

// -----

func.func @on_two() attributes {keen.mesh = #keen.mesh<["x"] = [2]>} {
  return
}

func.func @on_four() attributes {keen.mesh = #keen.mesh<["x"] = [4]>} {
  // expected-error @+1 {{the callee has #keen.mesh<["x"] = [2]>; expected #keen.mesh<["x"] = [4]>}}
  call @on_two() : () -> ()
  return
}

// -----

func.func @partitioned() attributes {keen.mesh = #keen.mesh<["x"] = [2]>, keen.partitioned} {
  return
}

func.func @whole() {
  // expected-error @+1 {{only one of the two functions is partitioned}}
  call @partitioned() : () -> ()
  return
}

// -----

func.func @recursive() {
  // expected-error @+1 {{it leads to a recursive call}}
  call @recursive() : () -> ()
  return
}
