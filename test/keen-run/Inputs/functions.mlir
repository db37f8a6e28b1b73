!m = tensor<2x2xf32>

func.func @matmul(%x: !m, %y: !m) -> !m {
  %0 = keen.dot %x, %y : !m, !m -> !m
  return %0 : !m
}

func.func @copy(%x: tensor<2x3xi32>, %y: tensor<f64>, %z: tensor<0x2xi1>)
    -> (tensor<2x3xi32>, tensor<f64>, tensor<0x2xi1>) {
  return %x, %y, %z : tensor<2x3xi32>, tensor<f64>, tensor<0x2xi1>
}

func.func @count() -> tensor<2000xi32> {
  %0 = keen.iota along [0] : tensor<2000xi32>
  return %0 : tensor<2000xi32>
}

func.func @huge(%x: tensor<i8>) -> tensor<1152921504606846976xi8> {
  %0 = keen.broadcast %x : tensor<i8> -> tensor<1152921504606846976xi8>
  return %0 : tensor<1152921504606846976xi8>
}

func.func @foreign(%x: !m) -> !m {
  %0 = arith.negf %x : !m
  return %0 : !m
}

func.func private @declaration()
