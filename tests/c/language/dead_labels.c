// A label's address may be taken in code that folding would drop. gcc fails to link this.
#include <stdio.h>

int main(void) {
    void *dead = &&dropped, *live = &&kept;
    int value = 0 && ({ goto *dead; dropped: 1; });
    value = 1 + ({ void *next = &&second; goto *next; value = 5; second: value; });
    goto *live;
    value = sizeof(({ __label__ inner; inner: &&inner; }));
kept:
    printf("%d\n", value);
}
