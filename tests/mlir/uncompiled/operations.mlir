"func.func"() <{function_type = (i32, f32, index, memref<4xf32>, i1) -> (), sym_name = "f"}> ({
^entry(%n: i32, %x: f32, %i: index, %m: memref<4xf32>, %c: i1):
  %0 = "affine.apply"(%i) : (index) -> index // error: `affine.apply` is not supported
  %1 = "arith.addi"(%0, %0) : (index, index) -> index
  %2 = "memref.view"(%m) : (memref<4xf32>) -> memref<4xf32> // error: `memref.view` is not supported
  %3 = "math.sin"(%n) : (i32) -> i32 // error: needs a float
  %4 = "memref.load"(%m) : (memref<4xf32>) -> f32 // error: needs 1 subscript
  %5 = "memref.load"(%m, %n) : (memref<4xf32>, i32) -> f32 // error: needs `index` where it has `i32`
  "memref.store"(%n, %m, %i) : (i32, memref<4xf32>, index) -> () // error: needs `f32`
  "memref.dealloc"(%n) : (i32) -> () // error: needs a memref
  %6 = "memref.alloc"() : () -> memref<?xf32> // error: 1 dynamic operand
  %7 = "memref.cast"(%m) : (memref<4xf32>) -> memref<5xf32> // error: cannot turn
  %8 = "memref.get_global"() <{name = @f}> : () -> memref<4xf32> // error: no such global
  %9 = "memref.expand_shape"(%m) <{reassociation = [[0, 1]]}> : (memref<4xf32>) -> memref<3x2xf32> // error: number of elements
  "func.call"() <{callee = @absent}> : () -> () // error: `@absent`
  "func.call"(%n) <{callee = @f}> : (i32) -> () // error: needs 5 arguments
  "func.call_indirect"(%n) : (i32) -> () // error: needs a function
  "vector.print"(%m) : (memref<4xf32>) -> () // error: cannot print
  "cf.assert"(%c) : (i1) -> () // error: a string as its `msg`
  "scf.for"(%i, %i, %i) ({ // error: needs `index` where it has `i32`
  ^body(%counter: i32):
    "scf.yield"() : () -> ()
  }) : (index, index, index) -> ()
  %10 = "scf.if"(%c) ({
    "scf.yield"(%x) : (f32) -> () // error: needs `i32` where it has `f32`
  }, {
    "func.return"() : () -> () // error: needs `scf.yield`
  }) : (i1) -> i32
  "cf.cond_br"(%c)[^end, ^end] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> () // error: fewer operands
^end:
  "func.return"(%n) : (i32) -> () // error: needs 0 values
}) : () -> ()
