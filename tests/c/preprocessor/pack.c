#include <stdio.h>

#define MEMBERS { char a; long b; char c; }

#pragma pack(push, 2)
struct two MEMBERS;
#pragma pack(push, marked, 1)
struct one MEMBERS;
#pragma pack(push)
#pragma pack(4)
struct four MEMBERS;
#pragma pack(pop, marked)
struct two_again MEMBERS;
#pragma pack()
struct natural MEMBERS;
#pragma pack(pop)
#define PACKED(declaration) _Pragma("pack(push, 1)") declaration; _Pragma("pack(pop)")
PACKED(struct by_operator MEMBERS)
struct after MEMBERS;
#pragma unknown to anyone

int main(void) {
    printf("%zu %zu %zu %zu\n", sizeof(struct two), sizeof(struct one), sizeof(struct four),
           sizeof(struct two_again));
    printf("%zu %zu %zu\n", sizeof(struct natural), sizeof(struct by_operator), sizeof(struct after));
}
