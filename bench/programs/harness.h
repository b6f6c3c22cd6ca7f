/* harness.h: what the programs that embed the runtime share. Any failure ends the process. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stdio.h>

#include "clock.h"
#include "runlet/program.h"

static inline void require(bool succeeded, const sl_error *error) {
    if (!succeeded) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

/* Parses and checks a program that must draw no diagnostic. */
static inline rl_program *compile(sl_str text, const rl_environment *environment) {
    sl_source source = {"benchmark", text};
    sl_error error;
    rl_program *program;
    require(rl_program_parse(&error, &source, false, &program), &error);
    require(rl_program_check(&error, program, environment), &error);
    if (program->diags.list.count > 0) {
        fprintf(stderr, "%s\n", program->diags.list.items[0]->message);
        exit(1);
    }
    return program;
}

/* The form in which the driver reads a program that times itself. */
static inline void report(int64_t result, double seconds) {
    printf("{\"result\":%lld,\"seconds\":%.9f}\n", (long long)result, seconds);
}

#endif
