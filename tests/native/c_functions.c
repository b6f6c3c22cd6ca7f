/* c_functions.c: a library for `ffi`, with what zlib lacks: each type, an effect, and mistakes. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

/* Declared with each result type in turn, it leaves the register's other bits set. */
uint64_t same(uint64_t word) {
    return word;
}

int64_t weigh(int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t f) {
    return a + 2 * b + 3 * c + 4 * d + 5 * (int64_t)e + 6 * (int64_t)f;
}

const char *text_number(int32_t number) {
    static const char *const texts[] = {"déjà", "\xff", NULL};
    return texts[number];
}

int32_t append_line(const char *path, const char *line) {
    FILE *file = fopen(path, "a");
    return file && fprintf(file, "%s\n", line) > 0 && fclose(file) == 0;
}

/* How many calls of it were under way, itself included. */
int32_t company(void) {
    static atomic_int inside;
    ++inside;
    (void)usleep(5000);
    return inside--;
}
