/* Data from outside: `propose` and `parse` give it unchecked, and `validate` checks it. */
#include "staal/types/checker.h"

static const st_type *proposed(st_checker *checker, st_syn_type *written, st_place place) {
    const st_type *type = st_resolve(checker, written);
    return st_may_hold(checker, place, type, written->span)
               ? st_container(checker, written->span, ST_TYPE_PROPOSED, type, 0)
               : st_error_type(checker);
}

st_expr *st_check_propose(st_checker *checker, const st_syn_expr *syntax) {
    const st_syn_propose *written = syntax->as.propose;
    const st_type *type = proposed(checker, written->type, ST_IN_PROPOSE);
    st_expr *instruction =
        written->instruct
            ? st_check_expr(checker, written->instruct)
            : st_text(checker, syntax->span, SL_STR("Respond with a value of the requested type."));
    if (!st_has_kind(checker, instruction, ST_TYPE_TEXT, "`instruct`"))
        instruction = st_wrong(checker, instruction->span, st_operands(checker, instruction, NULL));
    st_exprs operands = st_operands(checker, instruction, NULL), blind_to = {0};
    if (written->data)
        st_check_each(checker, &written->data->as.items, &operands);
    for (uint32_t i = 1; i < operands.count; i++)
        st_may_hold(checker, ST_IN_DATA, operands.items[i]->type, operands.items[i]->span);
    if (written->blind_to)
        st_check_each(checker, &written->blind_to->as.items, &blind_to);
    st_expr *expr = st_expr_new(checker, ST_EXPR_PROPOSE, syntax->span, type, operands);
    expr->as.propose.has_tokens = written->has_tokens;
    expr->as.propose.tokens = written->tokens;
    expr->as.propose.blind_to = blind_to;
    return expr;
}

st_expr *st_check_parse(st_checker *checker, const st_syn_expr *syntax) {
    const st_type *type = proposed(checker, syntax->as.parse.type, ST_IN_PARSE);
    st_expr *text = st_check_expr(checker, syntax->as.parse.text);
    st_assign(checker, text->type,
              (st_slot){"what is parsed", SL_STR(""), checker->plain[ST_TYPE_TEXT]}, text->span);
    return st_expr_new(checker, ST_EXPR_PARSE, syntax->span, type,
                       st_operands(checker, text, NULL));
}

st_expr *st_check_validate(st_checker *checker, const st_syn_expr *syntax) {
    st_expr *operand = st_check_expr(checker, syntax->as.operand);
    const st_type *type = operand->type;
    if (type->kind != ST_TYPE_PROPOSED && !st_is_error(type))
        st_report(checker, &E101, syntax->span,
                  "`validate` checks what `propose` or `parse` gave, but this is already %s",
                  st_spell(checker, type));
    return st_expr_new(checker, ST_EXPR_VALIDATE, syntax->span,
                       type->kind == ST_TYPE_PROPOSED ? type->item : st_error_type(checker),
                       st_operands(checker, operand, NULL));
}
