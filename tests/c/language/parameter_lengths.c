// The lengths of array parameters, which a prototype skips and a body evaluates.
#include "show.h"

int outer = 5;

void only_declared(int n, int doubled[2 * n], int longer[1 + n][sizeof(int) + n]);

static long doubled(int n, int rows[][2 * n]) { return sizeof *rows; }

static long before_its_shadow(int rows[][outer], int outer) { return sizeof *rows + outer; }

static long with_a_tag(int n, char rows[][sizeof(struct pair { int a, b; }) + n]) {
    return sizeof *rows + sizeof(struct pair);
}

static long old_style(second, first, n)
    char n;
    int first[][n];
    char second[][sizeof *first];
{
    return sizeof *second;
}

int main(void) {
    void inner(int n, int (*rows)[n], __typeof__(rows + n++) later);
    SHOW(doubled(3, 0));
    SHOW(before_its_shadow(0, 1));
    SHOW(with_a_tag(3, 0));
    SHOW(old_style(0, 0, 7));
}
