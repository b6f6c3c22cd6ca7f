/* schema_convert.c: holding a value against a schema.
 * `accepts` decides and builds nothing, so a value that fits is never copied. Only after it has
 * spoken does `rebuild` make the converted value, or `explain` find the part to blame. */
#include "base/table.h"
#include "value/dict.h"
#include "value/json.h"
#include "value/schema.h"

enum {
    MAX_DEPTH = SL_JSON_WRITE_DEPTH,
    WORTH_REMEMBERING_STEPS = 64 * SL_STEPS_PER_VISIT,
    SHOWN_VALUE_BYTES = 120,
    SHOWN_SCHEMA_BYTES = 400,
    SHOWN_PATH_BYTES = 200
};

typedef enum mode {
    AS_IT_IS,
    CONVERTING
} mode;

typedef struct walk {
    sl_ctx *cx;
    unsigned depth;
    unsigned open_choices; /* the unions above that may come down here again by another variant */
    bool has_failed;       /* cx->error is set, and no verdict means anything */
    sl_arena arena;
    sl_table verdicts;
} walk;

static bool judge(walk *w, const sl_schema *schema, sl_value value, mode how);

static inline bool accepts(walk *w, const sl_schema *schema, sl_value value, mode how) {
    return sl_schema_plainly_fits(schema, value) || judge(w, schema, value, how);
}

/* Passes on the outcome of something that records its own error. */
static bool survived(walk *w, bool succeeded) {
    w->has_failed |= !succeeded;
    return succeeded;
}

/* ---- Scalars. ---- */

static bool is_within(const sl_constraints *bounds, sl_value number) {
    return (!bounds->minimum.head || sl_numeric_compare(number, bounds->minimum) >= 0) &&
           (!bounds->maximum.head || sl_numeric_compare(number, bounds->maximum) <= 0);
}

static bool is_among(walk *w, const sl_constraints *constraints, sl_value value) {
    bool is_equal = false;
    for (size_t i = 0; i < constraints->choice_count && !is_equal; i++)
        if (!survived(w, sl_spend(w->cx, 1) &&
                             sl_equal(w->cx, value, constraints->choices[i], &is_equal)))
            return false;
    return is_equal;
}

/* `value` is of the schema's kind. */
static bool meets_constraints(walk *w, const sl_schema *schema, sl_value value) {
    const sl_constraints *constraints = schema->constraints;
    if (!constraints)
        return true;
    if (constraints->choice_count > 0 && !is_among(w, constraints, value))
        return false;
    if (!constraints->minimum.head && !constraints->maximum.head)
        return true;
    if (sl_is_numeric(value))
        return is_within(constraints, value);
    size_t length = sl_is_string(value) ? sl_string_count(w->cx, value) : sl_length(value);
    return is_within(constraints, sl_integer((int64_t)length));
}

static bool accepts_as_text(walk *w, const sl_schema *schema, sl_value value) {
    if (sl_is_null(value) || sl_kind_of(value) == SL_BYTES)
        return false;
    if (!schema->constraints)
        return true;
    sl_value text;
    if (!survived(w, sl_json_encode(w->cx, value, &text)))
        return false;
    bool is_met = meets_constraints(w, schema, text);
    sl_release(w->cx, text);
    return is_met;
}

static bool widens_exactly(sl_value value) {
    return sl_is_integer(value) && sl_numeric_compare(value, sl_number(sl_to_double(value))) == 0;
}

/* ---- Containers. ---- */

/* What an Object or Map makes of one entry. */
typedef struct member {
    const sl_schema *schema; /* NULL if the key is not allowed */
    bool is_required, is_dropped;
} member;

/* A record with all the properties has them in the same order, so `position` spares a search. */
static member member_of(const sl_schema *schema, const sl_value *key, size_t position,
                        sl_value value, mode how) {
    if (schema->kind == SL_SCHEMA_MAP)
        return (member){schema->item};
    sl_str name = sl_string_of(key);
    const sl_property *property =
        position < schema->count && sl_str_equal(schema->properties[position].name, name)
            ? &schema->properties[position]
            : sl_schema_property(schema, name);
    if (!property)
        return (member){schema->openness == SL_CLOSED ? NULL : &sl_schema_any};
    bool is_dropped = how == CONVERTING && sl_is_null(value) && !property->is_required &&
                      !sl_schema_plainly_fits(property->schema, value);
    return (member){property->schema, property->is_required, is_dropped};
}

static bool accepts_member(walk *w, member entry, sl_value value, mode how) {
    return entry.is_dropped || (entry.schema && accepts(w, entry.schema, value, how));
}

static bool accepts_entries(walk *w, const sl_schema *schema, sl_value object, mode how) {
    uint32_t required_count = 0;
    const sl_value *key, *value;
    for (size_t cursor = 0; (value = sl_object_next(object, &cursor, &key));) {
        member entry = member_of(schema, key, cursor - 1, *value, how);
        if (!accepts_member(w, entry, *value, how))
            return false;
        required_count += entry.is_required;
    }
    return required_count == schema->required_count;
}

/* The index of the first item that is refused, or the length. */
static size_t first_refused(walk *w, const sl_schema *item, sl_value list, mode how) {
    size_t at = 0;
    while (at < sl_length(list) && accepts(w, item, sl_list_items(list)[at], how))
        at++;
    return at;
}

static bool accepts_contents(walk *w, const sl_schema *schema, sl_value value, mode how) {
    if (w->depth == MAX_DEPTH)
        return survived(w, sl_fail(w->cx, SL_FAULT_NO_TEXT,
                                   "the value is nested more than %d levels deep", MAX_DEPTH));
    size_t steps_each = sl_is_list(value) ? 1 : SL_STEPS_PER_VISIT;
    if (w->has_failed ||
        !survived(w, sl_spend(w->cx, SL_STEPS_PER_VISIT + steps_each * sl_length(value))))
        return false;
    w->depth++;
    bool is_accepted = sl_is_list(value)
                           ? first_refused(w, schema->item, value, how) == sl_length(value)
                           : accepts_entries(w, schema, value, how);
    w->depth--;
    return is_accepted;
}

/* ---- Unions. ---- */

/* How many variants accept the value, counting no further than `enough`. *last is one of them. */
static unsigned count_takers(walk *w, const sl_schema *schema, sl_value value, mode how,
                             unsigned enough, const sl_schema **last) {
    unsigned count = 0;
    w->open_choices++;
    for (uint32_t i = 0; i < schema->count && count < enough; i++) {
        if (accepts(w, schema->variants[i], value, how)) {
            *last = schema->variants[i];
            count++;
        }
    }
    w->open_choices--;
    return count;
}

/* A variant that the value fits, or else the only one that it converts to; NULL if neither. */
static const sl_schema *choose(walk *w, const sl_schema *schema, sl_value value, mode how) {
    const sl_schema *variant = NULL;
    if (count_takers(w, schema, value, AS_IT_IS, 1, &variant) == 1)
        return variant;
    return how == CONVERTING && count_takers(w, schema, value, how, 2, &variant) == 1 ? variant
                                                                                      : NULL;
}

/* Each variant of a union may descend to the same inner union, which would double the work at every
 * level. So the verdicts of inner unions that took some effort are remembered. */
static bool accepts_union(walk *w, const sl_schema *schema, sl_value value, mode how) {
    if (w->open_choices == 0 || sl_height(value) < 2)
        return choose(w, schema, value, how);
    const uint64_t question[] = {(uintptr_t)schema, value.head, value.as.bits, how};
    sl_str key = {(const char *)question, sizeof question};
    const sl_schema *known = sl_table_get(&w->verdicts, key);
    if (known)
        return known != &sl_schema_never;

    int64_t steps_before = w->cx->steps_left;
    const sl_schema *variant = choose(w, schema, value, how);
    if (!w->has_failed && steps_before - w->cx->steps_left > WORTH_REMEMBERING_STEPS) {
        key.bytes = sl_arena_copy(&w->arena, key);
        void **slot = key.bytes ? sl_table_slot(&w->arena, &w->verdicts, key) : NULL;
        if (slot)
            *slot = (void *)(variant ? variant : &sl_schema_never);
        survived(w, slot ? sl_can_hold(w->cx, w->arena.reserved_bytes)
                         : sl_error_no_memory(&w->cx->error));
    }
    return variant;
}

static bool judge(walk *w, const sl_schema *schema, sl_value value, mode how) {
    sl_kind kind = sl_kind_of(value);
    switch (schema->kind) {
    case SL_SCHEMA_BOOLEAN:
        return kind == SL_BOOLEAN && meets_constraints(w, schema, value);
    case SL_SCHEMA_INTEGER:
        return (kind == SL_INTEGER || (sl_tag_of(value) == SL_TAG_WIDE && schema->is_declared)) &&
               meets_constraints(w, schema, value);
    case SL_SCHEMA_NUMBER:
        return (kind == SL_NUMBER || (how == CONVERTING && widens_exactly(value))) &&
               meets_constraints(w, schema, value);
    case SL_SCHEMA_STRING:
        if (kind == SL_STRING)
            return meets_constraints(w, schema, value);
        return how == CONVERTING && accepts_as_text(w, schema, value);
    case SL_SCHEMA_LIST:
        return kind == SL_LIST && meets_constraints(w, schema, value) &&
               (schema->item->kind == SL_SCHEMA_ANY || accepts_contents(w, schema, value, how));
    case SL_SCHEMA_OBJECT:
    case SL_SCHEMA_MAP:
        return kind == SL_OBJECT && accepts_contents(w, schema, value, how);
    case SL_SCHEMA_UNION:
        return accepts_union(w, schema, value, how);
    default: /* all that the others accept fits plainly */
        return false;
    }
}

/* ---- Converting a value that was accepted. ---- */

static bool rebuild(walk *w, const sl_schema *schema, sl_value value, sl_value *out);

static bool convert_part(walk *w, const sl_schema *schema, sl_value value, sl_value *out) {
    if (!accepts(w, schema, value, AS_IT_IS))
        return !w->has_failed && rebuild(w, schema, value, out);
    *out = sl_retain(value);
    return true;
}

/* These fill *out as they go. */
static bool convert_items(walk *w, const sl_schema *schema, sl_value list, sl_value *out) {
    if (!sl_list_new(w->cx, sl_length(list), out))
        return false;
    for (size_t i = 0; i < sl_length(list); i++) {
        sl_value item;
        if (!convert_part(w, schema->item, sl_list_items(list)[i], &item) ||
            !sl_list_push(w->cx, out, item))
            return false;
    }
    return true;
}

static bool convert_entries(walk *w, const sl_schema *schema, sl_value object, sl_value *out) {
    *out = sl_empty_object();
    const sl_value *key, *value;
    for (size_t cursor = 0; (value = sl_object_next(object, &cursor, &key));) {
        member entry = member_of(schema, key, cursor - 1, *value, CONVERTING);
        sl_value converted;
        if (!entry.is_dropped && (!convert_part(w, entry.schema, *value, &converted) ||
                                  !sl_object_put(w->cx, out, *key, converted)))
            return false;
    }
    return true;
}

/* The value converts, but does not fit as it is. */
static bool rebuild(walk *w, const sl_schema *schema, sl_value value, sl_value *out) {
    if (schema->kind == SL_SCHEMA_UNION)
        schema = choose(w, schema, value, CONVERTING);
    if (w->has_failed || !sl_spend(w->cx, SL_STEPS_PER_VISIT))
        return false;
    if (schema->kind == SL_SCHEMA_STRING)
        return sl_json_encode(w->cx, value, out);
    if (schema->kind == SL_SCHEMA_NUMBER) {
        *out = sl_number(sl_to_double(value));
        return true;
    }
    sl_value made = {0};
    bool is_made = sl_is_list(value) ? convert_items(w, schema, value, &made)
                                     : convert_entries(w, schema, value, &made);
    if (is_made)
        *out = made;
    else
        sl_release(w->cx, made);
    return is_made;
}

/* ---- Explaining a value that was refused. ---- */

typedef struct blame {
    const sl_schema *schema;
    sl_value value;
    sl_buf path, remark;
} blame;

static bool is_container_for(const sl_schema *schema, sl_value value) {
    if (schema->kind == SL_SCHEMA_LIST)
        return sl_is_list(value);
    return (schema->kind == SL_SCHEMA_OBJECT || schema->kind == SL_SCHEMA_MAP) &&
           sl_is_object(value);
}

/* Each of these moves the blame one level in, or gives false if it rests where it is. */
static bool blame_variant(walk *w, blame *b, mode how) {
    const sl_schema *meant = NULL;
    if (count_takers(w, b->schema, b->value, how, 2, &meant) > 1) {
        sl_buf_add_cstr(&b->remark, "it converts to more than one variant; ");
        return false;
    }
    unsigned count = 0;
    for (uint32_t i = 0; i < b->schema->count; i++) {
        if (is_container_for(b->schema->variants[i], b->value)) {
            meant = b->schema->variants[i];
            count++;
        }
    }
    if (count == 1)
        b->schema = meant;
    return count == 1;
}

static bool blame_item(walk *w, blame *b, mode how) {
    size_t at = first_refused(w, b->schema->item, b->value, how);
    if (at == sl_length(b->value)) {
        sl_buf_printf(&b->remark, "its length is %zu; ", at);
        return false;
    }
    sl_buf_printf(&b->path, "[%zu]", at);
    b->schema = b->schema->item;
    b->value = sl_list_items(b->value)[at];
    return true;
}

static bool blame_entry(walk *w, blame *b, mode how) {
    const sl_value *key, *value;
    for (size_t cursor = 0; (value = sl_object_next(b->value, &cursor, &key));) {
        member entry = member_of(b->schema, key, cursor - 1, *value, how);
        if (accepts_member(w, entry, *value, how))
            continue;
        sl_str name = sl_str_clip(sl_string_of(key), SHOWN_VALUE_BYTES);
        if (!entry.schema) {
            sl_buf_printf(&b->remark, "the key `%.*s` is not allowed; ", SL_STR_ARG(name));
            return false;
        }
        sl_buf_printf(&b->path, "%s%.*s", b->path.length > 0 ? "." : "", SL_STR_ARG(name));
        b->schema = entry.schema;
        b->value = *value;
        return true;
    }
    for (uint32_t i = 0; i < b->schema->count && b->remark.length == 0; i++) {
        const sl_property *property = &b->schema->properties[i];
        sl_str name = sl_str_clip(property->name, SHOWN_VALUE_BYTES);
        if (property->is_required && !sl_object_get(b->value, property->name))
            sl_buf_printf(&b->remark, "the required key `%.*s` is missing; ", SL_STR_ARG(name));
    }
    return false;
}

static bool blame_deeper(walk *w, blame *b, mode how) {
    if (b->schema->kind == SL_SCHEMA_UNION)
        return blame_variant(w, b, how);
    if (b->schema->kind == SL_SCHEMA_NUMBER && sl_is_integer(b->value) && !widens_exactly(b->value))
        sl_buf_add_cstr(&b->remark, "a Number cannot hold it exactly; ");
    if (!is_container_for(b->schema, b->value))
        return false;
    return sl_is_list(b->value) ? blame_item(w, b, how) : blame_entry(w, b, how);
}

static bool explain(walk *w, const sl_schema *schema, sl_value value, mode how, sl_fault fault) {
    blame b = {schema, value};
    while (!w->has_failed && blame_deeper(w, &b, how))
        continue;
    sl_buf text = {0};
    if (b.path.length > 0)
        sl_buf_printf(
            &text, "at `%.*s`: ", SL_STR_ARG(sl_str_clip(sl_buf_str(&b.path), SHOWN_PATH_BYTES)));
    sl_buf_printf(&text, "%sexpected ", sl_buf_cstr(&b.remark));
    sl_schema_write(&text, b.schema, SHOWN_SCHEMA_BYTES, false);
    sl_buf_add_cstr(&text, ", but found ");
    if (!sl_is_null(b.value))
        sl_buf_printf(&text, "the %s ", sl_kind_name(sl_kind_of(b.value)));
    sl_json_preview(&text, b.value, SHOWN_VALUE_BYTES);
    if (!w->has_failed)
        sl_error_set(&w->cx->error, fault, "%s", sl_buf_cstr(&text));
    sl_buf_free(&text);
    sl_buf_free(&b.path);
    sl_buf_free(&b.remark);
    return false;
}

bool sl_schema_convert(sl_ctx *cx, const sl_schema *schema, sl_value value, sl_value *out) {
    walk w = {cx};
    bool is_done = accepts(&w, schema, value, AS_IT_IS) && !w.has_failed;
    if (is_done)
        *out = sl_retain(value);
    else if (accepts(&w, schema, value, CONVERTING))
        is_done = rebuild(&w, schema, value, out);
    else
        explain(&w, schema, value, CONVERTING, SL_FAULT_CONVERSION);
    sl_arena_free(&w.arena);
    return is_done;
}

bool sl_schema_validate(sl_ctx *cx, const sl_schema *schema, sl_value value) {
    walk w = {cx};
    bool fits = (accepts(&w, schema, value, AS_IT_IS) && !w.has_failed) ||
                explain(&w, schema, value, AS_IT_IS, SL_FAULT_BAD_OUTPUT);
    sl_arena_free(&w.arena);
    return fits;
}
