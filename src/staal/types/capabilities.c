/* Checks a written capability type: who performs it, and which limits that allows. */
#include "staal/core/actions.h"
#include "staal/types/checker.h"

static void check_patterns(st_checker *checker, const st_syn_capability *written,
                           sl_target_kind kind) {
    for (size_t i = 0; i < written->limits.only_count; i++) {
        sl_error error;
        sl_str pattern = written->limits.only[i];
        if (sl_target_check_pattern(&error, kind, pattern))
            continue;
        checker->arena->failed |= error.fault == SL_FAULT_LIMIT;
        st_report(checker, &E101, written->pattern_spans[i],
                  "the pattern \"%.*s\" is not in canonical form: %s", SL_STR_ARG(pattern),
                  error.message);
    }
}

/* For the capabilities of the runtime and of C libraries. */
static void check_limits(st_checker *checker, const st_syn_capability *written,
                         sl_target_kind kind) {
    const sl_grant *limits = &written->limits;
    sl_str path = written->path.whole.text;
    if (limits->max.is_set || limits->each.is_set)
        st_report(checker, &E101, limits->max.is_set ? written->max_span : written->each_span,
                  "%.*s spends no money that can be measured, so it takes no `max` or `each`; "
                  "limit its `uses`",
                  SL_STR_ARG(path));
    if (kind != SL_TARGET_NONE)
        check_patterns(checker, written, kind);
    else if (limits->has_only)
        st_report(checker, &E101, written->only_span,
                  "%.*s has no target for `only` to limit; limit its `uses`", SL_STR_ARG(path));
}

static bool check_reserved(st_checker *checker, const st_syn_capability *written) {
    st_name path = written->path.whole;
    const st_action_row *row = st_action_find(path.text);
    if (row) {
        check_limits(checker, written, row->target);
        return true;
    }
    sl_buf known = {0};
    sl_str family = written->path.steps.items[0].text;
    for (size_t i = 0; i < st_action_count; i++)
        if (sl_str_starts_with(sl_str_of(st_actions[i].path), family))
            sl_buf_printf(&known, "%s%s", known.length > 0 ? ", " : "", st_actions[i].path);
    return st_report(
        checker, &E101, path.span,
        "there is no capability %.*s; paths under `%.*s` are the runtime's, which has %s",
        SL_STR_ARG(path.text), SL_STR_ARG(family), st_keep(checker, &known));
}

static bool check_foreign(st_checker *checker, const st_syn_capability *written) {
    st_name path = written->path.whole;
    check_limits(checker, written, SL_TARGET_NONE);
    return sl_table_get(&checker->foreign_functions, path.text) ||
           st_report(checker, &E101, path.span,
                     "no `foreign` block declares %.*s; the path is ffi.<library>.<function>",
                     SL_STR_ARG(path.text));
}

static void check_money(st_checker *checker, const st_syn_capability *written) {
    sl_amount max = written->limits.max, each = written->limits.each;
    st_core *core = &checker->program->core;
    if (max.is_set && each.is_set && max.currency != each.currency)
        st_report(checker, &E101, written->each_span, "`max` and `each` must be in one currency");
    if (max.is_set && !max.currency)
        (void)SL_PUSH(checker->arena, &core->bare_money_limits, written->max_span);
    if (each.is_set && !each.currency)
        (void)SL_PUSH(checker->arena, &core->bare_money_limits, written->each_span);
}

static const st_type *check_capability(st_checker *checker, const st_syn_type *written) {
    const st_syn_capability *capability = written->capability;
    sl_str path = capability->path.whole.text;
    st_type parts = {.kind = ST_TYPE_CAPABILITY, .name = path, .limits = capability->limits};
    bool exists = true;
    if (st_path_is_reserved(path)) {
        parts.performer = ST_BY_RUNTIME;
        parts.own = st_action_find(path);
        exists = check_reserved(checker, capability);
    } else if (st_path_is_under(path, "ffi")) {
        parts.performer = ST_BY_FOREIGN;
        parts.own = &st_c_call;
        parts.c_signature = st_c_signature(checker, path);
        exists = check_foreign(checker, capability);
    } else {
        parts.performer = sl_table_get(&checker->actions, path) ? ST_BY_LIBRARY : ST_BY_ADAPTER;
        check_money(checker, capability);
    }
    return exists ? st_intern(checker, written->span, parts) : st_error_type(checker);
}

/* It means the same at every site, so it is checked once. */
const st_type *st_resolve_capability(st_checker *checker, st_syn_type *written) {
    if (checker->is_surveying)
        return st_error_type(checker);
    if (!written->meaning)
        written->meaning = (void *)check_capability(checker, written);
    return written->meaning;
}
