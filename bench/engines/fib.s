// The 40th Fibonacci number in the thesis's style: only its core instructions, constants in high
// registers, and calls that are jumps with the return address in `ra`.
.define fibonacci, x200
.define one, x201
.define two, x202
// Offsets into a call's part of the stack. The return address is at 0.
.define argument, x203
.define first_half, x204

    find_label fibonacci, start
    load_immediate one, 1
    load_immediate two, 2
    load_immediate argument, 8
    load_immediate first_half, 16
    load_immediate a0, 40
    jump_to ra, fibonacci
    debug_print a0
    halt

label start
    set_if_greater_equal t0, a0, two
    branch_relative_immediate t0, recurse
    jump_to ra
recurse:
    stack_push_immediate 24
    stack_store_u64 ra, zero
    stack_store_u64 a0, argument
    subtract a0, a0, one
    jump_to ra, fibonacci
    stack_store_u64 a0, first_half
    stack_load_u64 a0, argument
    subtract a0, a0, two
    jump_to ra, fibonacci
    stack_load_u64 t0, first_half
    add a0, a0, t0
    stack_load_u64 ra, zero
    stack_pop_immediate 24
    jump_to ra
