/* The longest Collatz chain, and the primes by trial division. */
#include "workload.h"

static long chain_length(long n) {
    long steps = 0;
    for (; n != 1; steps++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
}

static bool is_prime(long n) {
    for (long divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return true;
}

int main(int argc, char **argv) {
    long size = size_from(argc, argv), longest = 0, primes = 0;
    for (long n = 2; n <= size; n++) {
        long length = chain_length(n);
        longest = length > longest ? length : longest;
        primes += is_prime(n);
    }
    printf("[%ld,%ld]\n", longest, primes);
}
