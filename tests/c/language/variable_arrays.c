// Arrays of variable size, the types that are derived from them, and alloca.
#include "show.h"
#include <alloca.h>
#include <stdint.h>
#include <string.h>

static int sum(int rows, int columns, int grid[*][*]);
static int sum(int rows, int columns, int grid[static rows][columns]) {
    int total = sizeof *grid;
    for (int (*row)[columns] = grid; row < grid + rows; row++) total += (*row)[columns - 1];
    return total;
}

static int effects(int n, int m, char a[n++], char (*b)[m++][2]) { return n * 100 + m * 10 + sizeof *b; }
static int old(n, grid) int n; char grid[][n]; { return sizeof *grid; }
static void fill(char *bytes, int size) { memset(bytes, 1, size); }

int main(void) {
    int n = 3, m = 4;
    int grid[n][m];
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) grid[i][j] = i * 10 + j;
    SHOW(sizeof grid); SHOW(sizeof grid[0]); SHOW(sum(n, m, grid)); SHOW(&grid[2] - grid);
    SHOW(effects(1, 2, 0, 0)); SHOW(old(5, (char *)0));

    typedef char row[n++];
    n = 100;
    row first, pair[2];
    SHOW(sizeof first); SHOW(sizeof pair); SHOW(_Alignof(row));
    SHOW(sizeof(int[m++])); SHOW(m); SHOW(sizeof(int (*)[m]));
    int i = 0;
    SHOW(sizeof grid[i++]); SHOW(i); SHOW(sizeof grid[i++][0]); SHOW(i);
    typeof(grid) same;
    SHOW(sizeof same); SHOW(((int (*)[i + 1])grid)[2][1]);
    SHOW(sizeof *({ int length = 7; (int (*)[length])grid; }));
    _Alignas(64) char aligned[m];
    SHOW((uintptr_t)aligned % 64);

    // Each of these loops would overflow the stack if a way out did not free its array.
    int size = 1 << 16, turns = 0;
    for (i = 0; i < 1000; i++) { char big[size]; fill(big, size); if (i % 2) continue; turns += big[i]; }
    for (i = 0; i < 1000; i++) switch (i) { default: { char big[size]; fill(big, size); break; } }
    for (i = 0; i < 1000; i++) { { char big[size]; fill(big, size); goto out; } out:; }
    for (i = 0; i < 1000; i++) turns += ({ char big[size]; fill(big, size); big[1]; });
    {
    again:;
        char big[size];
        fill(big, size);
        if (++turns < 2500) goto again;
    }
    SHOW(turns);

    char *kept[3];
    for (i = 0; i < 3; i++) { kept[i] = alloca(i + 1); *kept[i] = i; }
    SHOW(*kept[0] + *kept[1] * 10 + *kept[2] * 100);
}
