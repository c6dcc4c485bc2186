// func, arith, cf, scf, index, math and ub.
func.func private @outside(i32 {other.mark}, f64) -> (i1, index) attributes {llvm.emit_c_interface}
func.func @collatz(%start: i64, %scale: f32) -> (i64, f32) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %steps:2 = scf.while (%n = %start, %count = %zero) : (i64, i64) -> (i64, i64) {
    %goes = arith.cmpi ne, %n, %one : i64
    scf.condition(%goes) %n, %count : i64, i64
  } do {
  ^body(%n: i64, %count: i64):
    %odd = arith.trunci %n : i64 to i1
    %next = scf.if %odd -> i64 {
      %twice = arith.shli %n, %one overflow<nsw, nuw> : i64
      scf.yield %twice : i64
    } else {
      %poison = ub.poison : i64
      scf.yield %poison : i64
    }
    %more = arith.addi %count, %one : i64
    scf.yield %next, %more : i64, i64
  } loc(fused<"loop">["collatz.c":3:5, callsite("inner"("a.h":1:1) at "collatz.c":9:2)])
  %root = math.sqrt %scale fastmath<nnan, contract> : f32
  %size = index.casts %steps#1 : i64 to index
  %small = index.cmp ult(%size, %size)
  cf.assert %small, "too \22large\22\0A"
  cf.switch %steps#0 : i64, [default: ^done(%root : f32), -1: ^again, 7: ^done(%scale : f32)]
^done(%result: f32):
  return %steps#1, %result : i64, f32
^again:
  cf.cond_br %small, ^again, ^done(%root : f32)
}
