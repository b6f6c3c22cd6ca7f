#include "vm/compiled/emit.h"

#include <inttypes.h>
#include <stdio.h>

#include "vm/compiled/choice.h"
#include "vm/compiled/compiled.h"

typedef struct emitter {
    const sl_code *code;
    sl_choice choice;
    sl_buf *out;
    const sl_function *function;
    bool *is_counted; /* for each of its registers */
    uint32_t at;
    sl_arena arena;
} emitter;

#define SAY(e, ...) sl_buf_printf((e)->out, __VA_ARGS__)

/* ---- Operands. ---- */

typedef struct spelling {
    char text[80];
} spelling;

static uint32_t number_of(sl_operand operand) {
    return operand / SL_REGISTER_SIZE;
}

static spelling spell(const emitter *e, sl_operand operand) {
    spelling s;
    sl_value value =
        operand & SL_OPERAND_CONSTANT ? e->code->constants[number_of(operand)] : sl_null();
    if (!(operand & SL_OPERAND_CONSTANT))
        snprintf(s.text, sizeof s.text, "r%u", number_of(operand));
    else if (sl_is_null(value) || sl_is_boolean(value) || sl_is_integer(value) ||
             sl_is_short(value) || sl_tag_of(value) == SL_TAG_MONEY)
        snprintf(s.text, sizeof s.text, "sl_tagged(%" PRIu64 "U, %" PRIu64 "U)", value.head,
                 value.as.bits);
    else
        snprintf(s.text, sizeof s.text, "CONSTANT(%" PRIu64 "U, %u)", value.head,
                 number_of(operand));
    return s;
}

#define OF(operand) spell(e, operand).text

static bool is_counted(const emitter *e, sl_operand operand) {
    return !(operand & SL_OPERAND_CONSTANT) && e->is_counted[number_of(operand)];
}

static const char *setter(const emitter *e, sl_operand place) {
    return is_counted(e, place) ? "SET_COUNTED" : "SET_SCALAR";
}

static const char *retainer(const emitter *e, sl_operand operand) {
    return is_counted(e, operand) ? "sl_retain" : "";
}

static const sl_operand *pooled(const emitter *e, uint32_t start) {
    return e->code->operand_pool + start;
}

static sl_operand argument_place(const emitter *e, uint32_t position) {
    return e->function->frame_size + (1 + position) * SL_REGISTER_SIZE;
}

/* ---- Operations of src/value, by the forms that opcodes.def gives them. ---- */

typedef enum form {
    OWN,
    UNARY,
    BINARY,
    TEST,
    INTEGER,
    RELATION
} form;

static const struct {
    form form;
    const char *operation;
} forms[SL_OPCODE_COUNT] = {
#define SL_OPCODE(name, a, b, c)
#define BOTH(name, suffix, ...)                                                                    \
    [SL_OP_##name] = {__VA_ARGS__}, [SL_OP_##name##suffix] = {__VA_ARGS__},
#define SL_UNARY(name, operation) BOTH(name, _OF_REGISTERS, UNARY, #operation)
#define SL_BINARY(name, operation) BOTH(name, _OF_REGISTERS, BINARY, #operation)
#define SL_TEST(name, test) [SL_OP_##name] = {TEST, #test},
#define SL_INTEGER(name, operation)                                                                \
    BOTH(name, _IMMEDIATE, INTEGER, #operation)                                                    \
    [SL_OP_##name##_OF_IMMEDIATE] = {INTEGER, #operation},
#define SL_RELATION(name, relation) BOTH(name, _IMMEDIATE, RELATION, #relation)
#include "vm/opcodes.def"
#undef BOTH
#undef SL_OPCODE
};

/* `bound` follows the operands unless it is 0, which is no constant. */
static void emit_operation(emitter *e, const char *operation, sl_operand place,
                           const sl_operand *operands, uint32_t count, sl_operand bound) {
    bool needs_old = is_counted(e, place);
    for (uint32_t i = 0; i < count; i++)
        needs_old |= operands[i] == place;
    SAY(e, "OPERATE(%u, %s, %s, %s", e->at, operation, OF(place), needs_old ? OF(place) : "NONE");
    for (uint32_t i = 0; i < count; i++)
        SAY(e, operands[i] == place ? ", &out" : ", COPY_OF(%s)", OF(operands[i]));
    SAY(e, bound ? ", %s.as.bits);" : ");", OF(bound));
}

static spelling spell_integer(const emitter *e, sl_role role, uint32_t operand) {
    spelling s;
    if (role == SL_ROLE_NUMBER)
        snprintf(s.text, sizeof s.text, "(int64_t)%" PRId32, (int32_t)operand);
    else
        snprintf(s.text, sizeof s.text, "%.20s.as.integer", OF(operand));
    return s;
}

static void emit_jump(emitter *e, const sl_instruction *i, const char *and_then) {
    SAY(e, "{ PAY(%u, %d); %s goto at%u; }", e->at, (int16_t)i->x, and_then, i->a);
}

static void emit_by_form(emitter *e, const sl_instruction *i) {
    const char *operation = forms[i->op].operation;
    form kind = forms[i->op].form;
    if (kind == UNARY || kind == BINARY) {
        emit_operation(e, operation, i->a, (sl_operand[]){i->b, i->c}, 1 + (kind == BINARY), 0);
    } else if (kind == TEST) {
        SAY(e, "TEST(%u, %s, %s, %s, %s);", e->at, operation, OF(i->a), OF(i->b), OF(i->c));
    } else {
        spelling left = spell_integer(e, sl_roles[i->op].b, i->b),
                 right = spell_integer(e, sl_roles[i->op].c, i->c);
        if (kind == INTEGER) {
            SAY(e, "INTEGER(%u, %s, %s, %s, %s);", e->at, operation, OF(i->a), left.text,
                right.text);
            return;
        }
        SAY(e, "if (%s %s %s) ", left.text, operation, right.text);
        emit_jump(e, i, "");
    }
}

/* ---- Containers. ---- */

static void emit_build(emitter *e, const sl_instruction *i) {
    SAY(e,
        "{ sl_list *storage = sl_list_to_fill(cx, &%s, %u, %u); REQUIRE(%u, storage); unsigned "
        "height = 1;",
        OF(i->a), i->c, i->x, e->at);
    for (uint32_t part = 0; part < i->c; part++) {
        sl_operand operand = pooled(e, i->b)[part];
        bool is_scalar = !is_counted(e, operand) && !(operand & SL_OPERAND_CONSTANT);
        SAY(e, is_scalar ? " storage->items[%u] = %s;" : " sl_list_fill(storage, %u, %s, &height);",
            part, OF(operand));
    }
    SAY(e, " SET_COUNTED(%s, sl_container(cx, SL_TAG_LIST, height, %u, storage)); }", OF(i->a),
        i->c);
}

static void open_making(emitter *e, sl_operand place) {
    SAY(e, "MAKE(%u, %s, %s, ", e->at, setter(e, place), OF(place));
}

static void emit_builtin(emitter *e, const sl_instruction *i) {
    SAY(e, "BREATHE(%u); ", e->at);
    open_making(e, i->a);
    SAY(e, "BUILTIN(%s, %u", OF(i->c), i->x);
    for (uint32_t argument = 0; argument < i->x; argument++)
        SAY(e, ", %s", OF(pooled(e, i->b)[argument]));
    SAY(e, "));");
}

static void emit_function_value(emitter *e, const sl_instruction *i) {
    const sl_operand *captures = pooled(e, i->c);
    if (captures[0] == 0) {
        SAY(e, "%s(%s, sl_integer(%u));", setter(e, i->a), OF(i->a), i->b);
        return;
    }
    open_making(e, i->a);
    SAY(e, "sl_list_take(cx, (const sl_value[]){sl_integer(%u)", i->b);
    for (uint32_t capture = 1; capture <= captures[0]; capture++)
        SAY(e, ", %s(%s)", retainer(e, captures[capture]), OF(captures[capture]));
    SAY(e, "}, %u, &made));", 1 + captures[0]);
}

static void emit_releases(emitter *e, const sl_operand *places, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        SAY(e, " SET_COUNTED(%s, NONE);", OF(places[i]));
}

/* ---- Calls. ---- */

static bool takes_integer(const sl_function *function, uint32_t position) {
    return position < 64 && (function->integer_parameters >> position & 1);
}

/* Its arguments are the registers from `first` on. */
static void emit_call_of(emitter *e, const sl_function *callee, uint32_t first,
                         const char *applied) {
    SAY(e, "given = f%u(call, room - 1", callee->first);
    if (callee->capture_count > 0)
        SAY(e, ", %s", applied);
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        SAY(e, takes_integer(callee, i) ? ", r%u.as.integer" : ", r%u", first + i);
    SAY(e, ");");
}

static void emit_call(emitter *e, const sl_instruction *i) {
    const sl_code *code = e->code;
    const sl_function *callee =
        i->op == SL_OP_ENTER ? &code->functions[sl_function_at(code, i->c)] : NULL;
    uint32_t count = callee ? callee->parameter_count : sl_applied_count(code, e->function, e->at);
    uint32_t first = number_of(argument_place(e, 0));
    SAY(e, "PAY(%u, %d); NEST(%u, 1); call->fuel = fuel; ", e->at, (int16_t)i->x, e->at);
    if (callee) {
        emit_call_of(e, callee, first, "NONE");
    } else {
        SAY(e, "switch (sl_first_integer(%s)) {", OF(i->c));
        for (uint32_t each = 0; each < code->function_count; each++) {
            if (!e->choice.is_value[each] || code->functions[each].parameter_count != count)
                continue;
            SAY(e, " case %u: ", code->functions[each].first);
            emit_call_of(e, &code->functions[each], first, OF(i->c));
            SAY(e, " break;");
        }
        SAY(e, " default: __builtin_trap(); }");
    }
    for (uint32_t position = 0; position < count; position++)
        SAY(e, " r%u = NONE;", first + position);
    SAY(e, " RESUME(); %s(%s, %s);", setter(e, i->a), OF(i->a),
        callee && callee->gives_integer ? "sl_integer(given.as.integer)" : "given");
}

/* A register that is given is moved, which spares counting it up and down. */
static void emit_return(emitter *e, const sl_instruction *i) {
    SAY(e, "call->fuel = fuel - %d; given = %s;", (int16_t)i->x, OF(i->a));
    if (is_counted(e, i->a))
        SAY(e, " %s = NONE;", OF(i->a));
    emit_releases(e, pooled(e, e->function->counted), e->function->counted_count);
    SAY(e, " return given;");
}

/* ---- Control. ---- */

static void emit_each(emitter *e, const sl_instruction *i) {
    uint32_t list = number_of(i->b + SL_LOOP_LIST), visited = number_of(i->b + SL_LOOP_VISITED);
    const char *step = sl_arena_printf(&e->arena, "%s(%s, %s(sl_list_items(r%u)[r%u.as.bits++]));",
                                       setter(e, i->c), OF(i->c),
                                       i->op == SL_OP_EACH ? "sl_retain" : "", list, visited);
    SAY(e, "if (r%u.as.bits != sl_length(r%u)) ", visited, list);
    emit_jump(e, i, step ? step : "");
}

static void emit_switch(emitter *e, const sl_instruction *i) {
    SAY(e, "switch (sl_first_integer(%s)) {", OF(i->a));
    for (uint32_t variant = 0; i[1 + variant].op == SL_OP_CASE; variant++)
        SAY(e, " case %u: goto at%u;", variant, e->at + 1 + variant);
    SAY(e, " default: __builtin_unreachable(); }");
}

static void emit_instruction(emitter *e, const sl_instruction *i) {
    const sl_operand *more = pooled(e, sl_roles[i->op].c == SL_ROLE_VALUES ? i->c : 0);
    switch ((sl_opcode)i->op) {
    case SL_OP_TAKE:
        SAY(e, "%s(%s, %s); %s = NONE;", setter(e, i->a), OF(i->a), OF(i->b), OF(i->b));
        break;
    case SL_OP_LIST: /* an empty one */
    case SL_OP_LIST_FOR:
        open_making(e, i->a);
        SAY(e, "sl_list_new(cx, sl_length(%s), &made));", i->op == SL_OP_LIST ? "NONE" : OF(i->b));
        break;
    case SL_OP_MAP_PUT:
        emit_operation(e, "sl_op_map_put", i->a, (sl_operand[]){i->b, more[0], more[1]}, 3,
                       more[2]);
        break;
    case SL_OP_LIST_PUSH:
        emit_operation(e, "sl_op_list_push", i->a, (sl_operand[]){i->b, more[0]}, 2, more[1]);
        break;
    case SL_OP_PART:
        SAY(e, "SET_COUNTED(%s, sl_retain(%s.as.list->items[%u]));", OF(i->a), OF(i->b), i->c);
        break;
    case SL_OP_PART_SCALAR:
        SAY(e, "%s = %s.as.list->items[%u];", OF(i->a), OF(i->b), i->c);
        break;
    case SL_OP_BUILD:
        emit_build(e, i);
        break;
    case SL_OP_RELEASE:
        emit_releases(e, pooled(e, i->b), i->c);
        break;
    case SL_OP_BUILTIN:
        emit_builtin(e, i);
        break;
    case SL_OP_FAULT:
        SAY(e, "sl_compiled_fault(call, %u); FAIL(%u);", e->at, e->at);
        break;
    case SL_OP_ROUTINE:
        SAY(e, "sl_compiled_fail(call, %u, %s); FAIL(%u);", e->at, OF(pooled(e, i->b)[1]), e->at);
        break;
    case SL_OP_IF_NULL:
    case SL_OP_IF_NOT_NULL:
        SAY(e, "if (%ssl_is_null(%s)) ", i->op == SL_OP_IF_NULL ? "" : "!", OF(i->b));
        emit_jump(e, i, "");
        break;
    case SL_OP_IF_SAME:
    case SL_OP_IF_NOT_SAME:
        SAY(e, "if (%ssl_is_same(%s, %s)) ", i->op == SL_OP_IF_SAME ? "" : "!", OF(i->b), OF(i->c));
        emit_jump(e, i, "");
        break;
    case SL_OP_GO:
    case SL_OP_CASE:
        emit_jump(e, i, "");
        break;
    case SL_OP_SWITCH:
        emit_switch(e, i);
        break;
    case SL_OP_PAY:
        SAY(e, "PAY(%u, %d);", e->at, (int16_t)i->x);
        break;
    case SL_OP_NEST:
        SAY(e, "PAY(%u, %d); NEST(%u, %u);", e->at, (int16_t)i->x, e->at, i->a);
        break;
    case SL_OP_REPEAT:
        SAY(e, "if (%s.as.bits-- != 0) ", OF(i->b));
        emit_jump(e, i, "");
        break;
    case SL_OP_EACH:
    case SL_OP_EACH_SCALAR:
        emit_each(e, i);
        break;
    case SL_OP_ENTER:
    case SL_OP_APPLY:
        emit_call(e, i);
        break;
    case SL_OP_RETURN:
    case SL_OP_RETURN_SCALAR:
        emit_return(e, i);
        break;
    case SL_OP_FUNCTION:
        emit_function_value(e, i);
        break;
    case SL_OP_CAPTURES:
        for (uint32_t capture = 0; capture < e->function->capture_count; capture++)
            SAY(e, "r%u = sl_retain(applied.as.list->items[%u]); ", number_of(i->a) + capture,
                1 + capture);
        break;
    default:
        if (forms[i->op].form == OWN)
            SAY(e, "_Static_assert(0, \"instruction %u is not of typed code\");", i->op);
        else
            emit_by_form(e, i);
    }
}

/* ---- Functions. ---- */

static void emit_head(emitter *e, const sl_function *function) {
    SAY(e, "static sl_value f%u(sl_compiled_call *call, int64_t room%s", function->first,
        function->capture_count > 0 ? ", sl_value applied" : "");
    for (uint32_t i = 0; i < function->parameter_count; i++)
        SAY(e, ", %s p%u", takes_integer(function, i) ? "int64_t" : "sl_value", i);
    SAY(e, ")");
}

static void emit_body(emitter *e, const sl_function *function) {
    uint32_t registers = number_of(function->reach);
    e->function = function;
    for (uint32_t i = 0; i < registers; i++)
        e->is_counted[i] = i > number_of(function->frame_size);
    for (uint32_t i = 0; i < function->counted_count; i++)
        e->is_counted[number_of(pooled(e, function->counted)[i])] = true;

    emit_head(e, function);
    SAY(e, " {\nBEGIN; sl_value given");
    for (uint32_t i = 1; i < registers; i++) {
        const char *start = i > function->parameter_count    ? "NONE"
                            : takes_integer(function, i - 1) ? "sl_integer(p%u)"
                                                             : "p%u";
        SAY(e, ", r%u = ", i);
        SAY(e, start, i - 1);
    }
    SAY(e, ";\n");
    for (e->at = function->first; e->at < function->end; e->at++) {
        SAY(e, "at%u: ", e->at);
        emit_instruction(e, &e->code->instructions[e->at]);
        SAY(e, "\n");
    }
    SAY(e, "at%u: __builtin_trap();\nfailed: call->fuel = fuel;\nunwind:", e->at);
    for (uint32_t i = 1; i < registers; i++)
        if (e->is_counted[i])
            SAY(e, " sl_release(cx, r%u);", i);
    SAY(e, " return NONE;\n}\n");
}

static void emit_entry(emitter *e, const sl_function *function) {
    SAY(e,
        "static sl_value e%u(sl_compiled_call *call, int64_t room, sl_value *parameters, sl_value "
        "applied) {\n"
        "sl_value given;",
        function->first);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        SAY(e, " sl_value r%u = parameters[%u]; parameters[%u] = NONE;", i, i, i);
    SAY(e, " room++; "); /* the interpreter has counted this call */
    emit_call_of(e, function, 0, "applied");
    SAY(e, " return given;\n}\n");
}

static void emit_declaration(emitter *e, const sl_function *function) {
    emit_head(e, function);
    SAY(e, ";\n");
}

static void emit_row(emitter *e, const sl_function *function) {
    SAY(e, "{%u, e%u}, ", function->first, function->first);
}

static void for_each_chosen(emitter *e, void (*emit)(emitter *e, const sl_function *function)) {
    for (uint32_t i = 0; i < e->code->function_count; i++)
        if (e->choice.is_chosen[i])
            emit(e, &e->code->functions[i]);
}

#define NAME(name) #name,
static const char *const imports[] = {SL_COMPILED_IMPORTS(NAME)};
#undef NAME

void sl_emit_c(const sl_code *code, sl_emission *out) {
    emitter state = {code, .out = &out->text}, *e = &state;
    e->is_counted = SL_NEW_ARRAY(&e->arena, bool, code->register_count + 1);
    if (e->is_counted && sl_choose_compiled(&e->arena, code, &e->choice)) {
        for_each_chosen(e, emit_declaration);
        for_each_chosen(e, emit_body);
        for_each_chosen(e, emit_entry);
        SAY(e, "static const sl_compiled_entry entries[] = {");
        for_each_chosen(e, emit_row);
        SAY(e, "{0}};\n__attribute__((visibility(\"default\"))) const sl_compiled_entry "
               "*" SL_COMPILED_SYMBOL
               "(void *const *imports) {\n#define BIND(name) import_##name = *imports++;\n"
               "SL_COMPILED_IMPORTS(BIND)\nreturn entries;\n}\n");
        out->function_count = e->choice.count;
        for (uint32_t i = 0; i < code->function_count; i++)
            if (e->choice.is_chosen[i] && code->functions[i].reach > out->largest_frame)
                out->largest_frame = code->functions[i].reach;
    }
    out->text.failed |= e->arena.failed;
    sl_arena_free(&e->arena);
}

/* Each macro turns the header's prototype into the definition of a pointer. */
void sl_emit_prelude(sl_buf *out) {
    static const char headers[] = {
#include "prelude.inc"
    };
    for (size_t i = 0; i < SL_COUNT(imports); i++)
        sl_buf_printf(out, "#define %s (*import_%s)\n", imports[i], imports[i]);
    sl_buf_add(out, (sl_str){headers, sizeof headers});
}

const char sl_prelude_sha256[] = SLUICE_PRELUDE_SHA256;
