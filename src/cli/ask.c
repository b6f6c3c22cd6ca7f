#include "cli/ask.h"

#include <poll.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "os/sink.h"

enum {
    LINE_SIZE = 4096 /* a terminal's own limit */
};

bool sl_can_ask(void) {
    return isatty(STDIN_FILENO);
}

/* A signal ends a poll, where it would only restart a read. */
static bool read_line(char line[LINE_SIZE]) {
    struct pollfd input = {STDIN_FILENO, POLLIN};
    ssize_t length = poll(&input, 1, -1) > 0 ? read(STDIN_FILENO, line, LINE_SIZE - 1) : 0;
    line[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool choose_by_word(const char *word, size_t count, bool *chosen) {
    size_t first = 1, last = count;
    if (strcasecmp(word, "n") == 0 || strcasecmp(word, "no") == 0)
        return true;
    if (strcasecmp(word, "y") != 0 && strcasecmp(word, "yes") != 0) {
        char *rest;
        first = last = strtoul(word, &rest, 10);
        if (*rest == '-')
            last = strtoul(rest + 1, &rest, 10);
        if (*rest || first < 1 || first > last || last > count)
            return false;
    }
    for (size_t number = first; number <= last; number++)
        chosen[number - 1] = true;
    return true;
}

static bool choose(char *line, size_t count, bool *chosen) {
    static const char gaps[] = " ,\t\r\n";
    memset(chosen, 0, count * sizeof *chosen);
    for (char *rest, *word = strtok_r(line, gaps, &rest); word; word = strtok_r(NULL, gaps, &rest))
        if (!choose_by_word(word, count, chosen))
            return false;
    return true;
}

bool sl_ask_which(sl_str list, size_t count, const char *verb, bool *chosen) {
    char line[LINE_SIZE];
    sl_buf prompt = {0};
    sl_buf_printf(&prompt,
                  count == 1 ? "%s it? [y/N] " : "%s them? [y for all, numbers such as 1 3-5, N] ",
                  verb);
    bool has_answer = sl_sink_write(STDERR_FILENO, list) == 0;
    do
        has_answer =
            has_answer && sl_sink_write(STDERR_FILENO, sl_buf_str(&prompt)) == 0 && read_line(line);
    while (has_answer && !choose(line, count, chosen));
    sl_buf_free(&prompt);
    return has_answer;
}
