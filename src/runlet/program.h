/* program.h: a Runlet program from source to code: parse it, check it, then run it any number of
 * times. The steps are apart so that a host can start only the servers that a program names. */
#ifndef SL_RUNLET_PROGRAM_H
#define SL_RUNLET_PROGRAM_H

#include "effect/run.h"
#include "runlet/check/check.h"

typedef struct rl_program {
    sl_arena arena;
    sl_source source;        /* its own copy */
    sl_diags diags;          /* in source order; the program is valid if none is an error */
    rl_tree *tree;           /* NULL after a syntax error */
    struct sl_code *code[2]; /* plain and observed, once asked for */
} rl_program;

/* These fail only when out of memory. A wrong program is not a failure: see `diags`. */
bool rl_program_parse(sl_error *error, const sl_source *source, bool heal, rl_program **out);
/* Does nothing after a syntax error. The environment's tools and schemas outlive the program. */
bool rl_program_check(sl_error *error, rl_program *program, const rl_environment *environment);

/* Starts a run of a valid, checked program, which outlives it. See sl_run_start. */
bool rl_program_start(sl_error *error, rl_program *program, sl_loop *loop, sl_workspace *workspace,
                      const sl_run_options *options, sl_run **out);

/* Adds a finished run's hints to `diags`, as warnings. */
void rl_report_hints(const sl_outcome *outcome, sl_diags *diags);

/* Runlet's code for a fault that happens in a run, or in printing its result. */
const char *rl_fault_code(sl_fault fault);

void rl_program_free(rl_program *program);

#endif
