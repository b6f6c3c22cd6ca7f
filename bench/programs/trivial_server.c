/* trivial_server.c: a stdio MCP server that does as little as it can, so that a benchmark measures
 * the client. Both its tools double a number: `double` is declared a read, and `charge` an unsafe
 * write that may overlap others. It searches each line for a few keys and does not parse it, so it
 * serves only clients that write compact JSON and integer ids. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 16
};

#define NUMBER_SCHEMA                                                                              \
    "{\"type\":\"object\",\"properties\":{\"n\":{\"type\":\"integer\"}},\"required\":[\"n\"]}"

#define SCHEMAS "\"inputSchema\":" NUMBER_SCHEMA ",\"outputSchema\":" NUMBER_SCHEMA

static const char handshake[] =
    "\"result\":{\"protocolVersion\":\"2025-06-18\",\"capabilities\":{\"tools\":{}},"
    "\"serverInfo\":{\"name\":\"trivial\",\"version\":\"1\"}}";
static const char tools[] =
    "\"result\":{\"tools\":[{\"name\":\"double\",\"annotations\":{\"readOnlyHint\":true}," SCHEMAS
    "},{\"name\":\"charge\",\"annotations\":{\"readOnlyHint\":false,"
    "\"idempotentHint\":false,\"openWorldHint\":true}," SCHEMAS "}]}";
static const char unknown_method[] = "\"error\":{\"code\":-32601,\"message\":\"unknown method\"}";

/* The integer after `key`, or -1 if the line lacks it. */
static long number_after(const char *line, const char *key) {
    const char *found = strstr(line, key);
    return found ? strtol(found + strlen(key), NULL, 10) : -1;
}

static void answer(const char *line) {
    long id = number_after(line, "\"id\":");
    if (id < 0)
        return;
    if (strstr(line, "\"tools/call\"")) {
        long doubled = 2 * number_after(line, "\"n\":");
        printf("{\"jsonrpc\":\"2.0\",\"id\":%ld,\"result\":{\"content\":[{\"type\":\"text\","
               "\"text\":\"{\\\"n\\\":%ld}\"}],\"structuredContent\":{\"n\":%ld}}}\n",
               id, doubled, doubled);
        return;
    }
    const char *body = unknown_method;
    if (strstr(line, "\"initialize\""))
        body = handshake;
    else if (strstr(line, "\"tools/list\""))
        body = tools;
    printf("{\"jsonrpc\":\"2.0\",\"id\":%ld,%s}\n", id, body);
}

int main(void) {
    static char input[BUFFER_BYTES], output[BUFFER_BYTES];
    setvbuf(stdout, output, _IOFBF, sizeof output);
    size_t held = 0;
    ssize_t got;
    while ((got = read(STDIN_FILENO, input + held, sizeof input - held)) > 0) {
        char *line = input, *end = input + held + got, *line_end;
        for (; (line_end = memchr(line, '\n', (size_t)(end - line))); line = line_end + 1) {
            *line_end = '\0';
            answer(line);
        }
        held = (size_t)(end - line);
        memmove(input, line, held);
        fflush(stdout);
    }
    return 0;
}
