/* A list, a map and a text that grow as the fields of a record passed through a function. */
#include "workload.h"

typedef struct ledger {
    long *amounts;
    size_t count, capacity;
    table positions;
    text trail;
} ledger;

static void post(ledger *to, long id, long amount) {
    char entry[32];
    snprintf(entry, sizeof entry, "%ld;", amount);
    text_add(&to->trail, entry);
    *table_at(&to->positions, id, NULL) = (long)to->count;
    to->amounts = reserve(to->amounts, &to->capacity, to->count + 1, sizeof *to->amounts);
    to->amounts[to->count++] = amount;
}

int main(int argc, char **argv) {
    static ledger book;
    long seed = 1, total = 0;
    for (long left = size_from(argc, argv); left > 0; left--) {
        seed = next_random(seed);
        post(&book, seed, seed % 1000);
    }
    for (size_t i = 0; i < book.count; i++)
        total += book.amounts[i];
    printf("[%ld,%zu,%zu]\n", total, book.positions.count, book.trail.length);
}
