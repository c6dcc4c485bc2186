/* Records with members of no size, which the generated signatures leave out. gcc's treatment of
   them is in neither ABI. This is compiled twice, once with CALLER defined. */
#include <stdarg.h>
#include <stdio.h>

#define RECORDS(X) \
    X(1, float a; int z[0]; float b;, b) \
    X(2, float a; int z[0];, a) \
    X(3, _Alignas(8) float a; int z[0];, a) \
    X(4, double a; int z[];, a) \
    X(5, float a; int z[];, a) \
    X(6, float a; float b; char z[];, b) \
    X(7, struct { double a; char z[0]; }; double b;, b) \
    X(8, char z[0]; double a; int b;, b) \
    X(9, float a; union {} u;, a) \
    X(10, float a; union {} u; float b;, b) \
    X(11, struct {} e[2]; float a; char b;, b) \
    X(12, float a; struct { struct {} e; } s; float b;, b) \
    X(13, double a; struct { int z[0]; } s; float b;, b) \
    X(14, float a; struct { int z[0]; } u; float b;, b) \
    X(15, float a; struct { int z[0]; float b; };, b) \
    X(16, float a; union { int z[0]; } u; float b;, b) \
    X(17, float a; float z[0]; float b;, b)

#define DECLARE(n, members, last) \
    typedef struct { members } T##n; \
    T##n pass##n(T##n first, double real, long whole, ...);
#define IS_WRONG(value, last) (value.a != 3 || value.last != 3)

#define DEFINE(n, members, last) \
    T##n pass##n(T##n first, double real, long whole, ...) { \
        va_list rest; \
        va_start(rest, whole); \
        T##n second = va_arg(rest, T##n); \
        va_end(rest); \
        if (IS_WRONG(first, last) || IS_WRONG(second, last) || real != 7 || whole != 8) \
            puts("arguments of " #members); \
        return first; \
    }

#define CALL(n, members, last) { \
        T##n sent = {.a = 3, .last = 3}; \
        T##n result = pass##n(sent, 7, 8, sent); \
        if (IS_WRONG(result, last)) puts("result of " #members); \
    }

RECORDS(DECLARE)

#ifdef CALLER
int main(void) {
    RECORDS(CALL)
    puts("done");
}
#else
RECORDS(DEFINE)
#endif
