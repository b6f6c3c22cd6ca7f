/* stopwatch.c: runs a command, then prints its wall time and peak memory on standard error.
 * A child's peak includes what its parent held at the fork, so that parent has to be this small. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"

int main(int count, char **arguments) {
    if (count < 2) {
        fputs("usage: stopwatch PATH [ARGUMENT]...\n", stderr);
        return 2;
    }
    pid_t child;
    double started = now_seconds();
    int error = posix_spawn(&child, arguments[1], NULL, NULL, arguments + 1, environ);
    if (error != 0) {
        fprintf(stderr, "%s: %s\n", arguments[1], strerror(error));
        return 2;
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) {
        perror("wait4");
        return 2;
    }
    fprintf(stderr, "\n%.9f %ld\n", now_seconds() - started, usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
