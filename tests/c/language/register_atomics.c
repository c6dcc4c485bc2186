// An atomic variable may be `register`, though its accesses need its address.
#include "show.h"

int main(void) {
    register _Atomic int count = 1;
    count = count + 2;
    count *= 5;
    SHOW(count++);
    SHOW(count);
}
