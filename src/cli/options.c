#include "cli/options.h"

#include <unistd.h>

#include "base/nearest.h"

typedef struct option_row {
    sl_option option;
    const char *name;
    const char *value; /* what its value is called; NULL if it takes none */
    bool may_repeat;
    const char *summary;
} option_row;

static const option_row option_rows[] = {
    {SL_OPTION_CONFIG, "--config", "FILE", false,
     "The config; by default ~/.config/sluice/config.json"},
    {SL_OPTION_SERVERS, "--servers", "FILE", true, "Add the servers of another MCP client's file"},
    {SL_OPTION_INPUT, "--input", "NAME=JSON", true, "Give the program an input"},
    {SL_OPTION_HEAL, "--heal", NULL, false, "Repair a missing return, binding or line break"},
    {SL_OPTION_FORMAT, "--format", "json|toon", false, "How to print the result"},
    {SL_OPTION_JSON, "--json", NULL, false, "Print the outcome as one JSON object"},
    {SL_OPTION_HELP, "--help", NULL, false, "Show this text"},
    {SL_OPTION_VERSION, "--version", NULL, false, "Show the version"}};

enum {
    GENERAL_OPTIONS = SL_OPTION_HELP | SL_OPTION_VERSION,
    USAGE_COLUMN = 22
};

static bool refuse_unknown(sl_error *error, const char *what, const sl_nearest *nearest) {
    if (sl_nearest_is_likely(nearest))
        return sl_error_set(error, SL_FAULT_USAGE, "unknown %s %.*s; did you mean %.*s?", what,
                            SL_STR_ARG(nearest->wanted), SL_STR_ARG(nearest->names[0]));
    return sl_error_set(error, SL_FAULT_USAGE, "unknown %s %.*s; see --help", what,
                        SL_STR_ARG(nearest->wanted));
}

static bool store_value(sl_error *error, sl_option option, const char *value, sl_options *out) {
    switch (option) {
    case SL_OPTION_CONFIG:
        out->config_path = value;
        return true;
    case SL_OPTION_SERVERS:
        return SL_PUSH(&out->arena, &out->server_paths, value) || sl_error_no_memory(error);
    case SL_OPTION_INPUT:
        return SL_PUSH(&out->arena, &out->inputs, value) || sl_error_no_memory(error);
    default:
        for (out->format = 0; sl_format_names[out->format]; out->format++)
            if (strcmp(value, sl_format_names[out->format]) == 0)
                return true;
        return sl_error_set(error, SL_FAULT_USAGE, "--format must be json or toon, not %s", value);
    }
}

static const option_row *find_option(sl_error *error, sl_str name) {
    if (sl_str_equal(name, SL_STR("-h")))
        name = SL_STR("--help");
    for (size_t i = 0; i < SL_COUNT(option_rows); i++)
        if (sl_str_equal(name, sl_str_of(option_rows[i].name)))
            return &option_rows[i];
    sl_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < SL_COUNT(option_rows); i++)
        sl_nearest_offer(&nearest, sl_str_of(option_rows[i].name));
    refuse_unknown(error, "option", &nearest);
    return NULL;
}

/* Reads `--name`, `--name=value` or `--name value`, and leaves *word at the last word used. */
static bool read_option(sl_error *error, char *const **word, sl_options *out) {
    sl_str name = {**word, strcspn(**word, "=")};
    const char *value = name.bytes[name.length] ? name.bytes + name.length + 1 : NULL;
    const option_row *row = find_option(error, name);
    if (!row)
        return false;
    bool is_repeat = out->given & row->option;
    out->given |= row->option;
    if (!row->value)
        return !value || sl_error_set(error, SL_FAULT_USAGE, "%s takes no value", row->name);
    const char *next = (*word)[1];
    if (!value && next && strncmp(next, "--", 2) != 0)
        value = *++*word;
    if (!value)
        return sl_error_set(error, SL_FAULT_USAGE, "%s needs %s", row->name, row->value);
    if (is_repeat && !row->may_repeat)
        return sl_error_set(error, SL_FAULT_USAGE, "%s is given twice", row->name);
    return store_value(error, row->option, value, out);
}

/* A first word that is no command is the first command's file, unless it cannot be one. */
static bool read_command(sl_error *error, const sl_command *commands, const char *word,
                         sl_options *out) {
    for (out->command = commands; out->command->name; out->command++)
        if (strcmp(word, out->command->name) == 0)
            return true;
    out->command = commands;
    out->operand = word;
    if (strpbrk(word, "./-") || access(word, F_OK) == 0)
        return true;
    sl_nearest nearest = {.wanted = sl_str_of(word)};
    for (const sl_command *command = commands; command->name; command++)
        sl_nearest_offer(&nearest, sl_str_of(command->name));
    return refuse_unknown(error, "command or file", &nearest);
}

static bool read_operand(sl_error *error, const char *word, sl_options *out) {
    const sl_command *command = out->command;
    if (out->operand || !command->operand)
        return sl_error_set(error, SL_FAULT_USAGE, "unexpected argument %s: %s takes %s %s", word,
                            command->name, command->operand ? "one" : "only",
                            command->operand ? command->operand : "options");
    out->operand = word;
    return true;
}

static bool check_complete(sl_error *error, const sl_options *options) {
    const sl_command *command = options->command;
    if (!command)
        return sl_error_set(error, SL_FAULT_USAGE, "no command or file was given; see --help");
    for (size_t i = 0; i < SL_COUNT(option_rows); i++)
        if (options->given & ~command->options & option_rows[i].option)
            return sl_error_set(error, SL_FAULT_USAGE, "%s does not take %s", command->name,
                                option_rows[i].name);
    if (command->operand && !command->operand_is_optional && !options->operand)
        return sl_error_set(error, SL_FAULT_USAGE, "%s needs a %s", command->name,
                            command->operand);
    return true;
}

bool sl_options_read(sl_error *error, const sl_command *commands, char *const *words,
                     sl_options *out) {
    *out = (sl_options){0};
    /* Reading goes on after a mistake, to find --json, and the first one is reported. */
    sl_error later;
    bool ok = true, options_ended = false;
    for (char *const *word = words; *word; word++) {
        sl_error *first = ok ? error : &later;
        if (!options_ended && strcmp(*word, "--") == 0)
            options_ended = true;
        else if (!options_ended && (*word)[0] == '-' && (*word)[1])
            ok &= read_option(first, &word, out);
        else if (!out->command)
            ok &= read_command(first, commands, *word, out);
        else
            ok &= read_operand(first, *word, out);
    }
    return (out->given & GENERAL_OPTIONS) || (ok && check_complete(error, out));
}

static void write_row(sl_buf *out, const char *name, const char *value, bool is_optional,
                      const char *summary) {
    size_t start = out->length;
    sl_buf_printf(out, is_optional ? "  %s [%s]" : "  %s %s", name, value ? value : "");
    sl_buf_printf(out, "%*s%s", USAGE_COLUMN - (int)(out->length - start), "", summary);
}

void sl_write_usage(sl_buf *out, const char *program, const sl_command *commands) {
    sl_buf_printf(out, "Usage: %s COMMAND [OPTION]...\n       %s %s is short for %s %s %s\n",
                  program, program, commands->operand, program, commands->name, commands->operand);
    sl_buf_add_cstr(out, "\nCommands:\n");
    for (const sl_command *command = commands; command->name; command++) {
        write_row(out, command->name, command->operand, command->operand_is_optional,
                  command->summary);
        sl_buf_add_char(out, '\n');
    }
    sl_buf_add_cstr(out, "\nOptions:\n");
    for (const option_row *row = option_rows; row < option_rows + SL_COUNT(option_rows); row++) {
        write_row(out, row->name, row->value, false, row->summary);
        sl_buf_add_cstr(out, row->may_repeat ? "; may repeat\n" : "\n");
    }
    sl_buf_add_cstr(out, "\nExit codes: 0 done; 1 invalid or failed; 2 bad usage, file or config;\n"
                         "3 stopped with a write in doubt.\n");
}
