// Uses of the dialect in `examples/mlir/money.doir`.
%a = "test.make"() : () -> !money.amount<"EUR">
%b = "money.add"(%a, %a) : (!money.amount<"EUR">, !money.amount<"EUR">) -> !money.amount<"EUR">
"money.pay"(%a, %b) : (!money.amount<"EUR">, !money.amount<"EUR">) -> ()
// -----
"money.pay"() : () -> ()
// -----
%a = "test.make"() : () -> !money.amount<"EUR">
%b = "money.add"(%a, %a) : (!money.amount<"EUR">, !money.amount<"EUR">) -> !money.amount<"USD">  // error: like the one before it
// -----
%a = "test.make"() : () -> i32
%b = "money.of"(%a) : (i32) -> !money.amount<"EUR">  // error: must be `i64`
// -----
%a = "money.constant"() {value = 1.5} : () -> !money.amount<"EUR">  // error: the attribute `value`
// -----
%a = "test.make"() : () -> !money.amount<978>  // error: parameter 0
