// An operation is merged only with one that dominates it, on this side of any unknown region.
%outer = "arith.constant"() <{value = 1 : i32}> : () -> i32
"func.func"() <{sym_name = "f", function_type = (i32, i1, memref<i32>) -> ()}> ({
^entry(%x: i32, %c: i1, %m: memref<i32>):
  %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
  %sum = "arith.addi"(%x, %one) : (i32, i32) -> i32
  %swapped = "arith.addi"(%one, %x) : (i32, i32) -> i32
  %flagged = "arith.addi"(%x, %one) <{overflowFlags = #arith.overflow<nsw>}> : (i32, i32) -> i32
  %less = "arith.subi"(%x, %one) : (i32, i32) -> i32
  %more = "arith.subi"(%one, %x) : (i32, i32) -> i32
  %read = "memref.load"(%m) : (memref<i32>) -> i32
  %again = "memref.load"(%m) : (memref<i32>) -> i32
  "scf.if"(%c) ({
    %inside = "arith.addi"(%x, %one) : (i32, i32) -> i32
    %square = "arith.muli"(%x, %x) : (i32, i32) -> i32
    "test.use"(%inside, %swapped) : (i32, i32) -> ()
    "scf.yield"() : () -> ()
  }, {}) : (i1) -> ()
  "test.unknown"() ({
    %apart = "arith.constant"() <{value = 1 : i32}> : () -> i32
  }) : () -> ()
  "test.branch"()[^left, ^join] : () -> ()
^join:
  %joined = "arith.muli"(%x, %x) : (i32, i32) -> i32
  %dominated = "arith.subi"(%x, %one) : (i32, i32) -> i32
  "test.use"(%joined, %dominated) : (i32, i32) -> ()
  "func.return"() : () -> ()
^left:
  %beside = "arith.muli"(%x, %x) : (i32, i32) -> i32
  "cf.br"()[^join] : () -> ()
}) : () -> ()
