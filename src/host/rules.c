#include "host/rules.h"

/* From the least cautious to the most. */
static const char *const effect_choices[] = {"pure", "idempotent", "unsafe", NULL};
static const sl_effect_class chosen_effects[] = {SL_EFFECT_PURE, SL_EFFECT_IDEMPOTENT,
                                                 SL_EFFECT_UNSAFE};

static const sl_field rule_fields[] = {
    {"effect", SL_FIELD_CHOICE, offsetof(sl_rule, effect), .choices = effect_choices},
    {"concurrency", SL_FIELD_INTEGER, offsetof(sl_rule, concurrency), .min = 1, .max = INT32_MAX},
    {"timeout_ms", SL_FIELD_INTEGER, offsetof(sl_rule, timeout_ms), .min = 1,
     .max = SL_DURATION_MAX_MS},
    {"deny", SL_FIELD_BOOLEAN, offsetof(sl_rule, deny)},
    {0}};

const char *sl_effect_name(sl_effect_class effect) {
    static const char *const names[] = {[SL_EFFECT_PURE] = "pure",
                                        [SL_EFFECT_IDEMPOTENT] = "idempotent",
                                        [SL_EFFECT_RECOVERABLE] = "recoverable",
                                        [SL_EFFECT_UNSAFE] = "unsafe"};
    return names[effect];
}

typedef struct rule_reading {
    const sl_reader *reader;
    sl_rules *rules;
} rule_reading;

static bool read_rule(void *data, const sl_path *path, const sl_value *value) {
    const rule_reading *reading = data;
    sl_arena *arena = &reading->reader->cx->arena;
    sl_rule rule = {.pattern = {sl_arena_copy(arena, path->key), path->key.length},
                    .covers_writes = sl_str_equal(path->key, SL_STR("@writes")),
                    .effect = -1};
    if (!sl_read_fields(reading->reader, path, *value, rule_fields, &rule))
        return false;
    return (rule.pattern.bytes && SL_PUSH(arena, reading->rules, rule)) ||
           sl_error_no_memory(reading->reader->error);
}

bool sl_rules_read(const sl_reader *reader, sl_value entries, sl_rules *rules) {
    rule_reading reading = {reader, rules};
    return sl_read_entries(reader, &(sl_path){NULL, SL_STR("tools")}, entries, read_rule, &reading);
}

/* ---- Patterns. ---- */

static char dotted_byte(sl_str server, sl_str tool, size_t at) {
    if (at == server.length)
        return '.';
    return at < server.length ? server.bytes[at] : tool.bytes[at - server.length - 1];
}

/* Matches "SERVER.TOOL". On a mismatch only the latest `*` needs to take one byte more. */
static bool pattern_matches(sl_str pattern, sl_str server, sl_str tool) {
    size_t length = server.length + 1 + tool.length;
    size_t used = 0, after_star = 0, star_end = 0;
    for (size_t at = 0; at < length;) {
        if (used < pattern.length && pattern.bytes[used] == '*') {
            after_star = ++used;
            star_end = at;
        } else if (used < pattern.length && pattern.bytes[used] == dotted_byte(server, tool, at)) {
            used++;
            at++;
        } else if (after_star > 0) {
            used = after_star;
            at = ++star_end;
        } else {
            return false;
        }
    }
    while (used < pattern.length && pattern.bytes[used] == '*')
        used++;
    return used == pattern.length;
}

static bool may_start_with(sl_str pattern, sl_str server) {
    for (size_t at = 0; at < pattern.length; at++) {
        if (pattern.bytes[at] == '*')
            return true;
        if (at == server.length)
            return pattern.bytes[at] == '.';
        if (pattern.bytes[at] != server.bytes[at])
            return false;
    }
    return false;
}

bool sl_rule_may_cover(const sl_rule *rule, sl_server_names server) {
    return may_start_with(rule->pattern, server.in_programs) ||
           may_start_with(rule->pattern, server.in_config);
}

static bool covers_by_name(const sl_rule *rule, sl_server_names server, const sl_mcp_tool *tool) {
    size_t prefix = server.in_programs.length + 1;
    sl_str spelt = {tool->tool.name.bytes + prefix, tool->tool.name.length - prefix};
    return pattern_matches(rule->pattern, server.in_programs, spelt) ||
           pattern_matches(rule->pattern, server.in_programs, tool->wire_name) ||
           pattern_matches(rule->pattern, server.in_config, spelt) ||
           pattern_matches(rule->pattern, server.in_config, tool->wire_name);
}

/* ---- Applying. ---- */

static int64_t lower_limit(int64_t a, int64_t b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

static void combine(sl_rule *sum, const sl_rule *rule) {
    if (rule->effect > sum->effect)
        sum->effect = rule->effect;
    sum->concurrency = lower_limit(sum->concurrency, rule->concurrency);
    sum->timeout_ms = lower_limit(sum->timeout_ms, rule->timeout_ms);
    sum->deny |= rule->deny;
}

static sl_effect_class effect_under(const sl_rule *rule, const sl_tool *tool) {
    return rule->effect < 0 ? tool->effect : chosen_effects[rule->effect];
}

bool sl_rules_apply(const sl_rules *rules, sl_server_names server, sl_mcp_tool *tool,
                    bool *matched) {
    sl_rule sum = {.effect = -1};
    const sl_rule *for_writes = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        const sl_rule *rule = &rules->items[i];
        if (rule->covers_writes) {
            for_writes = rule;
        } else if (covers_by_name(rule, server, tool)) {
            matched[i] = true;
            combine(&sum, rule);
        }
    }
    /* Last, since the other entries decide what is a write. */
    if (for_writes && effect_under(&sum, &tool->tool) != SL_EFFECT_PURE)
        combine(&sum, for_writes);

    tool->tool.effect = effect_under(&sum, &tool->tool);
    tool->tool.concurrency = (uint32_t)sum.concurrency;
    tool->tool.goes_alone =
        tool->writes_go_alone && tool->tool.effect != SL_EFFECT_PURE && sum.concurrency == 0;
    if (sum.timeout_ms != 0)
        tool->tool.timeout_ms = sum.timeout_ms;
    tool->is_annotated |= sum.effect >= 0;
    return !sum.deny;
}
