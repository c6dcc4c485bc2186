// Functions that are named before the types that they pass are settled.
#include "show.h"

enum large;
enum large next(enum large);
enum large (*early)(enum large) = next;
enum large { huge = 1L << 40 };

union either { int *whole; unsigned *natural; } __attribute__((transparent_union));
int unprototyped();

int main(void) {
    int seven = 7;
    union either given = {&seven};
    SHOW(next(huge));
    SHOW(early(huge));
    SHOW(unprototyped(given));
}

enum large next(enum large value) { return value + 1; }
int unprototyped(union either value) { return *value.whole; }
