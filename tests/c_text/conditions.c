// Each group that is included names itself.
#define ONE 1
#define IS_DEFINED defined(ONE) && defined ONE
#define minus(a, b) ((a) - (b))

#if 1 + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3 && 1 << 2 + 1 == 8 && 7 - 2 - 1 == 4 && -7 / 2 == -3
precedence
#endif
#if -1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && 0xffffffffffffffff > 0 && -1 >> 1u < 0 && !0u - 2 < 0
signs
#endif
#if 0x7fffffffffffffff / 0x100000000 == 017777777777 && 0b101 == 5 && ~0ULL == 18446744073709551615u
widths
#endif
#if (0 && 1 / 0) || (1 || 1 % 0) && (1 ? 2 : 1 / 0) == 2 && (0 ? 1 / 0 : 0 ? 4 : 5) == 5
unevaluated
#endif
#if 'a' == 97 && '\377' < 0 && L'\xffff' == 65535 && u'€' == 0x20ac && U'\U0001F600' == 0x1f600
characters
#endif
#if unknown == 0 && int == 0 && IS_DEFINED && !defined(unknown) && minus(ONE, 1) == 0 && minus == 0
names
#endif
#if 1 << 64 == 0 && 8 << -1 == 4 && -1 >> 70 == -1 && (0, 1)
shifts
#endif

#if 0
#error it's not read
#unknown
"/*" is in a string
#if 1 / 0
#else
#endif
/*
#else
*/
#elifdef unknown
#elifndef unknown
second_chance
#elif 1 / 0
#else
#endif

/* before */ # /* between */ if /* over
lines */ 1
comments
%:endif
#

#if __has_include(<stdio.h>) && __has_include("conditions.c") && !__has_include(<no//such.h>)
has_include
#endif
#define HEADER <stddef.h>
#if defined __has_include && __has_include(HEADER)
has_computed_include
#endif
#if __has_c_attribute(fallthrough) && !__has_c_attribute(unknown) && !__has_c_attribute(a::b)
has_c_attribute
#endif

#pragma push_macro("ONE")
#undef ONE
ONE
#pragma push_macro("ONE")
#define ONE 2
ONE _Pragma("pop_macro(\"ONE\")") ONE
#pragma pop_macro("ONE")
ONE

#line 500
__LINE__
#define PLACE 70 "a\\b.c"
#line PLACE
__LINE__ __FILE__
# 9 "marked.c"
__LINE__ __FILE__ __INCLUDE_LEVEL__
