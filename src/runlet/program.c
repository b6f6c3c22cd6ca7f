#include "runlet/program.h"

#include "runlet/codes.h"
#include "runlet/lower/lower.h"
#include "runlet/syntax/parse.h"

const char *rl_fault_code(sl_fault fault) {
    static const sl_diag_kind *const kinds[SL_FAULT_COUNT] = {
        [SL_FAULT_SELF_REFERENCE] = &RL4104, [SL_FAULT_OVERFLOW] = &RL5101,
        [SL_FAULT_ZERO_DIVISOR] = &RL5102,   [SL_FAULT_NOT_FINITE] = &RL5103,
        [SL_FAULT_OPERAND] = &RL5201,        [SL_FAULT_NOT_BOOLEAN] = &RL5202,
        [SL_FAULT_NOT_INDEXABLE] = &RL5203,  [SL_FAULT_NOT_ITERABLE] = &RL5204,
        [SL_FAULT_OUT_OF_RANGE] = &RL5205,   [SL_FAULT_NO_KEY] = &RL5206,
        [SL_FAULT_NO_TEXT] = &RL5207,        [SL_FAULT_CONVERSION] = &RL5208,
        [SL_FAULT_BAD_KEY] = &RL5209,        [SL_FAULT_PATTERN] = &RL5210,
        [SL_FAULT_JSON] = &RL5211,           [SL_FAULT_DECIMAL] = &RL5212,
        [SL_FAULT_TIME] = &RL5213,           [SL_FAULT_ZERO_STEP] = &RL5214,
        [SL_FAULT_BAD_OUTPUT] = &RL6103,     [SL_FAULT_IN_DOUBT] = &RL6109,
        [SL_FAULT_CANCELLED] = &RL6110,      [SL_FAULT_REFUSED] = &RL3101,
        [SL_FAULT_JOURNAL] = &RL7108,        [SL_FAULT_REPEATED] = &RL3102,
        [SL_FAULT_AWAITING] = &RL3103,
    };
    /* Whatever else stops a run is the want of some resource. */
    return (kinds[fault] ? kinds[fault] : &RL4105)->code;
}

void rl_report_hints(const sl_outcome *outcome, sl_diags *diags) {
    static const sl_diag_kind *const kinds[SL_HINT_COUNT] = {
        [SL_HINT_BREAK_NOT_REACHED] = &RL1209,
        [SL_HINT_SORT_PATH_ABSENT] = &RL1210,
    };
    for (uint32_t i = 0; i < outcome->hints.count; i++) {
        const sl_run_hint *hint = &outcome->hints.items[i];
        sl_diag_add(diags, kinds[hint->hint], hint->span, "%s", hint->message);
    }
    sl_diags_sort(diags);
}

static bool finish_step(sl_error *error, rl_program *program) {
    sl_diags_sort(&program->diags);
    return !program->arena.failed || sl_error_no_memory(error);
}

bool rl_program_parse(sl_error *error, const sl_source *source, bool heal, rl_program **out) {
    rl_program *program = calloc(1, sizeof *program);
    if (!program)
        return sl_error_no_memory(error);
    sl_arena *arena = &program->arena;
    program->diags.arena = arena;
    program->source = (sl_source){sl_arena_copy(arena, sl_str_of(source->name)),
                                  {sl_arena_copy(arena, source->text), source->text.length}};
    if (!arena->failed)
        program->tree = rl_parse(&program->source, heal, &program->diags);
    if (!finish_step(error, program)) {
        rl_program_free(program);
        return false;
    }
    *out = program;
    return true;
}

bool rl_program_check(sl_error *error, rl_program *program, const rl_environment *environment) {
    if (program->tree)
        rl_check(program->tree, &program->source, environment, &program->diags);
    return finish_step(error, program);
}

bool rl_program_start(sl_error *error, rl_program *program, sl_loop *loop, sl_workspace *workspace,
                      const sl_run_options *options, sl_run **out) {
    bool observed = options->observer != NULL;
    sl_code **code = &program->code[observed];
    if (!*code) {
        if (!rl_lower(error, program->tree, observed, code))
            return false;
        (*code)->source = program->source.text;
        (*code)->fault_code = rl_fault_code;
    }
    return sl_run_start(error, loop, workspace, *code, options, out);
}

void rl_program_free(rl_program *program) {
    if (!program)
        return;
    for (size_t i = 0; i < SL_COUNT(program->code); i++)
        sl_code_free(program->code[i]);
    sl_arena_free(&program->arena);
    free(program);
}
