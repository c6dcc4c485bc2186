// What is taken from C23, which needs no flag. gcc 12 lacks most of it, so `c23.out` is the judge.
#include <stdio.h>

constexpr int size = 3;
constexpr struct { int low, high; } bounds = { 1, size * 2 };
enum small : unsigned char { full = 255 };
static_assert(sizeof(enum small) == 1);
[[nodiscard, gnu::const]] static bool is_odd([[maybe_unused]] int n) { return n & 1; }
static int unnamed(int, int second) { return second; }

int main(void) {
    constexpr double half = 0.5;
    int cells[bounds.high] = {}, zeros[cells[0] + 2] = {};
    alignas(16) static thread_local char aligned;
    typeof_unqual(size) changing = size;
    void *nothing = nullptr;
    static int whole = 4 * half;
    switch (changing++) {
    case size: [[fallthrough]];
    case full:
        int declared = 1'000;
        printf("%d %d %d\n", declared, changing, whole);
    default:
    }
    printf("%zu %zu %d %d\n", sizeof cells, sizeof true, is_odd(3) == true, zeros[1]);
    printf("%d %d %zu\n", nothing == nullptr, _Generic(nullptr, void *: 0, default: 1), alignof(aligned));
    {
        typedef int bool;
        enum { false, true };
        printf("%zu %zu %d\n", sizeof(bool), sizeof true, unnamed(1, 2));
    }
}
