#include <stdio.h>

#define COUNT 1 + 1
#define NAME "four_bytes.bin"

static const unsigned char whole[] = {
#embed "four_bytes.bin"
};
static const int framed[] = {
#embed NAME limit(COUNT) prefix(-1, ) __suffix__(, (-2)) if_empty(9)
};
static const int empty[] = {
#embed "empty.bin" prefix(1, ) if_empty(8, )
#embed "four_bytes.bin" limit(0) if_empty(9)
};
static const char many[] = {
#embed "/dev/zero" limit(1000)
};

#if __has_embed(NAME) == __STDC_EMBED_FOUND__ && __has_embed(NAME limit(0)) == __STDC_EMBED_EMPTY__
#if !__has_embed("none") && !__has_embed(NAME vendor::parameter(1))
#define PROBES "agree"
#endif
#endif

#define SHOW(array) \
    for (size_t i = 0; i < sizeof array / sizeof *array; i++) printf("%d,", array[i]); \
    puts("")

int main(void) {
    SHOW(whole);
    SHOW(framed);
    SHOW(empty);
    printf("%zu %s\n", sizeof many, PROBES);
}
