/* options.h: a command line, read by the tables of commands and options. */
#ifndef SL_CLI_OPTIONS_H
#define SL_CLI_OPTIONS_H

#include "cli/console.h"
#include "host/config.h"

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
    SL_OPTIONS_SETUP = SL_OPTION_CONFIG | SL_OPTION_SERVERS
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
} sl_command;

/* What sets one executable apart from the other. */
typedef struct sl_cli {
    const char *name;
    const sl_command *commands;
    bool first_command_is_implied; /* by a file in a command's place */
    const sl_option_row *options;  /* beside --help and --version */
    const char *error_prefix;
    /* Reports a run that was abandoned with writes in flight. */
    void (*report_stop)(sl_console *console, const char *message);
} sl_cli;

/* Borrows the command line. Free the arena when done. */
struct sl_options {
    sl_arena arena;
    const sl_cli *cli;
    const sl_command *command;
    const char *operand; /* the first of `operands` */
    SL_VEC(const char *) operands;
    unsigned given;
    const char *config_path, *log_path, *entry, *engine;
    SL_VEC(const char *) server_paths;
    SL_VEC(const char *) inputs; /* each NAME=VALUE */
    sl_format format;
};

/* `words` follow the program's name and end in NULL. Whether --json was given is known even after
 * a failure. With --help or --version, the rest need not make sense. */
bool sl_options_read(sl_error *error, const sl_cli *cli, char *const *words, sl_options *out);

void sl_write_usage(sl_buf *out, const sl_cli *cli);

#endif
