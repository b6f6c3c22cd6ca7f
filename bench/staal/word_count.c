/* Counts the words of generated lines, and finds the commonest. */
#include "workload.h"

enum {
    LINES = 2000,
    LINE_BYTES = 256
};

static char *write_word(char *to, long number) {
    static const char *const syllables[] = {"ka",  "lo", "mir", "ne", "os", "pra",
                                            "qui", "ru", "sen", "ti", "ul", "ver"};
    to = stpcpy(to, syllables[number % 12]);
    return number < 12 ? to : write_word(to, number / 12);
}

static void count_word(table *counts, const char *word) {
    unsigned long hash = 0xCBF29CE484222325U;
    for (const char *at = word; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001B3U;
    hash |= 1;
    slot *found = table_probe(counts, hash, word);
    ++*(found->key ? &found->value : table_at(counts, hash, allocated(strdup(word))));
}

int main(int argc, char **argv) {
    static char lines[LINES][LINE_BYTES];
    long size = size_from(argc, argv), seed = 1;
    for (int i = 0; i < LINES; i++) {
        char *end = lines[i];
        for (int j = 0; j < 12; j++) {
            seed = next_random(seed);
            end = write_word(stpcpy(end, j > 0 ? " " : ""), seed % (1 + seed % 20011));
        }
    }

    static table counts;
    table_grow(&counts);
    for (long n = 0; n < size; n++) {
        char line[LINE_BYTES], *rest = memcpy(line, lines[n % LINES], sizeof line);
        while (rest)
            count_word(&counts, strsep(&rest, " "));
    }

    slot best = {.name = ""};
    for (const slot *each = counts.slots; each < counts.slots + counts.capacity; each++)
        if (each->key && (each->value > best.value ||
                          (each->value == best.value && strcmp(each->name, best.name) < 0)))
            best = *each;
    printf("[%zu,\"%s\",%ld]\n", counts.count, best.name, best.value);
}
