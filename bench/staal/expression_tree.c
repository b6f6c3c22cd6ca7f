/* Builds expression trees, and evaluates each at many points. */
#include "workload.h"

typedef struct expr {
    enum {
        VARIABLE,
        NUMBER,
        DOUBLE,
        ADD,
        MULTIPLY
    } kind;
    long value;
    struct expr *left, *right;
} expr;

static expr *grow(int depth, long seed) {
    long next = next_random(seed);
    expr *made = allocated(malloc(sizeof *made));
    if (depth == 0)
        *made = (expr){next % 2 == 0 ? VARIABLE : NUMBER, next % 100};
    else if (next % 5 == 0)
        *made = (expr){DOUBLE, 0, grow(depth - 1, next)};
    else
        *made = (expr){next % 5 < 3 ? ADD : MULTIPLY, 0, grow(depth - 1, next),
                       grow(depth - 1, next + 1)};
    return made;
}

static long evaluate(const expr *e, long x) {
    switch (e->kind) {
    case VARIABLE:
        return x;
    case NUMBER:
        return e->value;
    case DOUBLE:
        return 2 * evaluate(e->left, x);
    case ADD:
        return evaluate(e->left, x) + evaluate(e->right, x);
    default:
        return evaluate(e->left, x) * evaluate(e->right, x) % 10007;
    }
}

static void destroy(expr *e) {
    if (e) {
        destroy(e->left);
        destroy(e->right);
        free(e);
    }
}

int main(int argc, char **argv) {
    long size = size_from(argc, argv), total = 0;
    for (long n = 1; n <= size; n++) {
        expr *tree = grow(9, n);
        for (long x = 0; x < 20; x++)
            total += evaluate(tree, x);
        destroy(tree);
    }
    printf("%ld\n", total);
}
