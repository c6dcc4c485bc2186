// Prints an expression with its value, so that a difference from gcc names itself.
#include <stdio.h>

#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define SHOW_REAL(...) printf("%s = %La\n", #__VA_ARGS__, (long double)(__VA_ARGS__))
#define SHOW_TEXT(...) printf("%s = %s\n", #__VA_ARGS__, (__VA_ARGS__))
#define SHOW_BYTES(object) show_bytes(#object, &(object), sizeof(object))
#define SHOW_TYPE(...) SHOW_TEXT(TYPE_NAME(__VA_ARGS__))

#define TYPE_NAME(...) _Generic((__VA_ARGS__), _Bool: "bool", char: "char", \
    signed char: "signed char", unsigned char: "unsigned char", short: "short", \
    unsigned short: "unsigned short", int: "int", unsigned: "unsigned", long: "long", \
    unsigned long: "unsigned long", long long: "long long", \
    unsigned long long: "unsigned long long", float: "float", double: "double", \
    long double: "long double", char *: "char *", const char *: "const char *", \
    void *: "void *", const void *: "const void *", int *: "int *", \
    const int *: "const int *", default: "other")

static inline void show_bytes(const char *name, const volatile void *object, size_t size) {
    printf("%s =", name);
    for (size_t i = 0; i < size; i++) printf(" %02x", ((const volatile unsigned char *)object)[i]);
    printf("\n");
}
