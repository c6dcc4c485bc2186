// The ways in which people write numbers.
.foreign printf
.constant format
    .string "%g %g %g %g %g %d %d %d\n"
.constant table
    .f64 3, -2.5e-3
    .f32 1e2

    load_f64 x18, [table]
    load_f64 x19, [table + 8]
    load_f32 x20, [table + 16]
    convert_f32_to_f64 x20, x20
    load_constant x21, 1e9
    load_immediate x22, 2f
    convert_f32_to_f64 x22, x22
    load_address a0, [format]
    load_immediate a1, 0XEf
    load_constant a2, 0xfe
    load_immediate a3, +5
    call printf, arguments(4, 5)
    halt
