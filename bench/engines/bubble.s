// The bubble sort in the thesis's style: only its core instructions, constants in high registers,
// and the array on the stack. Positions in the array count bytes.
.define ROUNDS, 100
.define one, x200
.define word, x201
.define size, x202
.define factor, x203
.define prime, x204
.define middle, x205
.define rounds, a0
.define state, a1
.define total, a2
.define last, a3
.define here, t1
.define next, t2
.define left, t3
.define right, t4

    load_immediate one, 1
    load_immediate word, 8
    load_immediate size, 8800
    load_immediate factor, 16807
    load_immediate prime, 2147483647
    load_immediate middle, 4400
    load_immediate rounds, ROUNDS
    load_immediate state, 1
    stack_push size
round:
    load_immediate here, 0
fill:
    multiply state, state, factor
    modulus state, state, prime
    stack_store_u64 state, here
    add here, here, word
    set_if_less t0, here, size
    branch_relative_immediate t0, fill

    subtract last, size, word
pass:
    load_immediate here, 0
compare:
    add next, here, word
    stack_load_u64 left, here
    stack_load_u64 right, next
    set_if_greater_equal t0, right, left
    branch_relative_immediate t0, in_order
    stack_store_u64 right, here
    stack_store_u64 left, next
in_order:
    add here, here, word
    set_if_less t0, here, last
    branch_relative_immediate t0, compare
    subtract last, last, word
    branch_relative_immediate last, pass

    stack_load_u64 t0, middle
    add total, total, t0
    subtract rounds, rounds, one
    branch_relative_immediate rounds, round
    debug_print total
    halt
