/* Checks that the paths of `@blind(..)` lead somewhere in the parameter's type. */
#include "staal/types/checker.h"

/* Several variants may have a field of one name, so a path may lead to several types. */
typedef struct type_set {
    SL_VEC(const st_type *) list;
    sl_table members;
} type_set;

static void add(st_checker *checker, type_set *set, const st_type *type) {
    if (!type)
        return;
    while (type->kind == ST_TYPE_OPTIONAL)
        type = type->item;
    uintptr_t address = (uintptr_t)type;
    void **slot = st_key_slot(checker, &set->members, (sl_str){(char *)&address, sizeof address});
    if (slot && !*slot && SL_PUSH(checker->arena, &set->list, type))
        *slot = set;
}

static void follow(st_checker *checker, const st_type *type, sl_str step, type_set *next) {
    uint32_t index;
    add(checker, next, st_is_error(type) ? type : st_peek_field(checker, type, step, &index));
    for (uint32_t i = 0; i < type->variants.count; i++) {
        const st_field *field = sl_table_get(&type->symbol->variant_members[i], step);
        add(checker, next, field ? field->type : NULL);
    }
}

static void report_step(st_checker *checker, const st_type *type, st_name step) {
    bool is_collection =
        type->kind == ST_TYPE_LIST || type->kind == ST_TYPE_MAP || type->kind == ST_TYPE_SET;
    if (type->kind == ST_TYPE_RECORD)
        st_find_field(checker, type, NULL, step);
    else
        st_report(checker, &E104, step.span, "%s has no `%.*s` to blind%s", st_spell(checker, type),
                  SL_STR_ARG(step.text),
                  is_collection ? "; a path cannot go into a list, map or set, so blind all of it"
                                : "");
}

static bool read_path(st_checker *checker, const st_type *type, const st_names *steps,
                      st_path *path) {
    type_set reached = {0};
    add(checker, &reached, type);
    for (uint32_t i = 0; i < steps->count && !checker->arena->failed; i++) {
        type_set next = {0};
        for (uint32_t from = 0; from < reached.list.count; from++)
            follow(checker, reached.list.items[from], steps->items[i].text, &next);
        if (next.list.count == 0) {
            report_step(checker, reached.list.items[0], steps->items[i]);
            return false;
        }
        reached = next;
        (void)SL_PUSH(checker->arena, path, st_step_name(steps->items[i].text));
    }
    return true;
}

void st_read_blind_paths(st_checker *checker, const st_syn_parameter *written,
                         st_variable *parameter) {
    if (written->blind_paths.count == 0)
        (void)SL_PUSH(checker->arena, &parameter->blind_paths, (st_path){0});
    for (uint32_t i = 0; i < written->blind_paths.count; i++) {
        st_path path = {0};
        if (read_path(checker, parameter->type, &written->blind_paths.items[i].steps, &path))
            (void)SL_PUSH(checker->arena, &parameter->blind_paths, path);
    }
}
