// Each constant folds where it stands, and what is undefined or depends on the target stays.
"func.func"() <{sym_name = "f", function_type = (i8, vector<2xi8>) -> ()}> ({
^entry(%x: i8, %v: vector<2xi8>):
  %zero = "arith.constant"() <{value = 0 : i8}> : () -> i8
  %least = "arith.constant"() <{value = -128 : i8}> : () -> i8
  %ones = "arith.constant"() <{value = -1 : i8}> : () -> i8
  %wrapped = "arith.addi"(%least, %ones) : (i8, i8) -> i8 loc("wrap.c":1:2)
  %same = "arith.addi"(%zero, %x) : (i8, i8) -> i8
  %cancelled = "arith.xori"(%x, %same) : (i8, i8) -> i8
  %reflexive = "arith.cmpi"(%x, %same) <{predicate = 3 : i64}> : (i8, i8) -> i1
  %chosen = "arith.select"(%reflexive, %x, %zero) : (i1, i8, i8) -> i8
  "test.folded"(%wrapped, %same, %cancelled, %chosen) : (i8, i8, i8, i8) -> ()
  %by_zero = "arith.divui"(%ones, %zero) : (i8, i8) -> i8
  %overflow = "arith.divsi"(%least, %ones) : (i8, i8) -> i8
  %too_far = "arith.shli"(%ones, %least) : (i8, i8) -> i8
  %unknown = "test.addi"(%ones, %ones) : (i8, i8) -> i8
  %pair = "arith.constant"() <{value = dense<"0x03FC"> : vector<2xi8>}> : () -> vector<2xi8>
  %twos = "arith.constant"() <{value = dense<2> : vector<2xi8>}> : () -> vector<2xi8>
  %doubled = "arith.muli"(%pair, %twos) : (vector<2xi8>, vector<2xi8>) -> vector<2xi8>
  %none = "arith.subi"(%v, %v) : (vector<2xi8>, vector<2xi8>) -> vector<2xi8>
  %big = "index.constant"() <{value = 4294967298 : index}> : () -> index
  %two = "index.constant"() <{value = 2 : index}> : () -> index
  %sum = "index.add"(%big, %two) : (index, index) -> index
  %depends = "index.divu"(%big, %two) : (index, index) -> index
  %less = "index.cmp"(%two, %sum) <{pred = #index<cmp_predicate slt>}> : (index, index) -> i1
  "func.return"() : () -> ()
}) : () -> ()
%nought = "arith.constant"() <{value = 0 : i8}> : () -> i8
%cycle = "arith.addi"(%cycle, %nought) : (i8, i8) -> i8
%vast = "arith.constant"() <{value = -1 : i16777215}> : () -> i16777215
%slow = "arith.divui"(%vast, %vast) : (i16777215, i16777215) -> i16777215
