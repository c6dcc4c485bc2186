// Each mistake in a declaration is reported once, and checking goes on.
int twice = 1;
int twice = 2; // error: `twice` is defined twice
long twice; // error: is declared as `long`, but was declared as `int`
extern int shared;
static int shared; // error: only some declarations of `shared` are `static`
int (*callback)(const char *, ...);
int (*callback)(char *const *)[2]; // error: cannot return
int compare(const char *const *, int (*)[2]);
int compare(void); // error: was declared as `int(const char * const *, int (*)[2])`
int promoted();
int promoted(char); // error: is declared as
typedef int number;
typedef long number; // error: is already the type `int`
number number; // error: already declared in this scope
unknown first, *second; // error: `unknown` is not the name of a type
unknown third;
short long both; // error: do not go together
static extern int classes; // error: only one storage class
register int global; // error: cannot be `auto` or `register`
restrict int plain; // error: only a pointer to an object can be `restrict`
_Atomic(int[2]) atomic; // error: cannot be `_Atomic`
_Alignas(3) int odd; // error: power of two
_Alignas(1) int lowered; // error: cannot lower
int negative[-1]; // error: cannot be negative
int varying[sizeof twice + global]; // error: must be a constant
void nothing[2]; // error: incomplete type `void`
char huge[1L << 40]; // error: is too large
struct never object; // error: has the incomplete type `struct never`
void parameters(int a, int a); // error: already declared
void with_void(int, void); // error: cannot have the type `void`
void with_static(int a[2][static 3]); // error: first brackets
_Static_assert(sizeof(int) == 2, "small"); // error: the static assertion failed: small

struct members {
    int a, a; // error: already a member `a`
    struct { int b; };
    long b; // error: already a member `b`
    int wide : 33; // error: cannot be wider
    int zero : 0; // error: width of zero
    float real : 3; // error: cannot have the type `float`
    int method(void); // error: cannot be a function
    struct members self; // error: incomplete type
    int rest[]; // error: must be the last
    int last;
};
struct members { int a; }; // error: defined twice
union members *wrong; // error: is the tag of `struct members`
enum colour { red, red, green = 1.5 }; // error: already declared // error: integer constant

int computed = shared + 1; // error: must be a constant
struct point { int x, y; } point = { .z = 1, .x = 2 }; // error: has no member `z`
int cells[2] = { [2] = 1, .x = 2 }; // error: outside `int[2]` // error: has no member `x`
int words[] = "text"; // error: cannot initialise `int[]` from `char[5]`
struct point scalar = 3; // error: cannot initialise `int` as `struct point`
int function(void) = 0; // error: cannot be initialised
int stray(a) int b; { return a; } // error: not among the parameters
int nowhere(void) __attribute__((alias("absent"))); // error: cannot be an alias

void block(int n) {
    int n; // error: already declared
    static int lasting[n]; // error: variable size
    int filled[n] = { 1 }; // error: only by `{}`
    _Thread_local int own; // error: must be `static` or `extern`
    static int *address = &n; // error: must be a constant
    struct { int a, rest[]; } flexible = { 1, { 2 } }; // error: flexible array member
    for (static int i;;) {} // error: only variables on the stack
    char rows[][n] = { 0 }; // error: incomplete type
    third = *second;
}

union passed { int *whole; long *wide; };
void takes_it(union passed value) {}
typedef union passed too_late __attribute__((transparent_union)); // warning: cannot be transparent

void starts_flexible(int n) {
    struct { int none[0]; int rest[]; } local = {.rest = {n}}; // error: a flexible array member
    struct { int count; int rest[][2]; } rows = {1, n}; // error: a flexible array member
}

int pointed_at;
const struct { int *address; } holder = {&pointed_at};
struct half { char bytes[4]; } half = *(const struct half *)&holder; // error: must be a constant
