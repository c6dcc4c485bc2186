// Each mistake in an expression is reported once, and what depends on it is passed over.
#include <stdarg.h>

struct pair { int a : 3; const int b; } pair, make(void);
struct opaque *opaque;
int add(int, int), cells[2];
#define TWICE(x) ((x) * 2)

void check(int n, double real, int *pointer, const int fixed, register int fast) {
    n = missing + 1; // error: `missing` is not declared
    n = missing * add(missing, missing.a);
    n + 1 = 2; // error: `=` needs an lvalue
    fixed++; // error: read-only type `const int`
    pair = make(); // error: has a read-only member
    make().a = 1; // error: needs an lvalue
    cells = 0; // error: cannot change an object of the type `int[2]`
    n = real % 2; // error: `%` cannot take `double` and `int`
    n = TWICE(pointer); // error: `*` cannot take `int *` and `int`
    n = pointer - &real; // error: cannot take `int *` and `double *`
    n = -pointer; // error: `-` cannot take `int *`
    real = pointer; // error: cannot assign `int *` as `double`
    pointer = (int *)real; // error: cannot cast `double` to `int *`
    pointer = &pair.a; // error: a bit-field has no address
    pointer = &fast; // error: `register` variable
    pointer = &1; // error: `&` needs an lvalue
    n = *n; // error: `*` needs a pointer
    n = n[n]; // error: cannot index
    n = pair.c; // error: `struct pair` has no member `c`
    n = pair->a; // error: `->` needs a pointer
    opaque++; // error: incomplete type `struct opaque`
    n = sizeof *opaque + sizeof pair.a; // error: has no size // error: cannot take a bit-field
    n = add(1); // error: takes 2 arguments, and is given 1
    n = add(pair, 1); // error: cannot pass `struct pair` as `int`
    n = n(); // error: only a function can be called
    n = n ? pair : 1; // error: the branches have the types
    n = !pair; // error: must be a number or a pointer
    n = _Generic(real, int: 1); // error: no association suits `double`
    n = _Generic(n, int: 1, signed: 2); // error: is compatible with the earlier
    real = 1.2.3; // error: not a valid number
    n = __builtin_clz(); // error: too few arguments
    n = va_arg(pointer, int); // error: needs a `va_list`

    pointer = &fixed; // warning: discards a qualifier
    pointer = &real; // warning: are incompatible
    pointer = n; // warning: needs a cast
    n = undeclared(); // warning: called without being declared
    return 1; // warning: cannot return `int`
}
