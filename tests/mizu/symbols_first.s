// Instructions that follow data and foreign symbols belong to `main`, with no `.function`.
.foreign printf
.constant format
    .string "%.2f\n"

    load_immediate t0, -1.25f
    convert_f32_to_f64 x18, t0
    load_address a0, [format]
    call printf, arguments(1, 1)
    halt
