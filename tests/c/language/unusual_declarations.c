// Declarations that are valid, or that gcc forgives, but that few programs have.
#include <stdio.h>

static int rows[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
static int (*get_rows(void))[3] { return rows; }

// The length is in the result of a function that a parameter points at.
static int last(int n, int (*(*get)(void))[n]) { return get()[1][n - 1] + (int)sizeof *get(); }

// Only a function can be a constructor.
__attribute__((constructor)) int not_code = 5;

struct {} empties[] = { [0 ... 2000] = {} };

int main(void) { printf("%d %d %d\n", last(3, get_rows), not_code, (int)sizeof empties); }
