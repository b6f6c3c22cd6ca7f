/* options.h: a command line, read by the tables of commands and options. */
#ifndef SL_CLI_OPTIONS_H
#define SL_CLI_OPTIONS_H

#include <limits.h>

#include "cli/console.h"
#include "host/config.h"
#include "host/recovery.h"

/* Bits, for the options that a command takes. */
typedef enum sl_option {
    SL_OPTION_CONFIG = 1,
    SL_OPTION_SERVERS = 2,
    SL_OPTION_INPUT = 4,
    SL_OPTION_HEAL = 8,
    SL_OPTION_FORMAT = 16,
    SL_OPTION_JSON = 32,
    SL_OPTION_HELP = 64, /* these two go with any command */
    SL_OPTION_VERSION = 128,
    SL_OPTION_ENTRY = 256,
    SL_OPTION_LOG = 512,
    SL_OPTION_ENGINE = 1024,
    SL_OPTION_JOURNAL = 1 << 11,
    SL_OPTION_OPERATION = 1 << 12,
    SL_OPTION_RESULT = 1 << 13,
    SL_OPTION_PERFORMED = 1 << 14,
    SL_OPTION_STATUS = 1 << 15,
    SL_OPTION_BODY = 1 << 16,
    SL_OPTION_REPLY = 1 << 17,
    SL_OPTION_FAILED = 1 << 18,
    SL_OPTION_RETRY = 1 << 19,
    SL_OPTION_DRY_RUN = 1 << 20,
    SL_OPTION_OUTPUT = 1 << 21,
    SL_OPTION_RUNTIME = 1 << 22,
    SL_OPTIONS_SETUP = SL_OPTION_CONFIG | SL_OPTION_SERVERS,
    SL_OPTIONS_ANSWER = SL_OPTION_RESULT | SL_OPTION_PERFORMED | SL_OPTION_STATUS |
                        SL_OPTION_REPLY | SL_OPTION_FAILED | SL_OPTION_RETRY,
    SL_OPTIONS_RESOLVE =
        SL_OPTION_JOURNAL | SL_OPTION_OPERATION | SL_OPTIONS_ANSWER | SL_OPTION_BODY
} sl_option;

typedef struct sl_options sl_options;

/* A table of these ends in a row with no name. */
typedef struct sl_option_row {
    sl_option option;
    const char *name;
    const char *value; /* what its value is called; NULL if it takes none */
    bool may_repeat;
    const char *summary;
} sl_option_row;

/* Likewise. */
typedef struct sl_command {
    const char *name;
    const char *operand; /* what its operand is called; NULL if it takes none */
    bool operand_is_optional;
    unsigned options;
    const char *summary;
    int (*run)(const sl_options *options, sl_console *console); /* gives the exit code */
    bool operand_may_repeat;
    unsigned required; /* those of its options that must be given */
} sl_command;

/* What sets one executable apart from the other. */
typedef struct sl_cli {
    const char *name;
    sl_language language;
    const sl_command *commands;
    bool first_command_is_implied; /* by a file in a command's place */
    const sl_option_row *options;  /* beside --help and --version */
    const char *error_prefix;
    /* Reports a run that was abandoned with writes in flight. `recovery` may be NULL. */
    void (*report_stop)(sl_console *console, const char *message, const sl_recovery *recovery);
} sl_cli;

typedef struct sl_given_option {
    const sl_option_row *row;
    const char *value; /* NULL if it takes none */
} sl_given_option;

/* Borrows the command line. Free the arena when done. */
struct sl_options {
    sl_arena arena;
    const sl_cli *cli;
    const char *invoked_as;
    const sl_command *command;
    const char *operand; /* the first of `operands` */
    SL_VEC(const char *) operands;
    unsigned given;
    SL_VEC(sl_given_option) in_order;
    const char *config_path, *log_path, *entry, *engine;
    SL_VEC(const char *) server_paths;
    SL_VEC(const char *) inputs; /* each NAME=VALUE */
    sl_format format;
};

/* `words` follow the program's name and end in NULL. Whether --json was given is known even after
 * a failure. With --help or --version, the rest need not make sense. */
bool sl_options_read(sl_error *error, const sl_cli *cli, char *const *words, sl_options *out);

/* NULL if it was not given. */
const char *sl_option_value(const sl_options *options, sl_option option);

/* This program's file, as it can be named from any folder. */
const char *sl_own_executable(const sl_options *options, char room[PATH_MAX]);

void sl_write_usage(sl_buf *out, const sl_cli *cli);

#endif
