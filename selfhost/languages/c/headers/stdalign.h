/* Alignment. C23 has these as keywords. */
#ifndef __DOIR_STDALIGN_H
#define __DOIR_STDALIGN_H

#if __STDC_VERSION__ < 202311L
#define alignas _Alignas
#define alignof _Alignof
#endif
#define __alignas_is_defined 1
#define __alignof_is_defined 1

#endif
