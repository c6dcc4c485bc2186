// Prints cases for checker.doir, one to a line: a module, a function, the result and the operands.
// Numbers are 32 hexadecimal digits. The argument is the number of seeded rounds.
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 u128;
typedef __int128 i128;
typedef unsigned long u64;

static u64 random_word(void) {
    static u64 state = 0x9e3779b97f4a7c15;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

static int below(int limit) { return (random_word() >> 16) % limit; }

// Long runs of ones and zeros are what find faults in carries and in rounding.
static u128 random_bits(void) {
    u128 bits = below(3) ? 0 : (u128)random_word() << 64 | random_word();
    for (int runs = below(5); runs > 0; runs--) bits ^= ~(u128)0 >> below(128);
    return bits;
}

static u128 random_integer(void) {
    u128 bits = random_bits() >> (below(2) ? 0 : below(128));
    return below(4) ? bits : -bits;
}

// Exponents crowd around the ends of this format's range, and of the narrower ones'.
static u128 random_float(int stored_bits, int exponent_bits) {
    int top = (1 << exponent_bits) - 1, bias = top / 2;
    int centres[] = {0, 0, 0, 0, 63, 127, -bias, -bias, bias + 1, -bias / 2, bias / 2, -140, -1050, 1023};
    int spreads[] = {0, 2, 30, 120}, spread = spreads[below(4)];
    int biased = bias + centres[below(14)] + below(2 * spread + 1) - spread;
    biased = biased < 0 ? 0 : biased > top ? top : biased;
    u128 significand = random_bits() >> (128 - stored_bits);
    if (stored_bits == 64) significand = (u64)significand >> 1 | (u64)(biased != 0) << 63;
    return (u128)(below(2) << exponent_bits | biased) << stored_bits | significand;
}

#define SIZE(x) _Generic((x), long double: 10, default: sizeof(x))
#define BITS(x) ({ __auto_type v = (x); u128 bits = 0; memcpy(&bits, &v, SIZE(v)); bits; })
#define FROM(T, bits) ({ T v; memcpy(&v, &(bits), sizeof v); v; })

static void print_number(u128 n) { printf(" %016lx%016lx", (u64)(n >> 64), (u64)n); }

static void print_case(const char *module, const char *name, u128 result, u128 a, u128 b) {
    printf("%s %s", module, name);
    print_number(result), print_number(a), print_number(b);
    putchar('\n');
}

#define CASE(name, result) print_case(module, name, BITS(result), a, b)

// C leaves a conversion out of range undefined; ours saturates.
#define TRUNCATED(T, x) ({ \
    int is_signed = (T)-1 < 0, width = 8 * sizeof(T) - is_signed; \
    T greatest = ~(u128)0 >> (128 - width); \
    _Float128 limit = ldexpf128(1, width); \
    (T)(x != x ? 0 : x >= limit ? greatest : x <= (is_signed ? -limit : 0) ? ~greatest : (T)x); })

static void integer_cases(void) {
    const char *module = "integer";
    u128 a = random_integer(), b = below(8) ? random_integer() : a + below(3) - 1;
    CASE("add", a + b), CASE("subtract", a - b), CASE("multiply", a * b), CASE("negate", -a);
    CASE("bitwise_and", a & b), CASE("bitwise_or", a | b), CASE("bitwise_xor", a ^ b);
    CASE("is_zero", !a), CASE("is_equal", a == b);
    CASE("is_less_unsigned", a < b), CASE("is_less_signed", (i128)a < (i128)b);
    CASE("shift_left", a << b % 128), CASE("shift_right_unsigned", a >> b % 128);
    CASE("shift_right_signed", (i128)a >> b % 128);
    CASE("from_i64", (i128)(long)a), CASE("from_u64", (u128)(u64)a);
    CASE("signed_to_f32", (float)(i128)a), CASE("unsigned_to_f32", (float)a);
    CASE("signed_to_f64", (double)(i128)a), CASE("unsigned_to_f64", (double)a);
    if (b != 0) {
        CASE("divide_unsigned", a / b), CASE("remainder_unsigned", a % b);
        CASE("divide_signed", (i128)a / (i128)b), CASE("remainder_signed", (i128)a % (i128)b);
    }

// One bit for each signedness of the operands and each type of result.
#define INTO(test, x, y, T) (mask = mask << 1 | test(x, y, (T)0))
#define WIDTHS(test, x, y, sign) \
    INTO(test, x, y, sign char), INTO(test, x, y, sign int), INTO(test, x, y, sign long), \
    INTO(test, x, y, sign __int128)
#define RESULTS(test, x, y) WIDTHS(test, x, y, unsigned), WIDTHS(test, x, y, signed)
#define OVERFLOWS(test) ({ u64 mask = 0; \
    RESULTS(test, a, b), RESULTS(test, a, (i128)b); \
    RESULTS(test, (i128)a, b), RESULTS(test, (i128)a, (i128)b); mask; })
    CASE("add_overflows", OVERFLOWS(__builtin_add_overflow_p));
    CASE("subtract_overflows", OVERFLOWS(__builtin_sub_overflow_p));
    CASE("multiply_overflows", OVERFLOWS(__builtin_mul_overflow_p));

    a = random_float(23, 8), b = random_float(52, 11);
    float x = FROM(float, a);
    double y = FROM(double, b);
    CASE("signed_from_f32", TRUNCATED(i128, x)), CASE("unsigned_from_f32", TRUNCATED(u128, x));
    CASE("signed_from_f64", TRUNCATED(i128, y)), CASE("unsigned_from_f64", TRUNCATED(u128, y));
}

// Which NaN binary128's arithmetic gives depends on the processor; x87's is compared exactly.
#define ANY_NAN(T, x) ({ T r = (x); r != r && SIZE(r) == 16 ? (T)NAN : r; })

#define FLOAT_CASES(name, T, stored_bits, copy_sign) do { \
    const char *module = name; \
    u128 a = random_float(stored_bits, 15), b = random_float(stored_bits, 15); \
    if (below(6) == 0) b = a ^ below(4) ^ (u128)below(2) << (stored_bits + 15); \
    T x = FROM(T, a), y = FROM(T, b); \
    if (stored_bits == 64) a |= (u128)random_word() << 80; \
    CASE("add", ANY_NAN(T, x + y)), CASE("subtract", ANY_NAN(T, x - y)); \
    CASE("multiply", ANY_NAN(T, x * y)), CASE("divide", ANY_NAN(T, x / y)); \
    CASE("negate", -x), CASE("absolute", copy_sign(x, 1)); \
    CASE("is_equal", x == y), CASE("is_less", x < y), CASE("is_less_equal", x <= y); \
    CASE("is_negative", !!signbit(x)), CASE("is_zero", !x); \
    CASE("to_f32", (float)x), CASE("to_f64", (double)x); \
    CASE("to_i64", TRUNCATED(long, x)), CASE("to_u64", TRUNCATED(u64, x)); \
    CASE("to_i128", TRUNCATED(i128, x)), CASE("to_u128", TRUNCATED(u128, x)); \
    a = random_integer(); \
    CASE("from_i64", (T)(long)a), CASE("from_u64", (T)(u64)a); \
    CASE("from_i128", (T)(i128)a), CASE("from_u128", (T)a); \
    a = random_float(23, 8), b = random_float(52, 11); \
    CASE("from_f32", (T)FROM(float, a)), CASE("from_f64", (T)FROM(double, b)); \
} while (0)

static void literal_cases(const char *text) {
#define LITERAL(name, value) printf("literal " name), print_number(BITS(value)), printf(" %s\n", text)
    LITERAL("f32", strtof(text, NULL)), LITERAL("f64", strtod(text, NULL));
    LITERAL("extended", strtold(text, NULL)), LITERAL("quad", strtof128(text, NULL));
}

static char text[20000];

// A binary128 with few bits is often the midpoint of two narrower floats, and each has a last digit.
static void literals_of_a_float(void) {
    u128 bits = random_float(112, 15) << 1 >> 1;
    int precisions[] = {24, 53, 64, 112};
    if (below(2)) bits = (bits >> (112 - precisions[below(4)]) | 1) << (112 - precisions[below(4)]);
    _Float128 x = fabsf128(FROM(_Float128, bits));
    if (!isfinite(x)) return;
    const char *formats[] = {"%a", "%.40a", "%.5e", "%.20e", "%.36e", "%.200e"};
    strfromf128(text, sizeof text, below(100) ? formats[below(6)] : "%.13000e", x);
    literal_cases(text);
    char *last = strpbrk(text, text[1] == 'x' ? "p" : "e") - 1;
    if (*last == '0') *last = '1', literal_cases(text);
}

// An odd number of 114 bits lies midway between two of binary128.
static void literals_of_a_midpoint(void) {
    char *start = text + 64;
    strcpy(start, ".000");
    for (u128 n = random_bits() >> 15 | (u128)1 << 113 | 1; n != 0; n /= 10) *--start = '0' + n % 10;
    literal_cases(start);
    strcat(start, "0000000000000000000000001"), literal_cases(start);
}

int main(int count, char **arguments) {
    const char *edges[] = {
        "0.0", "0e999999999999999999999", "1e999999999999999999999", "1e-999999999999999999999",
        ".5", "5.", "00012.5E+2", "0x0p0", "0X.8P1", "0x1p99999999999999999999", "0x1p-16494",
        "0x1p-16495", "0x1.0000000000000000000000000000000000001p-16495", "3.2e-4966", "3.3e-4966",
        "1.8e-4951", "1.9e-4951", "1.18973149535723176502e4932", "1.18973149535723176509e4932",
        "9e4935", "1e-4970", "0x1.ffffffffffffffffffffffffffff8p16383",
    };
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) literal_cases(edges[i]);
    memset(text, '9', 15000), strcpy(text + 15000, "e-19965"), literal_cases(text);

    for (int round = atoi(arguments[count - 1]); round > 0; round--) {
        integer_cases();
        FLOAT_CASES("extended", long double, 64, copysignl);
        FLOAT_CASES("quad", _Float128, 112, copysignf128);
        if (round % 4 == 0) literals_of_a_float();
        if (round % 32 == 0) literals_of_a_midpoint();
    }
}
