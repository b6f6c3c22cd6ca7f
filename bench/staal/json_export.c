/* Writes many small records as JSON. */
#include "workload.h"

static char *write_string(char *to, const char *string) {
    *to++ = '"';
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            *to++ = '\\';
        *to++ = *string;
    }
    return stpcpy(to, "\"");
}

static char *write_line(char *to, const char *sku, long quantity) {
    to += sprintf(to, "{\"quantity\":%ld,\"sku\":", quantity);
    return stpcpy(write_string(to, sku), "}");
}

int main(int argc, char **argv) {
    long size = size_from(argc, argv);
    size_t bytes = 0;
    for (long id = 0; id < size; id++) {
        char customer[64], json[256];
        snprintf(customer, sizeof customer, "customer-%ld@example.com", id % 977);
        char *end = write_string(stpcpy(json, "{\"customer\":"), customer);
        end += sprintf(end, ",\"id\":%ld,\"lines\":[", id);
        end = write_line(stpcpy(write_line(end, "A-17", id % 12), ","), "B-4", 1);
        end += sprintf(end, "],\"paid\":%s,\"status\":", id % 3 == 0 ? "true" : "false");
        stpcpy(write_string(end, "ready to \"ship\""), "}");
        bytes += strlen(json);
    }
    printf("%zu\n", bytes);
}
