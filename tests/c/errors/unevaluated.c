// What is not supported may stand where it is never evaluated, unless its type or a length needs it.
int ignored(int n) { return _Generic(n, int: n, default: __real__ n) + sizeof((_Float16)n); }

int size = sizeof(__real__ 1); // error: `__real__`, like `_Complex`, is not supported

void needed(int n) {
    __typeof__(__imag__ n) part; // error: `__imag__`, like `_Complex`, is not supported
    n = sizeof(int[(int)(_Float16)n]); // error: `_Float16` is not supported
}

// A tag outlasts the alternative that defines it.
int escaped = _Generic(1, int: 1, default: (struct s { __typeof__(__real__ 1) a; } *)0); // error: `__real__`
__typeof__((int (*)[size])0) rows; // error: outside a function, an array's length must be a constant
