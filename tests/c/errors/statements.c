// Mistakes in control flow, and how parsing recovers from a syntax error.
struct empty {} empty;

int flow(int n) {
    break; // error: `break` is not in a loop
    case 1: ; // error: `case` is not in a `switch`
    switch (n) {
    case 1 ... 5: continue; // error: `continue` is not in a loop
    case 5: // error: already has a case
    case n: // error: must be a constant
    default:
    default: ; // error: already has a `default`
        int cells[n];
    case 9: ; // error: cannot enter the scope of a variably modified type
    }
    switch (1.0) {} // error: needs an integer
    while (empty) {} // error: a condition must be a number or a pointer
    goto nowhere; // error: there is no label `nowhere`
    goto inside; // error: cannot enter a statement expression
    ({ inside: 1; });
again:
again: // error: already a label
    return empty; // error: cannot return `struct empty` as `int`
}

int syntax(int n) {
    n = 1 // error: expected `;` after `1`
    n = (2 + ; // error: expected an expression before `;`
    if (n n) { n = 1; } else { n = 2; } // error: expected `)` before `n`
    for (n = 0 n < 3; n++) { n--; } // error: expected `;` before `n`
    int cells[] = { 1 2, { 3 } }; // error: expected `}` before `2`
    struct { int a b; int c; } s; // error: expected `;` before `b`
    return s.c + absent; // error: `absent` is not declared
}

int broken(int a, ) { return a; } // error: expected a parameter
} // error: closes nothing
int unfinished(void) { if (1) { // error: expected `}` at the end of the input
