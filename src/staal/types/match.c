/* Checks a `match`: its patterns, what they bind, and that they leave no case out. */
#include "staal/types/checker.h"

enum {
    LISTED_MAX = 8
};

typedef struct matching {
    st_checker *checker;
    const st_type *subject; /* an enum, an Optional or the error type */
    sl_table matched;       /* the names of the cases that have an arm */
    bool has_otherwise, has_bad_arm;
} matching;

static uint32_t case_count(const st_type *subject) {
    return subject->kind == ST_TYPE_OPTIONAL ? 2 : subject->variants.count;
}

static sl_str case_name(const st_type *subject, uint32_t index) {
    if (subject->kind == ST_TYPE_ENUM)
        return subject->variants.items[index].name;
    return index == ST_ARM_SOME ? SL_STR("some") : SL_STR("none");
}

static const st_type *check_subject(st_checker *checker, const st_expr *subject) {
    const st_type *type = subject->type;
    if (!st_is_validated(checker, type, subject->span, "the subject of a `match`"))
        return st_error_type(checker);
    if (type->kind == ST_TYPE_ENUM ||
        (type->kind == ST_TYPE_OPTIONAL && type->item->kind != ST_TYPE_HOLE))
        return type;
    st_report(checker, &E101, subject->span,
              "`match` needs an enum, or an Optional of a known type, not %s",
              st_spell(checker, type));
    return st_error_type(checker);
}

/* Which case a pattern stands for. False if it stands for none, or the subject has no type. */
static bool find_case(matching *match, const st_syn_arm *arm, uint32_t *index) {
    st_checker *checker = match->checker;
    const st_type *subject = match->subject;
    if (st_is_error(subject))
        return false;
    if ((arm->kind == ST_SYN_PATTERN_VARIANT) != (subject->kind == ST_TYPE_ENUM))
        return st_report(
            checker, &E101, arm->span, "%s is matched by %s, or `_`", st_spell(checker, subject),
            subject->kind == ST_TYPE_ENUM ? "the names of its variants" : "`some(x)`, `none`");
    if (arm->kind != ST_SYN_PATTERN_VARIANT) {
        *index = arm->kind == ST_SYN_PATTERN_SOME ? ST_ARM_SOME : ST_ARM_NONE;
        return true;
    }
    const st_variant *variant = st_find_variant(checker, subject, arm->variant);
    if (variant)
        *index = (uint32_t)(variant - subject->variants.items);
    return variant != NULL;
}

static void report_unbound(st_checker *checker, const st_syn_arm *arm, const st_variant *variant,
                           const sl_table *bound) {
    const st_field *field = variant->fields.items;
    while (sl_table_get(bound, field->name))
        field++;
    st_report(
        checker, &E101, arm->span,
        "this pattern leaves out the field `%.*s`; name it, or end with `..`, as in `%.*s { .. }`",
        SL_STR_ARG(field->name), SL_STR_ARG(variant->name));
}

/* The binders of an arm that matches nothing still come into sight, with the error type. */
static void bind(matching *match, const st_syn_arm *syntax, st_arm *arm) {
    st_checker *checker = match->checker;
    const st_type *subject = match->subject;
    bool is_case = arm->variant != ST_ARM_OTHERWISE, is_sound = true;
    const st_variant *variant =
        is_case && subject->kind == ST_TYPE_ENUM ? &subject->variants.items[arm->variant] : NULL;
    sl_table fields = {0}, names = {0};
    for (uint32_t i = 0; i < syntax->binders.count; i++) {
        st_syn_binder *written = &syntax->binders.items[i];
        const st_type *type = is_case && !variant ? subject->item : NULL;
        const st_field *field =
            variant ? st_find_field(checker, subject, variant, written->field) : NULL;
        if (field && st_enter(checker, &fields, written->field, written, "field") &&
            st_enter(checker, &names, written->variable, written, "name"))
            type = field->type;
        st_binder binder = {field ? (uint32_t)(field - variant->fields.items) : 0,
                            st_declare_variable(checker, ST_VARIABLE_MATCHED, written->variable,
                                                type ? type : st_error_type(checker))};
        is_sound = type && SL_PUSH(checker->arena, &arm->binders, binder) && is_sound;
    }
    if (variant && is_sound && !syntax->has_rest && fields.count < variant->fields.count)
        report_unbound(checker, syntax, variant, &fields);
}

static st_arm check_arm(matching *match, const st_syn_arm *syntax) {
    st_checker *checker = match->checker;
    st_arm arm = {ST_ARM_OTHERWISE};
    if (match->has_otherwise) {
        st_report(checker, &E101, syntax->span, "this arm can never run, since it comes after `_`");
    } else if (syntax->kind == ST_SYN_PATTERN_ANY) {
        match->has_otherwise = true;
        if (!match->has_bad_arm && match->matched.count == case_count(match->subject))
            st_report(checker, &E101, syntax->span,
                      "every case is already matched; remove this `_`");
    } else if (find_case(match, syntax, &arm.variant)) {
        st_enter(checker, &match->matched,
                 (st_name){case_name(match->subject, arm.variant), syntax->span}, match, "case");
    } else {
        match->has_bad_arm = true;
    }
    uint32_t in_sight = checker->in_sight.count;
    bind(match, syntax, &arm);
    st_check_block(checker, &syntax->body, &arm.body);
    st_leave_scope(checker, in_sight);
    return arm;
}

static void report_missing(const matching *match, sl_span keyword) {
    uint32_t missing = case_count(match->subject) - match->matched.count, listed = 0;
    sl_buf text = {0};
    for (uint32_t i = 0; listed < missing && listed < LISTED_MAX; i++) {
        sl_str name = case_name(match->subject, i);
        if (!sl_table_get(&match->matched, name))
            sl_buf_printf(&text, "%s`%.*s`", listed++ > 0 ? ", " : "", SL_STR_ARG(name));
    }
    if (listed < missing)
        sl_buf_printf(&text, " and %u more", missing - listed);
    st_report(match->checker, &E109, keyword,
              "this `match` on %s has no arm for %s; add what is missing, or `_`",
              st_spell(match->checker, match->subject), st_keep(match->checker, &text));
}

void st_check_match(st_checker *checker, const st_syn_statement *syntax, st_statement *out) {
    matching match = {checker, check_subject(checker, out->value)};
    match.has_bad_arm = st_is_error(match.subject);
    for (uint32_t i = 0; i < syntax->arms.count; i++) {
        st_arm arm = check_arm(&match, &syntax->arms.items[i]);
        (void)SL_PUSH(checker->arena, &out->arms, arm);
    }
    if (!match.has_otherwise && !match.has_bad_arm &&
        match.matched.count < case_count(match.subject))
        report_missing(&match, out->span);
}
