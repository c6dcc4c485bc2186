/* Functions that do not return. */
#ifndef __DOIR_STDNORETURN_H
#define __DOIR_STDNORETURN_H

#define noreturn _Noreturn

#endif
