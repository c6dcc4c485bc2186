// Compresses several kinds of data in every way that zlib offers, and reads each back.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zlib.h"

enum { SIZE = 200000, KINDS = 4 };

static unsigned char plain[SIZE], packed[2 * SIZE], unpacked[SIZE];

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d fails\n", __LINE__), exit(1)))

static unsigned next_random(void) {
    static unsigned long long state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 33;
}

static void fill(int kind) {
    static const char *const words[] = {"the ", "compiler ", "is ", "a ", "library", ".\n", "fast "};
    for (size_t at = 0; at < SIZE;) {
        unsigned random = next_random();
        if (kind == 0) {
            for (const char *next = words[random % 7]; *next && at < SIZE;) plain[at++] = *next++;
        } else if (kind == 1) {
            for (unsigned run = random % 300; run > 0 && at < SIZE; run--) plain[at++] = random >> 9;
        } else {
            plain[at] = kind == 2 ? random : at / 64 + random % 5;
            at++;
        }
    }
}

// Both streams are fed in pieces of odd sizes.
static void round_trip(int level, int window, int strategy) {
    z_stream out = {.next_in = plain, .next_out = packed, .avail_out = sizeof packed};
    CHECK(deflateInit2(&out, level, Z_DEFLATED, window, 1 + level % 9, strategy) == Z_OK);
    if (window < 16) CHECK(deflateSetDictionary(&out, plain, 100) == Z_OK);
    size_t left = SIZE;
    while (left > 0) {
        out.avail_in = left < 30011 ? left : 30011;
        left -= out.avail_in;
        CHECK(deflate(&out, left == 0 ? Z_FINISH : left % 3 ? Z_NO_FLUSH : Z_SYNC_FLUSH) >= Z_OK);
    }
    printf(" %lu:%08lx", out.total_out, crc32(0, packed, out.total_out));
    CHECK(deflateEnd(&out) == Z_OK);

    z_stream in = {.next_in = packed, .next_out = unpacked, .avail_out = SIZE};
    CHECK(inflateInit2(&in, window) == Z_OK);
    if (window < 0) CHECK(inflateSetDictionary(&in, plain, 100) == Z_OK);
    for (int status = Z_OK; status != Z_STREAM_END;) {
        in.avail_in = 1 + next_random() % 1000;
        status = inflate(&in, Z_NO_FLUSH);
        if (status == Z_NEED_DICT) status = inflateSetDictionary(&in, plain, 100);
        CHECK(status >= Z_OK);
    }
    CHECK(in.total_out == SIZE && memcmp(plain, unpacked, SIZE) == 0 && inflateEnd(&in) == Z_OK);
}

static void damage(void) {
    uLongf size = sizeof packed;
    CHECK(compress(packed, &size, plain, SIZE) == Z_OK);
    for (int round = 0; round < 30; round++) {
        uLongf room = SIZE;
        size_t at = next_random() % 200;
        packed[at] ^= 1 << round % 8;
        int status = uncompress(unpacked, &room, packed, size);
        printf(" %d@%lu", status, room);
        packed[at] ^= 1 << round % 8;
    }
}

static void use_file(void) {
    char line[100];
    gzFile file = gzopen("lines.gz", "wb6");
    for (int i = 0; i < 5000; i++) CHECK(gzprintf(file, "%d %s %.3f\n", i, "squared", i * 0.1 * i) > 0);
    CHECK(gzclose(file) == Z_OK);
    file = gzopen("lines.gz", "rb");
    for (long offset = 90000; offset > 0; offset /= 3) {
        CHECK(gzseek(file, offset, SEEK_SET) == offset);
        fputs(gzgets(file, line, sizeof line), stdout);
    }
    CHECK(gzclose(file) == Z_OK);
}

int main(void) {
    static const int windows[] = {15, -12, 16 + 14};
    for (int kind = 0; kind < KINDS; kind++) {
        fill(kind);
        uLong first = crc32(0, plain, 777), rest = crc32(0, plain + 777, SIZE - 777);
        printf("%08lx %08lx\n", adler32(1, plain, SIZE), crc32_combine(first, rest, SIZE - 777));
        for (int level = 0; level <= 9; level++) round_trip(level, windows[level % 3], 0);
        for (int strategy = Z_FILTERED; strategy <= Z_FIXED; strategy++) round_trip(6, 15, strategy);
        damage();
        puts("");
    }
    use_file();
    puts("done");
}
