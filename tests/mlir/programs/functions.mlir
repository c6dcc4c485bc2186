// Several results, recursion, function values, C's functions and the runner's helpers.
func.func private @printI64(i64)
func.func private @printU64(i64)
func.func private @printF32(f32)
func.func private @printF64(f64)
func.func private @printOpen()
func.func private @printComma()
func.func private @printClose()
func.func private @printNewline()
func.func private @putchar(i32) -> i32
func.func private @labs(i64) -> i64
func.func private @cos(f64) -> f64
func.func private @toupper(i32) -> i8

func.func @many(%a: i64, %b: f32, %c: i1) -> (f32, i1, i64, i64, f32) {
  %twice = arith.addi %a, %a : i64
  return %b, %c, %a, %twice, %b : f32, i1, i64, i64, f32
}

// It is not the C library's, which printing needs.
func.func @fwrite(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %small = arith.cmpi sle, %n, %one : i64
  cf.cond_br %small, ^done(%one : i64), ^more
^more:
  %less = arith.subi %n, %one : i64
  %rest = call @fwrite(%less) : (i64) -> i64
  %product = arith.muli %n, %rest : i64
  cf.br ^done(%product : i64)
^done(%result: i64):
  return %result : i64
}

func.func private @"choose \"one\""(%first: i1) -> ((i64) -> i64) {
  %a = constant @fwrite : (i64) -> i64
  %b = constant @labs : (i64) -> i64
  %chosen = arith.select %first, %a, %b : (i64) -> i64
  return %chosen : (i64) -> i64
}

func.func @main() -> i32 {
  %n = arith.constant -7 : i64
  %twenty = arith.constant 20 : i64
  %x = arith.constant 2.5 : f32
  %yes = arith.constant true
  %no = arith.constant false
  %r:5 = call @many(%n, %x, %yes) : (i64, f32, i1) -> (f32, i1, i64, i64, f32)
  call @printOpen() : () -> ()
  call @printF32(%r#4) : (f32) -> ()
  call @printComma() : () -> ()
  call @printI64(%r#3) : (i64) -> ()
  call @printComma() : () -> ()
  call @printU64(%r#2) : (i64) -> ()
  call @printClose() : () -> ()
  %letter = arith.constant 97 : i32
  %put = call @putchar(%letter) : (i32) -> i32
  call @printNewline() : () -> ()
  vector.print %r#1 : i1 punctuation <comma>
  %upper = call @toupper(%letter) : (i32) -> i8
  vector.print %upper : i8
  %f = call @"choose \"one\""(%yes) : (i1) -> ((i64) -> i64)
  %g = call @"choose \"one\""(%no) : (i1) -> ((i64) -> i64)
  %factorial = call_indirect %f(%twenty) : (i64) -> i64
  %size = call_indirect %g(%n) : (i64) -> i64
  vector.print %factorial : i64
  %print = constant @printU64 : (i64) -> ()
  call_indirect %print(%size) : (i64) -> ()
  vector.print str " and\n"
  %wide = arith.extf %x : f32 to f64
  %cosine = call @cos(%wide) : (f64) -> f64
  call @printF64(%cosine) : (f64) -> ()
  vector.print punctuation <newline>
  %status = arith.constant -300 : i32
  return %status : i32
}
