/* Settles aliases, or constants, each after those that it names, with no recursion along a chain.
 * Each is checked twice: first as a silent survey, which only collects what it is waiting for. */
#include "staal/types/checker.h"

bool st_await(st_checker *checker, st_symbol *symbol, sl_span span) {
    if (symbol->state == ST_SETTLED)
        return true;
    if (symbol->state == ST_UNSEEN) {
        (void)SL_PUSH(checker->arena, &checker->awaited, symbol);
        return false;
    }
    bool is_alias = symbol->kind == ST_SYMBOL_ALIAS;
    return st_report_in(checker, is_alias ? ST_PHASE_ALIASES : ST_PHASE_CONSTANTS, span,
                        "`%.*s` is defined in terms of itself%s", SL_STR_ARG(symbol->name.text),
                        is_alias ? "; only a record or an enum can be recursive" : "");
}

void st_settle_all(st_checker *checker, st_symbol_kind kind,
                   void (*settle)(st_checker *checker, st_symbol *symbol)) {
    st_symbols *awaited = &checker->awaited;
    for (uint32_t i = 0; i < checker->symbols.count; i++) {
        if (checker->symbols.items[i]->kind == kind)
            (void)SL_PUSH(checker->arena, awaited, checker->symbols.items[i]);
        while (awaited->count > 0 && !checker->arena->failed) {
            st_symbol *symbol = awaited->items[awaited->count - 1];
            if (symbol->state == ST_SETTLED) {
                awaited->count--;
                continue;
            }
            checker->site = (st_site){symbol->home};
            checker->is_surveying = symbol->state == ST_UNSEEN;
            symbol->state = ST_SURVEYED;
            settle(checker, symbol);
            if (!checker->is_surveying)
                symbol->state = ST_SETTLED;
            checker->is_surveying = false;
        }
    }
}
