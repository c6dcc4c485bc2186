// What has no uses and no effects goes, with whatever only it used.
"func.func"() <{sym_name = "f", function_type = (i1, memref<i32>) -> ()}> ({
^entry(%c: i1, %m: memref<i32>):
  %read = "memref.load"(%m) : (memref<i32>) -> i32
  %stored = "arith.constant"() <{value = 1 : i32}> : () -> i32
  %late = "arith.constant"() <{value = 2 : i32}> : () -> i32
  %harmless = "scf.if"(%c) ({
    %twice = "arith.addi"(%read, %read) : (i32, i32) -> i32
    "scf.yield"(%twice) : (i32) -> ()
  }, {
    "scf.yield"(%read) : (i32) -> ()
  }) : (i1) -> i32
  "scf.if"(%c) ({
    "memref.store"(%stored, %m) : (i32, memref<i32>) -> ()
    "scf.yield"() : () -> ()
  }, {}) : (i1) -> ()
  %unknown = "test.make"() : () -> i32
  "cf.br"()[^exit] : () -> ()
^unreached:
  "test.use"(%late) : (i32) -> ()
  "cf.br"()[^exit] : () -> ()
^exit:
  "func.return"() : () -> ()
}) : () -> ()
