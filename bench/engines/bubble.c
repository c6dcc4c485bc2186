#include <stdio.h>

enum { ROUNDS = 100, COUNT = 1100 };

int main(void) {
    long values[COUNT], state = 1, total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++) values[i] = state = state * 16807 % 2147483647;
        for (int last = COUNT - 1; last > 0; last--) {
            for (int i = 0; i < last; i++) {
                long left = values[i], right = values[i + 1];
                if (left > right) values[i] = right, values[i + 1] = left;
            }
        }
        total += values[COUNT / 2];
    }
    printf("%ld\n", total);
}
