/* Balances under sparse account numbers: most payments add to one, and some look at another. */
#include "workload.h"

int main(int argc, char **argv) {
    table balances = {0};
    long known = 0, total = 0, seed = 1;
    for (long left = size_from(argc, argv); left > 0; left--) {
        seed = next_random(seed);
        long account = 1000003 + seed % 50000 * 7919;
        *table_at(&balances, account, NULL) += seed % 97;
        known += seed % 4 == 0 && table_probe(&balances, account + seed % 3 * 7919 / 2, NULL)->key;
    }
    for (size_t i = 0; i < balances.capacity; i++)
        total += balances.slots[i].value;
    printf("[%zu,%ld,%ld]\n", balances.count, total, known);
    free(balances.slots);
}
