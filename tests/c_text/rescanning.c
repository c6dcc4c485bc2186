// A name met inside its own replacement stays, and a call may take what follows a replacement.
#define self self + 1
#define ping pong ping
#define pong ping pong
#define same(x) x
self; ping; same(self); same(same(ping)); same(same)(1); same(same(same))(2)(3);

#define first(a) a * second
#define second(a) first(a)
first(2)(9)(4);

#define open same(open
open) 5);

#define name same
name(6) name
(7) name /* a comment */ (8) name;

#define NOTHING
#define NOTHING_CALLED()
#define DEFER(macro) macro NOTHING_CALLED()
#define TWICE_DEFERRED(...) __VA_ARGS__ DEFER(NOTHING_CALLED)()
#define AGAIN(...) __VA_ARGS__
#define MANY(...) AGAIN(AGAIN(AGAIN(AGAIN(AGAIN(AGAIN(__VA_ARGS__))))))
#define answer() 42
DEFER(answer)(); AGAIN(DEFER(answer)()); answer NOTHING (); AGAIN(answer NOTHING ());
AGAIN(TWICE_DEFERRED(answer)()); MANY(TWICE_DEFERRED(answer)());

#define EACH(apply, ...) __VA_OPT__(MANY(EACH_STEP(apply, __VA_ARGS__)))
#define EACH_STEP(apply, item, ...) apply(item) __VA_OPT__(DEFER(EACH_AGAIN)()(apply, __VA_ARGS__))
#define EACH_AGAIN() EACH_STEP
#define FIELD(name) int name;
EACH(FIELD, a, b, c, d) EACH(FIELD) EACH(FIELD, a, b, c, d, e, f, g, h, i, j, k)

#define JOIN(a, b) a##b
#define joined JOIN(join, ed)
#define late 3
joined; JOIN(la, te); JOIN(JO, IN)(a, b); same(JOIN(se, lf)); JOIN(self, ); JOIN(, self);

#define LEFT (
#define RIGHT )
#define COMMA ,
#define pair(a, b) [a|b]
#define apply(f, arguments) f arguments
apply(pair, (1, 2)); same(pair LEFT 1 COMMA 2 RIGHT); pair LEFT 1, 2);

#define twice(x) x x
#define unused(x) 0
twice(__COUNTER__) unused(__COUNTER__) __COUNTER__

pair(1,
#ifdef late
#undef late
#define late 4
    late
#else
    never
#endif
);

#define here __LINE__
here same(
here
) pair(__LINE__,
__LINE__)
same
#define between
(1)
