// The thesis's style: one array of instructions, a call through `find_label`, a thread that answers
// through a channel, and a foreign call described by `ffi::push_type`.
.define square, x200
.define channel, x201
.define worker, x202
.define interface, x203

.function main
    find_label square, multiply_by_itself
    load_immediate t0, 1
    channel_create channel, t0
    load_immediate a0, 12
    fork_relative_immediate worker, work
    channel_receive a1, channel
    join_thread worker

    ffi::push_type_i32
    ffi::push_type_pointer
    ffi::push_type_i64
    ffi::create_interface interface
    load_address a0, [format]
    load_address t1, [printf]
    ffi::call t1, interface
    halt

work:
    jump_to ra, square
    channel_send channel, a0
    halt

label multiply_by_itself
    multiply a0, a0, a0
    jump_to ra

.constant format
    .string "%ld\n"
.foreign printf
