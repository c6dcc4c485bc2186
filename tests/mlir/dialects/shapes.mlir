// affine, memref, tensor, linalg, vector, bufferization, sparse_tensor, complex, quant and tosa.
#rows = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
memref.global "private" constant @table : memref<2x2xf16> = dense<[[0.1, 2.0], [-3.5, 6.0e4]]> {alignment = 64}
func.func @loops(%m: memref<?x8xf32>, %n: index) -> vector<4xf32> {
  %pad = arith.constant 0.0 : f32
  affine.for %i = max affine_map<()[s] -> (0, s - 8)>()[%n] to %n step 2 {
    affine.if affine_set<(d)[s] : (d mod 3 == 0, s - d - 1 >= 0)>(%i)[%n] {
      %x = affine.load %m[%i floordiv 2, symbol(%n) mod 8] : memref<?x8xf32>
      affine.store %x, %m[%i + 1, 0] : memref<?x8xf32>
    }
  }
  %part = memref.subview %m[%n, 2] [4, 4] [1, 1] : memref<?x8xf32> to memref<4x4xf32, strided<[8, 1], offset: ?>>
  %v = vector.transfer_read %part[%n, %n], %pad {in_bounds = [true]} : memref<4x4xf32, strided<[8, 1], offset: ?>>, vector<4xf32>
  %w = vector.shuffle %v, %v [7, 0, 2, 1] : vector<4xf32>, vector<4xf32>
  %z = complex.constant [1.0 : f32, -2.0 : f32] : complex<f32>
  return %w : vector<4xf32>
}
func.func @tensors(%a: tensor<4x8xf32, #rows>, %b: tensor<8x2xf32>, %q: tensor<2x!quant.uniform<i8:f32, 0.5:-3>>) -> memref<4x2xf32> {
  %empty = tensor.empty() : tensor<4x2xf32>
  %c = linalg.matmul ins(%a, %b : tensor<4x8xf32, #rows>, tensor<8x2xf32>) outs(%empty : tensor<4x2xf32>) -> tensor<4x2xf32>
  %d = tosa.clamp %c {min_int = 0 : i64, max_int = 6 : i64, min_fp = 0.0 : f32, max_fp = 6.0 : f32} : (tensor<4x2xf32>) -> tensor<4x2xf32>
  %weights = arith.constant dense_resource<weights> : tensor<2xi16>
  %m = bufferization.to_memref %d : memref<4x2xf32>
  return %m : memref<4x2xf32>
}
{-# dialect_resources: { builtin: { weights: "0x0200000001000200" } } #-}
