// The C side of peer.doir. Each function hands its arguments back to DOIR, which checks them.
#include <stdint.h>

struct bytes { uint8_t a, b, c; };
struct floats { float x, y, z; };
struct mixed { double weight; int32_t count; };
struct shared { float ratio; int32_t count; };
struct pair { int64_t low, high; };
struct large { int64_t words[40]; };

#define RELAY(type)                                        \
    struct type change_##type(struct type);                \
    struct type relay_##type(struct type value) {          \
        return change_##type(change_##type(value));        \
    }

RELAY(bytes)
RELAY(floats)
RELAY(mixed)
RELAY(shared)
RELAY(pair)
RELAY(large)

// The pair finds one integer register left, so it goes to the stack and `last` takes that one.
double weigh(int8_t, uint16_t, int32_t, int64_t, int64_t, struct pair, int64_t, struct mixed);
double relay_crowd(int8_t a, uint16_t b, int32_t c, int64_t d, int64_t e, struct pair pair,
                   int64_t last, struct mixed mixed) {
    return weigh(a + 1, b + 1, c + 1, d + 1, e + 1, pair, last + 1, mixed) + 0.25;
}

int64_t counter = 41;

int64_t read_counter(void) { return counter; }
