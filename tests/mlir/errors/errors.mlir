// Each case has one error, on the line that says so.
func.func @f() { return }  // error: --mlir-print-op-generic
// -----
"a.b"() ({
  %0 = arith.constant 1 : i32  // error: --mlir-print-op-generic
}) : () -> ()
// -----
"a.b"(%x) : (i32) -> ()  // error: `%x` is not defined
// -----
%a = "test.make"() : () -> i32
"a.b"(%a) : (i64) -> ()  // error: is used as `i64`, but its type is `i32`
// -----
"a.b"(%a) : (!a.c<1>) -> ()  // error: is used as `!a.c<1>`
%a = "test.make"() : () -> !a.c<2>
// -----
%a = "test.make"() : () -> i32
%a = "test.make"() : () -> i32  // error: defined twice
// -----
%a = "test.make"() : () -> i32
"a.b"(%a#1) : (i32) -> ()  // error: has no result 1
// -----
"a.b"() ({ %a = "a.c"() : () -> i1 }) : () -> ()
"a.d"(%a) : (i1) -> ()  // error: is not defined
// -----
"a.d"(%a) : (i1) -> ()  // error: not in scope
"a.b"() ({ %a = "a.c"() : () -> i1 }) : () -> ()
// -----
%a:2 = "a.b"() : () -> i1  // error: 1 result
// -----
"a.b"() : (i1) -> ()  // error: 0 operands
// -----
"a.b"() : i1  // error: expected a function type
// -----
"a.b"() ({ "a.c"()[^far] : () -> () }) : () -> ()  // error: has no block `^far`
// -----
"a.b"() ({ ^top: "a.c"()[^top] : () -> () }) : () -> ()  // error: cannot be a successor
// -----
"a.b"() ({ ^one: "a.c"() : () -> () ^one: "a.c"() : () -> () }) : () -> ()  // error: defined twice
// -----
"a.b"() ({  // error: not closed
// -----
""() : () -> ()  // error: cannot be empty
// -----
"a.b"() : () -> () loc(#nowhere)  // error: not defined as a location
// -----
#a = 1
#a = 2  // error: defined twice
// -----
{-# resources: {} #-}  // error: expected `dialect_resources`
// -----
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({
  "a.b"(%a) : (i1) -> ()  // error: not defined on every path
  %a = "test.make"() : () -> i1
  "func.return"() : () -> ()
}) : () -> ()
// -----
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({
  "a.b"()[^left, ^join] : () -> ()
^left:
  %a = "test.make"() : () -> i1
  "cf.br"()[^join] : () -> ()
^join:
  "a.c"(%a) : (i1) -> ()  // error: not defined on every path
  "func.return"() : () -> ()
}) : () -> ()
// -----
%a = "test.make"() : () -> i1
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({
  "a.b"(%a) : (i1) -> ()  // error: isolated
  "func.return"() : () -> ()
}) : () -> ()
// -----
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({
  "func.return"() : () -> ()  // error: must be the last
  "func.return"() : () -> ()
}) : () -> ()
// -----
"func.func"() <{sym_name = "f", function_type = () -> ()}> ({
  %a = "arith.constant"() <{value = 1}> : () -> i64  // error: not a terminator
}) : () -> ()
// -----
%a = "test.make"() : () -> i8
%b = "arith.addi"(%a, %a) : (i8, i8) -> i16  // error: must be `i8`
// -----
%a = "arith.constant"() <{value = 1}> : () -> i8  // error: type of its result
// -----
"a.b"() {a = 1, a = 2} : () -> ()  // error: has `a` already
// -----
"a.b"() {a = #missing} : () -> ()  // error: not defined above
// -----
"a.b"() {a = "\q"} : () -> ()  // error: unknown escape
// -----
"a.b"() {a = "open} : () -> ()  // error: does not end
// -----
"a.b"() {a = 256 : i8} : () -> ()  // error: out of the range
// -----
"a.b"() {a = -129 : i8} : () -> ()  // error: out of the range
// -----
"a.b"() {a = 128 : si8} : () -> ()  // error: out of the range
// -----
"a.b"() {a = -1 : ui8} : () -> ()  // error: out of the range
// -----
"a.b"() {a = 1.5 : i8} : () -> ()  // error: not a value
// -----
"a.b"() {a = 1 : f32} : () -> ()  // error: expected a point
// -----
"a.b"() {a = 0x1FFFF : f16} : () -> ()  // error: too many bits
// -----
"a.b"() {a = i16777216} : () -> ()  // error: at most
// -----
"a.b"() {a = vector<0xi8>} : () -> ()  // error: cannot be zero
// -----
"a.b"() {a = vector<?xi8>} : () -> ()  // error: expected a size
// -----
"a.b"() {a = complex<index>} : () -> ()  // error: cannot be an element
// -----
"a.b"() {a = tensor<99999999999999999999xi8>} : () -> ()  // error: at most 63 bits
// -----
"a.b"() {a = memref<2xi8, strided<[1, 1]>>} : () -> ()  // error: 2 dimensions
// -----
"a.b"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()  // error: the shape of
// -----
"a.b"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> ()  // error: items before it
// -----
"a.b"() {a = dense<1> : tensor<?xi8>} : () -> ()  // error: static shape
// -----
"a.b"() {a = dense<"0x010203"> : tensor<2xi8>} : () -> ()  // error: wrong number of bytes
// -----
"a.b"() {a = dense<1.0> : tensor<2xcomplex<f32>>} : () -> ()  // error: not a value
// -----
"a.b"() {a = sparse<[[2]], [1]> : tensor<2xi8>} : () -> ()  // error: outside the shape
// -----
"a.b"() {a = array<i3: 1>} : () -> ()  // error: whole bytes
// -----
"a.b"() {a = affine_map<(i) -> (i * i)>} : () -> ()  // error: not affine
// -----
"a.b"() {a = affine_map<(i) -> (j)>} : () -> ()  // error: that is declared
// -----
"a.b"() {a = affine_set<(i) : (i)>} : () -> ()  // error: expected `>=`
// -----
"a.b"() {a = [distinct[0]<1>, distinct[0]<2>]} : () -> ()  // error: another attribute
// -----
"a.b"() {a = #a.b<(>} : () -> ()  // error: does not close
// -----
"a.b"() {a = loc(1)} : () -> ()  // error: expected a location
