// Block arguments that swap, a loop with two ways in, blocks out of order, and switches.
func.func @fibonacci(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^test(%zero, %one, %n : i32, i32, i32)
^body:
  %sum = arith.addi %a, %b : i32
  %less = arith.subi %left, %one : i32
  cf.br ^test(%b, %sum, %less : i32, i32, i32)
^done:
  return %a : i32
^test(%a: i32, %b: i32, %left: i32):
  %more = arith.cmpi ne, %left, %zero : i32
  cf.cond_br %more, ^body, ^done
}

func.func @tangle(%way: i1, %n: i32) {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  cf.cond_br %way, ^left(%n, %zero : i32, i32), ^right(%zero, %n : i32, i32)
^left(%a: i32, %b: i32):
  vector.print %a : i32
  %c = arith.subi %a, %three : i32
  %go = arith.cmpi sgt, %c, %zero : i32
  cf.cond_br %go, ^right(%b, %c : i32, i32), ^end
^right(%d: i32, %e: i32):
  %swap = arith.cmpi slt, %d, %e : i32
  cf.cond_br %swap, ^right(%e, %d : i32, i32), ^left(%d, %e : i32, i32)
^end:
  return
}

func.func @classify(%x: i7) -> i32 {
  %a = arith.constant 10 : i32
  %b = arith.constant 20 : i32
  %c = arith.constant 30 : i32
  cf.switch %x : i7, [default: ^end(%a : i32), -2: ^end(%b : i32), 0: ^zero, 1: ^end(%c : i32)]
^zero:
  cf.switch %a : i32, [default: ^next]
^next:
  %sum = arith.addi %b, %c : i32
  cf.switch %a : i32, [default: ^end(%a : i32), 10: ^end(%sum : i32)]
^end(%result: i32):
  return %result : i32
}

func.func @main() -> f32 {
  %ten = arith.constant 10 : i32
  %yes = arith.constant true
  %no = arith.constant false
  %f = call @fibonacci(%ten) : (i32) -> i32
  vector.print %f : i32
  cf.assert %yes, "it holds"
  call @tangle(%yes, %ten) : (i1, i32) -> ()
  call @tangle(%no, %ten) : (i1, i32) -> ()
  %from = arith.constant -3 : i7
  %to = arith.constant 3 : i7
  %step = arith.constant 1 : i7
  scf.for %x = %from to %to step %step : i7 {
    %class = func.call @classify(%x) : (i7) -> i32
    vector.print %class : i32
  }
  %result = arith.constant -1234.56789 : f32
  return %result : f32
}
