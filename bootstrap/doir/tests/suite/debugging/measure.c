// A program for a debugger to walk through. The tests name its lines by number.
typedef struct { double x, y; } Point;
enum Colour { red, green = 5 };
struct Flags { unsigned low : 3; int high : 11; union { char letter; short both; }; };
static long counter = 7;
_Thread_local int own = 9;

static int twice(int n) { return n * 2; }

int measure(struct Flags flags, const char *name, int count) {
    static int calls = 40;
    Point origin = {1.5, 2.5};
    int total = 0;
    for (int index = 0; index < 5; index++) {
        int total = index * count;
        if (total == 3)
            break;
        calls += twice(total);
    }
    enum Colour colour = green;
    _Alignas(64) int grid[2][2] = {{1, 2}, {3, 4}};
    long double wide = 0.25L;
    int (*callback)(int) = twice;
    counter += own;
    return total + calls;
}

int main(void) {
    static int calls = 1;
    struct Flags flags = {5, -300, {.both = 65}};
    measure(flags, "name", 3 * calls);
}
