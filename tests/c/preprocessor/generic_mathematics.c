#define _GNU_SOURCE
#include <stdio.h>
#include <tgmath.h>

#define SHOW(x) printf("%s %zu %.6f\n", #x, sizeof(x), (double)(x))

int main(void) {
    int exponent;
    SHOW(sqrt(2)), SHOW(sqrt(2.0f)), SHOW(sqrt(2.0L)), SHOW(fabs(floor(-1.5f))), SHOW(lround(2.5f));
    SHOW(pow(2.0f, 3)), SHOW(pow(2.0f, 3.0f)), SHOW(fmax(1, 2.0L)), SHOW(frexp(12.0f, &exponent));
    SHOW(fma(1.0f, 2.0f, 3.0f)), SHOW(fma(1.0f, 2.0f, 3)), SHOW(ldexp(1.0f, 4));
    SHOW(isnan(NAN) != 0), SHOW(signbit(-0.0) != 0), SHOW(isinf(-HUGE_VAL)), SHOW(isless(1, 2.0f));
    SHOW(issignaling(1.0f)), SHOW(iszero(0.0L)), SHOW(iseqsig(1.0f, 1.0)), SHOW(M_PIf64);
}
