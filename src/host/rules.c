#include "host/rules.h"

/* From the least cautious to the most. */
static const char *const effect_choices[] = {"pure", "idempotent", "unsafe", NULL};
static const sl_effect_class chosen_effects[] = {SL_EFFECT_PURE, SL_EFFECT_IDEMPOTENT,
                                                 SL_EFFECT_UNSAFE};

typedef struct members {
    sl_rule rule;
    sl_allowance allowance;
} members;

#define RULE(name, kind) #name, kind, offsetof(members, rule.name)
#define ALLOWANCE(name, kind) #name, kind, offsetof(members, allowance.name)
static const sl_field rule_fields[] = {
    {RULE(effect, SL_FIELD_CHOICE), .choices = effect_choices},
    {RULE(concurrency, SL_FIELD_INTEGER), .min = 1, .max = INT32_MAX},
    {RULE(timeout_ms, SL_FIELD_INTEGER), .min = 1, .max = SL_DURATION_MAX_MS},
    {RULE(deny, SL_FIELD_BOOLEAN)},
    {RULE(approve, SL_FIELD_BOOLEAN)},
    {ALLOWANCE(uses, SL_FIELD_INTEGER), .max = INT64_MAX},
    {ALLOWANCE(amount, SL_FIELD_STRING)},
    {ALLOWANCE(each, SL_FIELD_ANY)},
    {ALLOWANCE(max, SL_FIELD_ANY)},
    {ALLOWANCE(target, SL_FIELD_STRING)},
    {ALLOWANCE(only, SL_FIELD_LIST)},
    {ALLOWANCE(per, SL_FIELD_STRING)},
    {0}};

static const sl_path tools_path = {NULL, {"tools", sizeof "tools" - 1}};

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
    sl_str pattern = {sl_arena_copy(arena, path->key), path->key.length};
    members found = {.rule = {.pattern = pattern,
                              .covers_writes = sl_str_equal(path->key, SL_STR("@writes")),
                              .effect = -1,
                              .limit.name = pattern},
                     .allowance.uses = -1};
    if (!sl_read_fields(reading->reader, path, *value, rule_fields, &found) ||
        !sl_allowance_read(reading->reader, path, &found.allowance, &found.rule.limit))
        return false;
    return (pattern.bytes && SL_PUSH(arena, reading->rules, found.rule)) ||
           sl_error_no_memory(reading->reader->error);
}

bool sl_rules_read(const sl_reader *reader, sl_value entries, sl_rules *rules) {
    rule_reading reading = {reader, rules};
    return sl_read_entries(reader, &tools_path, entries, read_rule, &reading);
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

/* What the entries that cover one tool say together. */
typedef struct verdict {
    sl_rule sum;
    sl_tool_limits limits;
    bool is_guarded; /* as only a tool that acts would be */
} verdict;

static bool combine(sl_arena *arena, verdict *all, const sl_rule *rule) {
    sl_rule *sum = &all->sum;
    if (rule->effect > sum->effect)
        sum->effect = rule->effect;
    sum->concurrency = lower_limit(sum->concurrency, rule->concurrency);
    sum->timeout_ms = lower_limit(sum->timeout_ms, rule->timeout_ms);
    sum->deny |= rule->deny;
    sum->approve |= rule->approve;
    all->is_guarded |= rule->approve || rule->limit.amount.length > 0;
    return !sl_grant_has_limits(&rule->limit.grant) ||
           SL_PUSH(arena, &all->limits.entries, &rule->limit);
}

static sl_effect_class effect_under(const verdict *all, const sl_tool *tool) {
    if (all->sum.effect >= 0)
        return chosen_effects[all->sum.effect];
    return all->is_guarded && !sl_effect_adds_up(tool->effect) ? SL_EFFECT_UNSAFE : tool->effect;
}

static bool judge(sl_arena *arena, const sl_rules *rules, sl_server_names server,
                  const sl_mcp_tool *tool, bool *matched, verdict *all) {
    const sl_rule *for_writes = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        const sl_rule *rule = &rules->items[i];
        if (rule->covers_writes) {
            for_writes = rule;
        } else if (covers_by_name(rule, server, tool)) {
            matched[i] = true;
            if (!combine(arena, all, rule))
                return false;
        }
    }
    /* Last, since the other entries decide what is a write. */
    return !for_writes || effect_under(all, &tool->tool) == SL_EFFECT_PURE ||
           combine(arena, all, for_writes);
}

static bool set_limits(sl_arena *arena, const sl_tool_limits *limits, sl_tool *tool) {
    if (limits->entries.count == 0)
        return true;
    sl_tool_limits *kept = SL_NEW(arena, sl_tool_limits);
    if (kept)
        *kept = *limits;
    tool->limits = kept;
    return kept;
}

/* A pattern is passed over, or a server's new tool could make a config that was right wrong. */
static bool check_paths(sl_error *error, const sl_tool_limits *limits, sl_tool *tool) {
    for (size_t i = 0; i < limits->entries.count; i++) {
        const sl_tool_limit *limit = limits->entries.items[i];
        const sl_rule *rule = SL_CONTAINER_OF(limit, sl_rule, limit);
        if (!rule->covers_writes && !memchr(limit->name.bytes, '*', limit->name.length) &&
            !sl_allowance_fits(&(sl_reader){.error = error}, &(sl_path){&tools_path, limit->name},
                               limit, tool))
            return false;
    }
    return true;
}

bool sl_rules_apply(sl_error *error, sl_arena *arena, const sl_rules *rules, sl_server_names server,
                    sl_mcp_tool *tool, bool *matched, bool *is_denied) {
    verdict all = {.sum.effect = -1};
    if (!judge(arena, rules, server, tool, matched, &all) ||
        !set_limits(arena, &all.limits, &tool->tool))
        return sl_error_no_memory(error);
    const sl_rule *sum = &all.sum;
    tool->tool.effect = effect_under(&all, &tool->tool);
    if (sum->concurrency != 0)
        tool->tool.concurrency = (uint32_t)sum->concurrency;
    tool->tool.goes_alone =
        tool->writes_go_alone && tool->tool.effect != SL_EFFECT_PURE && sum->concurrency == 0;
    if (sum->timeout_ms != 0)
        tool->tool.timeout_ms = sum->timeout_ms;
    tool->is_annotated |= sum->effect >= 0 || all.is_guarded;
    tool->tool.needs_approval = sum->approve;
    *is_denied = sum->deny;
    return sum->deny || check_paths(error, &all.limits, &tool->tool);
}
