#include "host/staal/quota.h"

#include <inttypes.h>

#include "staal/builtins/data.h"

enum {
    MINUTE_MS = 60000
};

static bool read_time(const sl_reader *reader, const sl_path *path, sl_str text, int64_t *out) {
    *out = sl_duration_ms(text);
    return (*out >= MINUTE_MS && *out <= 30 * SL_DAY_MS) ||
           sl_refuse_at(reader, path, "must be a time from \"1m\" to \"30d\", such as \"12h\"");
}

/* ---- quota ---- */

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* INT64_MAX stands for no bound, and *limited tells the currency of any limit on money. */
static int64_t worst_case_of(const sl_grant *given, const sl_grant *declared,
                             const sl_amount **limited) {
    const sl_grant *both[] = {given, declared};
    int64_t max = INT64_MAX, each = INT64_MAX, uses = INT64_MAX, product;
    for (size_t i = 0; i < SL_COUNT(both); i++) {
        max = both[i]->max.is_set ? lesser(max, (*limited = &both[i]->max)->units) : max;
        each = both[i]->each.is_set ? lesser(each, (*limited = &both[i]->each)->units) : each;
        uses = both[i]->has_uses ? lesser(uses, (int64_t)both[i]->uses) : uses;
    }
    return __builtin_mul_overflow(each, uses, &product) ? max : lesser(max, product);
}

static bool find_worst_case(const sl_reader *reader, const sl_path *path, st_tool *tool) {
    const st_variables *parameters = &tool->plan.entry->parameters;
    sl_amount *sum = &tool->quota.worst_case;
    *sum = (sl_amount){.currency = tool->quota.limits.max.currency};
    for (size_t i = 0; i < parameters->count; i++) {
        const st_variable *parameter = parameters->items[i];
        const sl_amount *limited = NULL;
        int64_t worst =
            worst_case_of(&tool->plan.arguments.items[i].grant, &parameter->type->limits, &limited);
        if (!limited)
            continue;
        if (limited->currency != sum->currency)
            return sl_refuse_at(reader, path, "is in %s, but the grant `%.*s` is in %s",
                                sum->currency->code, SL_STR_ARG(parameter->name),
                                limited->currency->code);
        if (worst == INT64_MAX || __builtin_add_overflow(sum->units, worst, &sum->units))
            return sl_refuse_at(reader, path,
                                "needs a bound on the grant `%.*s`: `max`, or `each` and `uses`",
                                SL_STR_ARG(parameter->name));
        sum->is_set = true;
    }
    return sum->is_set ||
           sl_refuse_at(reader, path, "needs a grant with `max`, or with `each` and `uses`");
}

typedef struct quota_members {
    sl_str window;
    int64_t calls;
    sl_value money;
} quota_members;

static bool read_money(const sl_reader *reader, const sl_path *path, sl_value json, st_tool *tool) {
    static const st_type money_type = {ST_TYPE_MONEY};
    sl_value money;
    if (!st_from_json(reader->cx, &money_type, json, "it", false, &money))
        return sl_refuse_at(reader, path, "%s", reader->cx->error.message);
    tool->quota.limits.max = (sl_amount){true, money.as.integer, sl_currency_of(money)};
    return find_worst_case(reader, path, tool);
}

bool st_quota_read(const sl_reader *reader, const sl_path *path, sl_value value, st_tool *tool) {
    static const sl_field fields[] = {
        {"window", SL_FIELD_STRING, offsetof(quota_members, window), .is_required = true},
        {"calls", SL_FIELD_INTEGER, offsetof(quota_members, calls), .max = INT64_MAX},
        {"money", SL_FIELD_ANY, offsetof(quota_members, money)},
        {0}};
    quota_members found = {.calls = -1};
    st_quota *quota = &tool->quota;
    if (!sl_read_fields(reader, path, value, fields, &found) ||
        !read_time(reader, &(sl_path){path, SL_STR("window")}, found.window,
                   &quota->window.length_ms) ||
        (found.money.head &&
         !read_money(reader, &(sl_path){path, SL_STR("money")}, found.money, tool)))
        return false;
    if (found.calls < 0 && !found.money.head)
        return sl_refuse_at(reader, path, "limits nothing without \"calls\" or \"money\"");
    quota->limits.has_uses = found.calls >= 0;
    quota->limits.uses = (uint64_t)found.calls;
    const char *name = sl_arena_printf(&tool->config.cx.arena, "quota of %s", tool->name);
    quota->window.name = sl_str_of(name ? name : "");
    quota->window.limits = &quota->limits;
    return name || sl_error_no_memory(reader->error);
}

void st_quota_write(sl_db *db, const st_tool *tool, sl_buf *out) {
    const st_quota *quota = &tool->quota;
    sl_tally used = db ? sl_window_tally(db, &quota->window, sl_unix_time_ms()) : (sl_tally){0};
    char rooms[2][SL_MONEY_TEXT_SIZE];
    sl_buf_printf(out, "%s: %" PRId64, tool->name, used.uses);
    if (quota->limits.has_uses)
        sl_buf_printf(out, " of %" PRIu64, quota->limits.uses);
    sl_buf_add_cstr(out, " calls");
    if (quota->limits.max.is_set)
        sl_buf_printf(
            out, " and %s of %s",
            sl_amount_text((sl_amount){true, used.units, quota->limits.max.currency}, rooms[0]),
            sl_amount_text(quota->limits.max, rooms[1]));
    sl_buf_add_cstr(out, " used in the last ");
    sl_write_duration(out, quota->window.length_ms);
    sl_buf_add_char(out, '\n');
}

/* ---- once ---- */

typedef struct once_members {
    sl_value by;
    sl_str keep;
} once_members;

bool st_once_read(const sl_reader *reader, const sl_path *path, sl_value value, st_tool *tool) {
    static const sl_field fields[] = {
        {"by", SL_FIELD_LIST, offsetof(once_members, by), .is_required = true},
        {"keep", SL_FIELD_STRING, offsetof(once_members, keep)},
        {0}};
    once_members found = {.keep = SL_STR("7d")};
    sl_path by = {path, SL_STR("by")};
    if (!sl_read_fields(reader, path, value, fields, &found) ||
        !read_time(reader, &(sl_path){path, SL_STR("keep")}, found.keep, &tool->once_ms))
        return false;
    for (size_t i = 0; i < sl_length(found.by); i++) {
        const sl_value *name = &sl_list_items(found.by)[i];
        const st_variable *parameter =
            sl_is_string(*name) ? st_entry_parameter(tool->plan.entry, sl_string_of(name)) : NULL;
        if (!parameter || st_section_of(parameter) != ST_SECTION_INPUTS)
            return sl_refuse_at(reader, &(sl_path){&by, .index = i},
                                "must name one of the tool's inputs");
    }
    tool->once_by = found.by;
    return sl_length(found.by) > 0 || sl_refuse_at(reader, &by, "must name at least one input");
}
