// A callee that never returns is inlined into a block that had successors.
#include <stdio.h>
#include <stdlib.h>

static void finish(int count) {
    printf("%d\n", count);
    printf("%d\n", count + 1);
    printf("%d\n", count + 2);
    printf("%d\n", count + 3);
    printf("%d\n", count + 4);
    printf("%d\n", count + 5);
    exit(3);
}

int main(int count, char **words) {
    for (int round = 0; words[0]; round++) {
        if (round > count) finish(round);
        puts("more");
    }
}
