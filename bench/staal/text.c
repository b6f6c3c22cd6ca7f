/* Writes reports of comma-separated rows, and reads them back. */
#include <ctype.h>

#include "workload.h"

enum {
    ROW_BYTES = 128
};

static char *report(long first) {
    static const char *const cities[] = {"Lagos", "Accra", "Nairobi", "Cape Town", "Dar es Salaam"};
    text rows = {0};
    text_add(&rows, "id,city,customer,cents");
    for (long id = first; id < first + 100; id++) {
        char row[ROW_BYTES];
        snprintf(row, sizeof row, "\n%ld,%s,customer-%ld@example.com,%ld", id, cities[id % 5],
                 id % 977, id * 31 % 10000);
        text_add(&rows, row);
    }
    return rows.bytes;
}

static void write_label(char *to, const char *city, const char *customer) {
    for (int i = 0; i < 3; i++)
        *to++ = (char)toupper((unsigned char)city[i]);
    *to++ = ':';
    for (; *customer; customer++) {
        if (*customer == '@')
            to = stpcpy(to, " at ");
        else
            *to++ = *customer;
    }
    *to = '\0';
}

int main(int argc, char **argv) {
    long size = size_from(argc, argv), cents = 0;
    size_t letters = 0;
    for (long n = 0; n < size; n++) {
        char *rows = report(n * 100);
        for (char *rest = rows; rest;) {
            char *row = strsep(&rest, "\n"), *cells[4], *end, label[ROW_BYTES];
            for (int i = 0; i < 4; i++)
                cells[i] = strsep(&row, ",");
            long amount = strtol(cells[3], &end, 10);
            if (*end)
                continue;
            cents += amount;
            write_label(label, cells[1], cells[2]);
            letters += strstr(label, "7 at") ? strlen(label) : 0;
        }
        free(rows);
    }
    printf("[%ld,%zu]\n", cents, letters);
}
