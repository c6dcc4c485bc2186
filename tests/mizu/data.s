// Functions, each kind of data, each form of address, and host and foreign calls.
.entry start
.foreign printf
.foreign root, "m", "sqrt"
.host program_argument

.constant format, 1
    .string "%s %ld %ld %ld %.2f %s\n"
.constant greeting, 1
    .bytes "tab\t\"quote\"\x21"
    .u8 '?', 0
.variable numbers
    .u64 10, -20, 0x1e
    .zeros 100
    .u32 1_000
    .f64 2.25
.constant table
    .name "a name that no word can spell"
    .address greeting + 4, twice
.constant patched
    .u64 1, 2
    .relocation 8, numbers
    .relocation 0, numbers + 8

.function twice
    add a0, a0, a0
    return results(1)

.function start, 16
    load_immediate a0, 1
    call program_argument, arguments(1), results(1)
    store_u64 a0, [frame + 8]
    load_immediate x2, 2
    load_u64 a0, [numbers + x2 * 8]
    load_u64 x1, [table + 8]
    call_register x1, arguments(1), results(1)
    move x3, a0
    load_f64 x18, [numbers + 128]
    call root, arguments(0, 1), results(0, 1)
    load_address a0, [format]
    load_u64 a1, [table]
    move a2, x3
    load_u64 a3, [patched]
    load_u64 a3, [a3]
    load_address x4, [numbers + 130]
    load_u32 a4, [x4 + x2 - 8]
    load_u64 a5, [frame + 8]
    call printf, arguments(6, 1)
    load_constant a0, 0
    return results(1)
