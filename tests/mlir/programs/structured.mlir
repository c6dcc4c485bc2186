// Each operation of scf.
func.func @collatz(%start: i64) -> (i64, f64) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %r:3 = scf.while (%n = %start, %steps = %zero) : (i64, i64) -> (f64, i64, i64) {
    %more = arith.cmpi ne, %n, %one : i64
    %real = arith.uitofp %steps : i64 to f64
    scf.condition(%more) %real, %steps, %n : f64, i64, i64
  } do {
  ^bb0(%unused: f64, %steps: i64, %n: i64):
    %odd = arith.trunci %n : i64 to i1
    %next = scf.if %odd -> i64 {
      %triple = arith.muli %n, %three : i64
      %sum = arith.addi %triple, %one : i64
      scf.yield %sum : i64
    } else {
      %half = arith.shrui %n, %one : i64
      scf.yield %half : i64
    }
    %count = arith.addi %steps, %one : i64
    scf.yield %next, %count : i64, i64
  }
  return %r#1, %r#0 : i64, f64
}

func.func @main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %start = arith.constant 27 : i64
  %steps, %real = call @collatz(%start) : (i64) -> (i64, f64)
  vector.print %real : f64
  %rotated:3 = scf.for %i = %c0 to %c7 step %c2 iter_args(%a = %c0, %b = %c1, %c = %c7)
      -> (index, index, index) {
    %sum = arith.addi %a, %i : index
    scf.yield %b, %c, %sum : index, index, index
  }
  vector.print %rotated#0 : index
  vector.print %rotated#2 : index
  %never = scf.for %i = %c7 to %c0 step %c1 iter_args(%a = %c2) -> index { scf.yield %i : index }
  vector.print %never : index
  scf.for %i = %c0 to %c7 step %c1 {
    %named = scf.index_switch %i -> index
      case 2 { scf.yield %c7 : index }
      case 5 { scf.yield %c0 : index }
      default { scf.yield %i : index }
    %early = arith.cmpi ult, %i, %c2 : index
    scf.if %early { vector.print str "early " }
    %chosen = scf.execute_region -> index {
      cf.cond_br %early, ^first, ^second(%named : index)
    ^first:
      scf.yield %c7 : index
    ^second(%given: index):
      scf.yield %given : index
    }
    vector.print %chosen : index
  }
  %total:2 = scf.parallel (%i, %j) = (%c1, %c0) to (%c7, %c7) step (%c2, %c1) init (%c0, %c1)
      -> (index, index) {
    %product = arith.muli %i, %j : index
    scf.reduce(%product, %i : index, index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }, {
    ^bb0(%a: index, %b: index):
      %greater = arith.maxui %a, %b : index
      scf.reduce.return %greater : index
    }
  }
  vector.print %total#0 : index
  vector.print %total#1 : index
  scf.forall (%i, %j) = (1, %c2) to (%c7, 4) step (3, 1) {
    %product = arith.muli %i, %j : index
    vector.print %product : index
  }
  return %steps : i64
}
