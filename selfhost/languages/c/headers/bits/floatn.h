/* glibc judges from gcc's version whether _Float128 and its kin are built in. They are not, so
   while it decides, it is shown a version from before them. */
#include <features.h>

#pragma push_macro("__GNUC__")
#pragma push_macro("__GNUC_MINOR__")
#undef __GNUC__
#undef __GNUC_MINOR__
#define __GNUC__ 4
#define __GNUC_MINOR__ 2

#include_next <bits/floatn.h>

#pragma pop_macro("__GNUC__")
#pragma pop_macro("__GNUC_MINOR__")
