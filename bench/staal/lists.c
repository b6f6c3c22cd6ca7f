/* Builds lists, sorts them, and finds each item's rank by binary search. */
#include "workload.h"

enum {
    LENGTH = 2000
};

static int compare(const void *a, const void *b) {
    long left = *(const long *)a, right = *(const long *)b;
    return (left > right) - (left < right);
}

static long rank(const long *sorted, long wanted) {
    long low = 0, high = LENGTH;
    while (low < high) {
        long middle = (low + high) / 2;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int main(int argc, char **argv) {
    long ranks = 0, medians = 0, seed = 1, numbers[LENGTH], sorted[LENGTH];
    for (long left = size_from(argc, argv); left > 0; left--) {
        for (int i = 0; i < LENGTH; i++) {
            seed = next_random(seed);
            sorted[i] = numbers[i] = seed % 100000;
        }
        qsort(sorted, LENGTH, sizeof *sorted, compare);
        for (int i = 0; i < LENGTH; i++)
            ranks += rank(sorted, numbers[i]);
        medians += sorted[1000];
    }
    printf("[%ld,%ld]\n", ranks, medians);
}
