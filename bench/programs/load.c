/* load.c: an MCP client that does as little as it can, so that a benchmark measures the server.
 * Usage: load REQUESTS IN_FLIGHT BEFORE AFTER COMMAND...
 * The params of call number n are BEFORE, n and AFTER, and its answer's text must be {"n":…}.
 * Prints the sum of those, the times, and the server's resident memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

enum {
    BUFFER_BYTES = 1 << 16,
    IDLE_US = 200000
};

typedef struct client {
    pid_t server;
    FILE *requests;
    int answers;
    const char *before, *after;
    long sent, answered, sum;
    char input[BUFFER_BYTES];
    size_t held;
} client;

static _Noreturn void die(const char *what) {
    fprintf(stderr, "load: %s\n", what);
    exit(1);
}

static void start(client *c, char **command) {
    int in[2], out[2];
    if (pipe(in) != 0 || pipe(out) != 0 || (c->server = fork()) < 0)
        die("cannot start the server");
    if (c->server == 0) {
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        closefrom(STDERR_FILENO + 1);
        execvp(command[0], command);
        die("cannot run the server");
    }
    close(in[0]);
    close(out[1]);
    c->answers = out[0];
    if (!(c->requests = fdopen(in[1], "w")))
        die("out of memory");
}

static void take_answer(client *c, const char *line) {
    static const char key[] = "\"text\":\"{\\\"n\\\":";
    const char *found = strstr(line, key);
    if (!found && c->sent > 0)
        die(line);
    c->sum += found ? strtol(found + sizeof key - 1, NULL, 10) : 0;
    c->answered++;
}

static void read_answers(client *c) {
    fflush(c->requests);
    ssize_t got = read(c->answers, c->input + c->held, sizeof c->input - c->held);
    if (got <= 0)
        die("the server has gone");
    char *line = c->input, *end = line + c->held + got, *line_end;
    for (; (line_end = memchr(line, '\n', (size_t)(end - line))); line = line_end + 1) {
        *line_end = '\0';
        take_answer(c, line);
    }
    c->held = (size_t)(end - line);
    memmove(c->input, line, c->held);
}

static void shake_hands(client *c) {
    fputs("{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"initialize\",\"params\":{\"protocolVersion\":"
          "\"2025-06-18\",\"capabilities\":{},\"clientInfo\":{\"name\":\"load\",\"version\":\"1\"}}"
          "}\n",
          c->requests);
    while (c->answered == 0)
        read_answers(c);
    c->answered = 0;
    fputs("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n", c->requests);
}

static void call_until(client *c, long total, long in_flight) {
    while (c->answered < total) {
        for (; c->sent < total && c->sent - c->answered < in_flight; c->sent++)
            fprintf(
                c->requests,
                "{\"jsonrpc\":\"2.0\",\"id\":%ld,\"method\":\"tools/call\",\"params\":%s%ld%s}\n",
                c->sent + 1, c->before, c->sent, c->after);
        read_answers(c);
    }
}

static double resident_mib(const client *c) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/statm", (int)c->server);
    FILE *file = fopen(text, "r");
    const char *second = file && fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    if (!second)
        die("cannot read the server's memory");
    fclose(file);
    return strtod(second, NULL) * getpagesize() / (1 << 20);
}

int main(int count, char **words) {
    static client c;
    if (count < 6)
        die("usage: load REQUESTS IN_FLIGHT BEFORE AFTER COMMAND...");
    long total = strtol(words[1], NULL, 10), in_flight = strtol(words[2], NULL, 10);
    c.before = words[3];
    c.after = words[4];

    double began = now_seconds();
    start(&c, words + 5);
    shake_hands(&c);
    call_until(&c, 1, 1);
    double start_seconds = now_seconds() - began;
    usleep(IDLE_US);
    double idle_mib = resident_mib(&c);

    began = now_seconds();
    call_until(&c, total / 10, in_flight);
    double early_mib = resident_mib(&c);
    call_until(&c, total, in_flight);
    printf("{\"sum\":%ld,\"seconds\":%f,\"start_seconds\":%f,\"idle_mib\":%f,\"early_mib\":%f,"
           "\"late_mib\":%f}\n",
           c.sum, now_seconds() - began, start_seconds, idle_mib, early_mib, resident_mib(&c));
    fclose(c.requests);
    return waitpid(c.server, NULL, 0) != c.server;
}
