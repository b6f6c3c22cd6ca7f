/* process.h: a scenario's program, compiled once and run in either language, one run at a time. */
#ifndef SL_TESTS_PROCESS_H
#define SL_TESTS_PROCESS_H

#include "world.h"

enum {
    DOUBTS_MAX = 64
};

typedef struct doubt {
    char operation[KEY_SIZE]; /* as sl_resolve takes it */
    int64_t id;
} doubt;

typedef struct ending {
    sl_run_status status;
    bool blames_journal;
    char outcome[64]; /* the result, or the failure's code */
    char message[256];
    int64_t writes; /* that a Runlet run says it has made, or may have */
    doubt doubts[DOUBTS_MAX];
    size_t doubt_count;
} ending;

typedef struct process process;

/* A language's own process begins with this. */
struct process {
    /* Runs on the world's loop. The journal may be NULL. */
    void (*start)(process *p, sl_journal *journal);
    void (*cancel)(process *p);
    /* Frees the run, whether or not it has ended. */
    void (*kill)(process *p);
    void (*free)(process *p);
    world *world;
    bool has_ended;
    ending ending;
};

/* A program that does not compile fails the test. */
process *runlet_process(world *w);
process *staal_process(world *w);

#endif
