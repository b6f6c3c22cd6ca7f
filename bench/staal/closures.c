/* A pipeline of map, filter and fold, whose functions capture variables. */
#include "workload.h"

typedef struct list {
    long items[200];
    size_t count;
} list;

static void map(const list *from, long (*change)(long, long), long captured, list *to) {
    for (to->count = 0; to->count < from->count; to->count++)
        to->items[to->count] = change(captured, from->items[to->count]);
}

static void filter(const list *from, bool (*passes)(long, long), long captured, list *to) {
    to->count = 0;
    for (size_t i = 0; i < from->count; i++)
        if (passes(captured, from->items[i]))
            to->items[to->count++] = from->items[i];
}

static long fold(const list *from, long so_far, long (*combine)(long, long, long), long captured) {
    for (size_t i = 0; i < from->count; i++)
        so_far = combine(captured, so_far, from->items[i]);
    return so_far;
}

static long scale(long factor, long x) {
    return x * factor + 1;
}

static bool is_indivisible(long divisor, long x) {
    return x % divisor != 0;
}

static long accumulate(long divisor, long so_far, long x) {
    return (so_far + x * divisor) % 1000000007;
}

int main(int argc, char **argv) {
    long size = size_from(argc, argv), total = 0;
    list numbers = {0}, scaled, kept;
    for (; numbers.count < 200; numbers.count++)
        numbers.items[numbers.count] = (long)numbers.count * 7;
    for (long n = 0; n < size; n++) {
        long divisor = 2 + n % 5;
        map(&numbers, scale, 1 + n % 13, &scaled);
        filter(&scaled, is_indivisible, divisor, &kept);
        total = fold(&kept, total, accumulate, divisor);
    }
    printf("%ld\n", total);
}
