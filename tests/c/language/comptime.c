// A constant expression may call a function that is marked `[[doir::comptime]]`.
#include <stdio.h>
#include <string.h>

[[doir::comptime]] static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct squares { short of[6]; const char *name; };

[[doir::comptime]] static struct squares squares(const char *name) {
    struct squares table = { .name = name };
    for (int i = 0; i < 6; i++) table.of[i] = i * i;
    return table;
}

[[doir::comptime]] static double half(double x) { return x / 2; }

enum { tenth = fibonacci(10) };
static char cells[fibonacci(fibonacci(5)) + 1];
static const struct squares table = squares("squares");
static double quarter = half(half(1));
_Static_assert(squares("").of[4] == 16, "a member of a result is a constant");

int main(int count, char **arguments) {
    switch (count + 1) {
    case fibonacci(3): printf("%d %zu %g\n", tenth, sizeof cells, quarter);
    }
    printf("%s %d %d\n", table.name, table.of[5], fibonacci(count + 5));
}
