// What xDSL and MLIR 19 both know.
memref.global "private" constant @table : memref<2x2xf32> = dense<[[0.1, 2.0], [-3.5, 6.0e20]]>
func.func @sum(%m: memref<?xi32, strided<[2], offset: 1>>, %n: index, %v: vector<4xf64>) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %start = arith.constant -7 : i32
  %total = scf.for %i = %zero to %n step %one iter_args(%sum = %start) -> i32 {
    %place = affine.apply affine_map<(d)[s] -> (d * 2 + s)>(%i)[%n]
    %item = memref.load %m[%place] : memref<?xi32, strided<[2], offset: 1>>
    %next = arith.addi %sum, %item overflow<nsw> : i32
    scf.yield %next : i32
  }
  %root = math.sqrt %v : vector<4xf64>
  %pair:2 = "other.split"(%total) {text = "a\22b\0A", list = [@sum, unit, array<i8: 1>]} : (i32) -> (i1, !other.rest<3>)
  cf.cond_br %pair#0, ^done(%total : i32), ^done(%start : i32)
^done(%result: i32):
  return %result : i32
}
