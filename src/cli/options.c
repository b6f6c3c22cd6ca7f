#include "cli/options.h"

#include <unistd.h>

#include "base/nearest.h"

static const sl_option_row general_rows[] = {
    {SL_OPTION_HELP, "--help", NULL, false, "Show this text"},
    {SL_OPTION_VERSION, "--version", NULL, false, "Show the version"},
    {0}};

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
    case SL_OPTION_LOG:
        out->log_path = value;
        return true;
    case SL_OPTION_ENTRY:
        out->entry = value;
        return true;
    case SL_OPTION_ENGINE:
        out->engine = value;
        return true;
    case SL_OPTION_SERVERS:
        return SL_PUSH(&out->arena, &out->server_paths, value) || sl_error_no_memory(error);
    case SL_OPTION_INPUT:
        return SL_PUSH(&out->arena, &out->inputs, value) || sl_error_no_memory(error);
    case SL_OPTION_FORMAT:
        for (out->format = 0; sl_format_names[out->format]; out->format++)
            if (strcmp(value, sl_format_names[out->format]) == 0)
                return true;
        return sl_error_set(error, SL_FAULT_USAGE, "--format must be json or toon, not %s", value);
    default:
        return true;
    }
}

static bool remember(sl_error *error, const sl_option_row *row, const char *value,
                     sl_options *out) {
    return SL_PUSH(&out->arena, &out->in_order, ((sl_given_option){row, value})) ||
           sl_error_no_memory(error);
}

const char *sl_option_value(const sl_options *options, sl_option option) {
    for (size_t i = 0; i < options->in_order.count; i++)
        if (options->in_order.items[i].row->option == option)
            return options->in_order.items[i].value;
    return NULL;
}

const char *sl_own_executable(const sl_options *options, char room[PATH_MAX]) {
    return realpath("/proc/self/exe", room) ? room : options->invoked_as;
}

static const sl_option_row *find_option(sl_error *error, const sl_cli *cli, sl_str name) {
    if (sl_str_equal(name, SL_STR("-h")))
        name = SL_STR("--help");
    const sl_option_row *tables[] = {cli->options, general_rows};
    sl_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < SL_COUNT(tables); i++) {
        for (const sl_option_row *row = tables[i]; row->name; row++) {
            if (sl_str_equal(name, sl_str_of(row->name)))
                return row;
            sl_nearest_offer(&nearest, sl_str_of(row->name));
        }
    }
    refuse_unknown(error, "option", &nearest);
    return NULL;
}

/* Reads `--name`, `--name=value` or `--name value`, and leaves *word at the last word used. */
static bool read_option(sl_error *error, char *const **word, sl_options *out) {
    sl_str name = {**word, strcspn(**word, "=")};
    const char *value = name.bytes[name.length] ? name.bytes + name.length + 1 : NULL;
    const sl_option_row *row = find_option(error, out->cli, name);
    if (!row)
        return false;
    bool is_repeat = out->given & row->option;
    out->given |= row->option;
    if (!row->value)
        return value ? sl_error_set(error, SL_FAULT_USAGE, "%s takes no value", row->name)
                     : remember(error, row, NULL, out);
    const char *next = (*word)[1];
    if (!value && next && strncmp(next, "--", 2) != 0)
        value = *++*word;
    if (!value)
        return sl_error_set(error, SL_FAULT_USAGE, "%s needs %s", row->name, row->value);
    if (is_repeat && !row->may_repeat)
        return sl_error_set(error, SL_FAULT_USAGE, "%s is given twice", row->name);
    return remember(error, row, value, out) && store_value(error, row->option, value, out);
}

static bool read_operand(sl_error *error, const char *word, sl_options *out) {
    const sl_command *command = out->command;
    if ((out->operand && !command->operand_may_repeat) || !command->operand)
        return sl_error_set(error, SL_FAULT_USAGE, "unexpected argument %s: %s takes %s %s", word,
                            command->name, command->operand ? "one" : "only",
                            command->operand ? command->operand : "options");
    if (!out->operand)
        out->operand = word;
    return SL_PUSH(&out->arena, &out->operands, word) || sl_error_no_memory(error);
}

static const char *first_word_name(const sl_cli *cli) {
    return cli->first_command_is_implied ? "command or file" : "command";
}

/* A first word that is no command is the implied command's file, unless it cannot be one. */
static bool read_command(sl_error *error, const char *word, sl_options *out) {
    const sl_command *commands = out->cli->commands;
    for (out->command = commands; out->command->name; out->command++)
        if (strcmp(word, out->command->name) == 0)
            return true;
    out->command = commands;
    if (out->cli->first_command_is_implied && (strpbrk(word, "./-") || access(word, F_OK) == 0))
        return read_operand(error, word, out);
    sl_nearest nearest = {.wanted = sl_str_of(word)};
    for (const sl_command *command = commands; command->name; command++)
        sl_nearest_offer(&nearest, sl_str_of(command->name));
    return refuse_unknown(error, first_word_name(out->cli), &nearest);
}

static bool check_complete(sl_error *error, const sl_options *options) {
    const sl_command *command = options->command;
    if (!command)
        return sl_error_set(error, SL_FAULT_USAGE, "no %s was given; see --help",
                            first_word_name(options->cli));
    for (const sl_option_row *row = options->cli->options; row->name; row++)
        if (options->given & ~command->options & row->option)
            return sl_error_set(error, SL_FAULT_USAGE, "%s does not take %s", command->name,
                                row->name);
    if (command->operand && !command->operand_is_optional && !options->operand)
        return sl_error_set(error, SL_FAULT_USAGE, "%s needs a %s", command->name,
                            command->operand);
    for (const sl_option_row *row = options->cli->options; row->name; row++)
        if (command->required & ~options->given & row->option)
            return sl_error_set(error, SL_FAULT_USAGE, "%s needs %s %s", command->name, row->name,
                                row->value);
    return true;
}

bool sl_options_read(sl_error *error, const sl_cli *cli, char *const *words, sl_options *out) {
    *out = (sl_options){.cli = cli};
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
            ok &= read_command(first, *word, out);
        else
            ok &= read_operand(first, *word, out);
    }
    return (out->given & GENERAL_OPTIONS) || (ok && check_complete(error, out));
}

static void write_row(sl_buf *out, const char *name, const char *format, const char *value,
                      const char *summary) {
    size_t start = out->length;
    sl_buf_printf(out, "  %s ", name);
    sl_buf_printf(out, format, value ? value : "");
    sl_buf_printf(out, "%*s%s", USAGE_COLUMN - (int)(out->length - start), "", summary);
}

static void write_options(sl_buf *out, const sl_option_row *rows, unsigned taken) {
    for (const sl_option_row *row = rows; row->name; row++) {
        if (!(row->option & taken))
            continue;
        write_row(out, row->name, "%s", row->value, row->summary);
        sl_buf_add_cstr(out, row->may_repeat ? "; may repeat\n" : "\n");
    }
}

void sl_write_usage(sl_buf *out, const sl_cli *cli) {
    const sl_command *commands = cli->commands;
    sl_buf_printf(out, "Usage: %s COMMAND [OPTION]...\n", cli->name);
    if (cli->first_command_is_implied)
        sl_buf_printf(out, "       %s %s is short for %s %s %s\n", cli->name, commands->operand,
                      cli->name, commands->name, commands->operand);
    sl_buf_add_cstr(out, "\nCommands:\n");
    unsigned taken = 0;
    for (const sl_command *command = commands; command->name; command++) {
        taken |= command->options;
        const char *required =
            command->operand_may_repeat && !strchr(command->operand, ' ') ? "%s..." : "%s";
        write_row(out, command->name, command->operand_is_optional ? "[%s]" : required,
                  command->operand, command->summary);
        sl_buf_add_char(out, '\n');
    }
    sl_buf_add_cstr(out, "\nOptions:\n");
    write_options(out, cli->options, taken);
    write_options(out, general_rows, GENERAL_OPTIONS);
    sl_buf_add_cstr(
        out, "\nExit codes: 0 done; 1 invalid or failed; 2 bad usage, file, config or journal;\n"
             "3 stopped, and can go on if it has a journal.\n");
}
