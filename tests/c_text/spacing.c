// Strings show where the preprocessor keeps white space.
#define quote(...) #__VA_ARGS__
#define show(...) quote(__VA_ARGS__)
#define NOTHING
#define same(x) x
#define join(a, b) a##b
#define three(a, b, c) a ## b ## c
#define around(x) [ x ]
#define tight(x) [x]
#define before(x) a x
#define after(x) x+
#define spaced(a, b) a b
#define starts_empty NOTHING x

quote(  a   +/**/b
    c	) quote() quote( ) quote(a,b , c) quote("a\n\"" '\'' '"' \n L"\\") quote(@ ` <: %:%:)
show(a NOTHING+b) show(a+NOTHING b) show(a+NOTHING+b) show(NOTHING a NOTHING)
show(+same( a )+) show(+ same(a) +) show(+same()+) show(+ same()+) show(same(a)same(b))
show(around(1) around() tight( 1 ) tight())
show(before()+ before(1)+ after(a NOTHING) after(NOTHING) tight(NOTHING x))
show(+spaced(,)+ +spaced(a,)+ +spaced(,b)+ +starts_empty)
show(+join(a, b)+ + join( a , b ) + +join(,)+ +join(, b)+ + join(a,)+ +join(a b, c d)+)
show(three(1,,3) three(,,) three(,2,) three(<,<,=) three(1,e,+) three(%:,%:,))
show(join(L, "wide") join(u8, "a") join(L, 'a') join(., 5) join(-, >) join(0, x1p-3))

#define tagged(x) a #x b#x x ## _end pre_##x
show(tagged( y ) tagged())
#define hashes # ## #
#define between(a) show(a hashes a)
between(z)

#define log(format, ...) f(format, ## __VA_ARGS__)
#define named(format, rest...) f(format ,##rest)
#define only(...) f(0, ##__VA_ARGS__)
show(log(a) log(a,) log(a, b) log(a,b , c) named(a) named(a, same(b)) only() only(1))

#define option(a, ...) f(a __VA_OPT__(, x) __VA_ARGS__)
#define pasted(a, ...) a ## __VA_OPT__(b c) ## d
#define inner(a, ...) __VA_OPT__(a ## a) ## e __VA_OPT__() ## f
#define edge(a, ...) g ## __VA_OPT__(a) __VA_OPT__(a) ## a
#define quoted(a, ...) #__VA_OPT__(a  (a##a) __VA_ARGS__)
option(1) option(1,) option(1, NOTHING) option(1, 2, 3)
pasted(a) pasted(a, 1) pasted(, 1) inner(, 1) inner(a, 1) inner(a) edge(same(h), 1) edge(h)
quoted(1) quoted(x, same(2))

// Written out, these must not run together.
#define plus +
#define dot .
+plus plus+ -same(-) same(a)same(b) same(1)same(.) same(1e)+ dot.dot same(/)/ same(/)* same(L)"a"
same(<)same(:) same(%)same(>) same(<)<= same(.)5 same(&)& same(#)# same(-)>
