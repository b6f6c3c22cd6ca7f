#include "adapter/mcp/launch.h"

/* As other clients do, a server gets these and none of the credentials meant for others. */
static const char *const inherited[] = {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"};

bool sl_mcp_is_inherited(const char *name) {
    for (size_t i = 0; i < SL_COUNT(inherited); i++)
        if (strcmp(inherited[i], name) == 0)
            return true;
    return false;
}

static bool is_configured(const sl_mcp_settings *settings, const char *name) {
    for (size_t i = 0; i < settings->variable_count; i++)
        if (strcmp(settings->variables[i].name, name) == 0)
            return true;
    return false;
}

static const char **environment_of(sl_arena *arena, const sl_mcp_settings *settings) {
    size_t most = SL_COUNT(inherited) + settings->variable_count;
    const char **entries = SL_NEW_ARRAY(arena, const char *, most + 1);
    if (!entries)
        return NULL;
    const char **next = entries;
    for (size_t i = 0; i < SL_COUNT(inherited); i++) {
        const char *value = getenv(inherited[i]);
        if (value && !is_configured(settings, inherited[i]))
            *next++ = sl_arena_printf(arena, "%s=%s", inherited[i], value);
    }
    for (size_t i = 0; i < settings->variable_count; i++) {
        const sl_mcp_variable *variable = &settings->variables[i];
        if (variable->value)
            *next++ = sl_arena_printf(arena, "%s=%s", variable->name, variable->value);
    }
    return entries;
}

static const char **arguments_of(sl_arena *arena, const sl_mcp_settings *settings) {
    const char **arguments = SL_NEW_ARRAY(arena, const char *, settings->argument_count + 2);
    if (!arguments)
        return NULL;
    arguments[0] = settings->command;
    for (size_t i = 0; i < settings->argument_count; i++)
        arguments[i + 1] = settings->arguments[i];
    return arguments;
}

bool sl_mcp_launch(sl_error *error, sl_loop *loop, const sl_mcp_settings *settings,
                   sl_process_options options, sl_process **out) {
    sl_arena arena = {0};
    options.arguments = arguments_of(&arena, settings);
    options.environment = environment_of(&arena, settings);
    options.directory = settings->directory;
    bool ok =
        arena.failed ? sl_error_no_memory(error) : sl_process_start(error, loop, &options, out);
    sl_arena_free(&arena);
    if (!ok && settings->command[strcspn(settings->command, " /")] == ' ')
        sl_error_set(error, error->fault, "%s; put its arguments in \"args\"", error->message);
    return ok;
}
