/* The little of a C library that lets more of the conformance cases run freestanding. */
#define WEAK __attribute__((weak))

struct buffer { unsigned start, size; };
int wasi_write(int, unsigned, int, unsigned) __asm__("wasi_snapshot_preview1.fd_write");

WEAK int putchar(int c) {
    unsigned char byte = c;
    struct buffer buffer = {(unsigned long)&byte, 1};
    unsigned done;
    wasi_write(1, (unsigned long)&buffer, 1, (unsigned long)&done);
    return byte;
}

WEAK int strcmp(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return (unsigned char)*a - (unsigned char)*b;
}

WEAK unsigned long strlen(const char *text) {
    unsigned long size = 0;
    while (text[size]) size++;
    return size;
}
