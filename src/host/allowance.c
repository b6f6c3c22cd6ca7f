#include "host/allowance.h"

#include <inttypes.h>

#include "value/describe.h"
#include "value/json.h"

enum {
    SHOWN_SCHEMA_BYTES = 400
};

/* ---- `only`. ---- */

typedef struct pattern_reading {
    const sl_reader *reader;
    SL_VEC(sl_str) patterns;
} pattern_reading;

static bool read_pattern(void *data, const sl_path *path, const sl_value *value) {
    pattern_reading *r = data;
    if (!sl_is_string(*value))
        return sl_refuse_kind(r->reader, path, "a string", *value);
    if (!sl_pattern_is_valid(sl_string_of(value)))
        return sl_refuse_at(r->reader, path, "a pattern is not empty, and has at most one *");
    return SL_PUSH(&r->reader->cx->arena, &r->patterns, sl_string_of(value)) ||
           sl_error_no_memory(r->reader->error);
}

bool sl_read_only(const sl_reader *reader, const sl_path *entry, sl_value list, sl_grant *grant) {
    pattern_reading reading = {reader};
    grant->has_only = sl_is_list(list);
    if (grant->has_only &&
        !sl_read_items(&(sl_path){entry, SL_STR("only")}, list, read_pattern, &reading))
        return false;
    grant->only = reading.patterns.items;
    grant->only_count = reading.patterns.count;
    return true;
}

/* ---- `each` and `max`. ---- */

/* The most decimals in which the bound can be counted; any number if it is absent or no amount. */
static uint8_t finest_decimals(sl_value bound) {
    uint8_t decimals = SL_AMOUNT_MAX_DECIMALS;
    bool is_exact;
    if (sl_is_numeric(bound) && sl_to_double(bound) >= 0)
        while (decimals > 0 && !sl_amount_of_number(bound, decimals, &is_exact).is_set)
            decimals--;
    return decimals;
}

static bool read_bound(const sl_reader *reader, const sl_path *path, sl_value bound,
                       uint8_t decimals, sl_amount *out) {
    if (!bound.head)
        return true;
    if (!sl_is_numeric(bound))
        return sl_refuse_kind(reader, path, "a number", bound);
    bool is_exact = false;
    if (sl_to_double(bound) >= 0)
        *out = sl_amount_of_number(bound, decimals, &is_exact);
    if (!out->is_set)
        return sl_refuse_at(reader, path, "must be a number from 0 to %" PRId64 ", not %s",
                            INT64_MAX, sl_show(bound).text);
    return is_exact ||
           sl_refuse_at(reader, path, "%s has more than the %d decimals that this entry can count",
                        sl_show(bound).text, decimals);
}

static bool read_bounds(const sl_reader *reader, const sl_path *entry, const sl_allowance *found,
                        sl_grant *grant) {
    uint8_t for_each = finest_decimals(found->each), for_max = finest_decimals(found->max);
    uint8_t decimals = for_each < for_max ? for_each : for_max;
    return read_bound(reader, &(sl_path){entry, SL_STR("max")}, found->max, decimals,
                      &grant->max) &&
           read_bound(reader, &(sl_path){entry, SL_STR("each")}, found->each, decimals,
                      &grant->each);
}

/* ---- The entry. ---- */

static bool is_dotted_path(sl_str path) {
    bool ok = path.length > 0 && !sl_str_ends_with(path, SL_STR("."));
    while (ok && path.length > 0)
        ok = sl_take_key(&path).length > 0;
    return ok;
}

/* A path is there exactly when a limit looks at it. `users` names those that can. */
static bool check_path(const sl_reader *reader, const sl_path *place, sl_str path, bool is_used,
                       const char *users) {
    if (!path.bytes)
        return !is_used ||
               sl_refuse_at(reader, place,
                            "is required with %s, to say which field of the argument is limited",
                            users);
    if (!is_used)
        return sl_refuse_at(reader, place, "limits nothing without %s", users);
    return is_dotted_path(path) ||
           sl_refuse_at(reader, place,
                        "must be a field of the argument, or a path such as \"order.total\"");
}

int64_t sl_duration_ms(sl_str text) {
    static const char units[] = "smhd";
    static const int64_t seconds[] = {1, 60, 3600, 86400};
    sl_str digits = sl_str_take_digits(&text);
    const char *unit = text.length == 1 && text.bytes[0] ? strchr(units, text.bytes[0]) : NULL;
    int64_t count;
    if (!unit || !sl_json_to_integer(digits, &count) ||
        count > SL_DURATION_MAX_MS / 1000 / seconds[unit - units])
        return 0;
    return count * seconds[unit - units] * 1000;
}

void sl_write_duration(sl_buf *out, int64_t ms) {
    int64_t seconds = ms / 1000;
    if (seconds % 86400 == 0 && seconds > 86400)
        sl_buf_printf(out, "%" PRId64 "d", seconds / 86400);
    else if (seconds % 3600 == 0)
        sl_buf_printf(out, "%" PRId64 "h", seconds / 3600);
    else
        sl_buf_printf(out, seconds % 60 == 0 ? "%" PRId64 "m" : "%" PRId64 "s",
                      seconds % 60 == 0 ? seconds / 60 : seconds);
}

static bool read_window(const sl_reader *reader, const sl_path *entry, sl_str per,
                        sl_tool_limit *limit) {
    if (sl_str_equal(per, SL_STR("run")))
        return true;
    int64_t window_ms = sl_duration_ms(per.bytes ? per : SL_STR("24h"));
    if (limit->grant.has_uses || limit->grant.max.is_set)
        limit->window_ms = window_ms;
    return window_ms > 0 ||
           sl_refuse_at(reader, &(sl_path){entry, SL_STR("per")},
                        "must be \"run\", or a time such as \"90s\", \"15m\", \"24h\" or \"7d\"");
}

bool sl_allowance_read(const sl_reader *reader, const sl_path *entry, const sl_allowance *found,
                       sl_tool_limit *limit) {
    sl_grant *grant = &limit->grant;
    limit->amount = found->amount;
    limit->target = found->target;
    grant->has_uses = found->uses >= 0;
    grant->uses = grant->has_uses ? (uint64_t)found->uses : 0;
    return read_bounds(reader, entry, found, grant) &&
           sl_read_only(reader, entry, found->only, grant) &&
           check_path(reader, &(sl_path){entry, SL_STR("amount")}, found->amount,
                      grant->each.is_set || grant->max.is_set, "\"each\" or \"max\"") &&
           check_path(reader, &(sl_path){entry, SL_STR("target")}, found->target, grant->has_only,
                      "\"only\"") &&
           read_window(reader, entry, found->per, limit);
}

/* ---- Paths and schemas. ---- */

/* False only if that is sure. A union of several Objects is taken to hold anything. */
static bool may_hold(const sl_schema *schema, sl_str path, bool wants_number) {
    while (path.length > 0 && schema->kind != SL_SCHEMA_ANY) {
        uint32_t objects = 0;
        for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++)
            objects += sl_schema_variant(schema, i)->kind == SL_SCHEMA_OBJECT;
        if (objects > 1 || sl_schema_find_variant(schema, SL_SCHEMA_MAP))
            return true;
        if (objects == 0)
            return false;
        schema = sl_schema_find_variant(schema, SL_SCHEMA_OBJECT);
        const sl_property *property = sl_schema_property(schema, sl_take_key(&path));
        if (!property)
            return schema->openness != SL_CLOSED;
        schema = property->schema;
    }
    return schema->kind == SL_SCHEMA_ANY ||
           sl_schema_find_variant(schema, wants_number ? SL_SCHEMA_NUMBER : SL_SCHEMA_STRING) ||
           (wants_number && sl_schema_find_variant(schema, SL_SCHEMA_INTEGER));
}

static bool check_fit(const sl_reader *reader, const sl_path *place, sl_str path, bool wants_number,
                      sl_tool *tool) {
    if (path.length == 0)
        return true;
    const sl_schema *argument = sl_tool_signature(tool)->parameters[0];
    if (may_hold(argument, path, wants_number))
        return true;
    sl_buf takes = {0};
    sl_schema_write(&takes, argument, SHOWN_SCHEMA_BYTES, false);
    sl_refuse_at(reader, place, "no call of %.*s has %s at `%.*s`: it takes %s",
                 SL_STR_ARG(tool->name), wants_number ? "a number" : "a string", SL_STR_ARG(path),
                 sl_buf_cstr(&takes));
    sl_buf_free(&takes);
    return false;
}

bool sl_allowance_fits(const sl_reader *reader, const sl_path *entry, const sl_tool_limit *limit,
                       sl_tool *tool) {
    return check_fit(reader, &(sl_path){entry, SL_STR("amount")}, limit->amount, true, tool) &&
           check_fit(reader, &(sl_path){entry, SL_STR("target")}, limit->target, false, tool);
}
