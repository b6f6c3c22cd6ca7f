/* Prices orders: a discount, a capped fee, and tax rounded to the cent. Money is whole cents. */
#include "workload.h"

static long percent(long amount, long rate) {
    return (amount * rate + 50) / 100;
}

static long price(long unit, long quantity) {
    long net = unit * quantity;
    if (net >= 20000)
        net -= percent(net, 10);
    long fee = 30 + percent(net, 3);
    return net + (fee < 900 ? fee : 900) + percent(net, 8);
}

int main(int argc, char **argv) {
    long revenue = 0, largest = 0, seed = 1;
    for (long left = size_from(argc, argv); left > 0; left--) {
        seed = next_random(seed);
        long total = price(99 + seed % 9000, 1 + seed % 7);
        revenue += total;
        largest = total > largest ? total : largest;
    }
    printf("[%ld,%ld]\n", revenue, largest);
}
