#define // error: expected the name of a macro
#define defined // error: cannot be the name
#undef 1 // error: expected the name of a macro
#define A(a, a) // error: already has a parameter
#define B(a b) // error: expected `,` or `)`
#define C(..., a) // error: expected `)` after `...`
#define D(a, // error: expected the name of a parameter
#define E(a) #b // error: `#` must be followed by a parameter
#define F ## a // error: needs a token before it
#define G a ## // error: needs a token after it
#define H(...) __VA_OPT__(__VA_OPT__()) // error: cannot stand inside another
#define I(...) __VA_OPT__(a // error: no closing parenthesis
#define J(...) __VA_OPT__ a // error: expected `(`
#define K 1
#define K 2 // warning: defined again

#define PASTE(a, b) a##b
int pasted = PASTE(-, 1); // error: does not give one token
int PASTE(a); // error: takes 2 arguments, but is given 1
int stray @; // error: the character `@` cannot stand here
int unclosed; 'a; // error: no closing quote

#if // error: expected an integer expression
#elif 1 2 // error: expected an operator
#elif (1 // error: expected `)`
#elif 1 / 0 // error: division by zero
#elif 1.0 // error: floating constant
#elif 0 && 08 // error: not a digit in base 8
#elif 0 && 1lul // error: not a valid number
#elif 0 && 99999999999999999999 // error: too large
#elif '' // error: cannot be empty
#elif 0 && '\u0041' // error: not a valid universal character name
#elif defined // error: expected the name of a macro
#elif 1 ? 2 // error: expected `:`
#else
#else // error: cannot follow `#else`
#endif K // warning: the directive ends before this
#endif // error: has no `#if`

#include // error: expected the name of a file
#include <a // error: expected the name of a file
#embed "errors.c" unknown(1) // error: no parameter `unknown`
#embed "errors.c" limit(-1) // error: cannot be negative
#line 0x10 // error: expected a line number
#pragma push_macro(K) // error: needs the name of a macro
#pragma pack(3) // warning: malformed
#pragma redefine_extname a b // error: not supported
_Pragma(1) // error: needs a string
#unknown // error: there is no directive `unknown`
#error in   other  words // error: #error in other words
#if 1 // error: has no `#endif`
