// Ranges in designators that are long enough to be copied as a whole.
#include "show.h"

int target;
struct triple { char a, b, c; };

short rows[3][100] = {[1][5] = 1, [0 ... 1][2 ... 90] = 0x0102, [1][10 ... 80] = 0};
struct triple triples[70] = {[0 ... 69] = {1, 2, 3}, [3 ... 68].b = 9};
int *pointers[100] = {[0 ... 99] = &target, [1 ... 97] = 0};

int main(int count, char **words) {
    int local[200] = {[0 ... 199] = count, [2 ... 150] = 7, [100 ... 180] = count + 1};
    SHOW_BYTES(rows);
    SHOW_BYTES(triples);
    SHOW_BYTES(local);
    for (int index = 0; index < 100; index++) printf("%d", pointers[index] == &target);
}
