/* Calls and returns, with little else. */
#include "workload.h"

static long fibonacci(long n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static long takeuchi(long x, long y, long z) {
    if (y >= x)
        return z;
    return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

int main(int argc, char **argv) {
    long size = size_from(argc, argv), first = 0, second = 0;
    for (long round = 0; round < size; round++) {
        first += fibonacci(14 + round % 5);
        second += takeuchi(11 + round % 3, 8, 3);
    }
    printf("[%ld,%ld]\n", first, second);
}
