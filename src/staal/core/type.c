#include "staal/core/type.h"

#include <inttypes.h>

#include "value/money.h"

/* A type may share its parts, so that its full spelling is exponential. This also bounds the
 * recursion, since each level writes something before it descends. */
enum {
    SPELLING_BYTES = 200
};

static const char *const kind_names[] = {
    [ST_TYPE_ERROR] = "?",
    [ST_TYPE_UNIT] = "Unit",
    [ST_TYPE_BOOL] = "Bool",
    [ST_TYPE_INT] = "Int",
    [ST_TYPE_TEXT] = "Text",
    [ST_TYPE_MONEY] = "Money",
    [ST_TYPE_LIST] = "List",
    [ST_TYPE_OPTIONAL] = "Optional",
    [ST_TYPE_MAP] = "Map",
    [ST_TYPE_SET] = "Set",
    [ST_TYPE_PROPOSED] = "Proposed",
    [ST_TYPE_RECEIPT] = "Receipt",
    [ST_TYPE_OUTCOME] = "Outcome",
    [ST_TYPE_DONE] = "Done",
    [ST_TYPE_SECRET] = "Secret",
    [ST_TYPE_HEADER] = "Header",
    [ST_TYPE_HOLE] = "?",
};

static void write_type(sl_buf *out, const st_type *type, size_t stop);

static bool is_full(const sl_buf *out, size_t stop) {
    return out->length >= stop || out->failed;
}

static void write_fields(sl_buf *out, const st_fields *fields, size_t stop) {
    sl_buf_add_char(out, '(');
    for (uint32_t i = 0; i < fields->count; i++) {
        sl_buf_add_cstr(out, i > 0 ? ", " : "");
        bool is_last = is_full(out, stop);
        write_type(out, fields->items[i].type, stop);
        if (is_last)
            break;
    }
    sl_buf_add_char(out, ')');
}

static void start_limit(sl_buf *out, bool *has_any, const char *name) {
    sl_buf_printf(out, "%s%s: ", *has_any ? ", " : "(", name);
    *has_any = true;
}

static void write_amount(sl_buf *out, bool *has_any, const char *name, sl_amount amount) {
    if (!amount.is_set)
        return;
    start_limit(out, has_any, name);
    for (int i = 0; amount.currency && i < amount.currency->decimals; i++)
        amount.units /= 10;
    sl_buf_printf(out, "%" PRId64, amount.units);
    if (amount.currency)
        sl_buf_printf(out, " %s", amount.currency->code);
}

static void write_capability(sl_buf *out, const st_type *type, size_t stop) {
    const sl_grant *limits = &type->limits;
    bool has_any = false;
    sl_buf_printf(out, "cap %.*s", SL_STR_ARG(type->name));
    write_amount(out, &has_any, "max", limits->max);
    write_amount(out, &has_any, "each", limits->each);
    if (limits->has_uses) {
        start_limit(out, &has_any, "uses");
        sl_buf_printf(out, "%" PRIu64, limits->uses);
    }
    if (limits->has_only) {
        start_limit(out, &has_any, "only");
        sl_buf_add_char(out, '[');
        size_t i = 0;
        for (; i < limits->only_count && !is_full(out, stop); i++)
            sl_buf_printf(out, "%s\"%.*s\"", i > 0 ? ", " : "", SL_STR_ARG(limits->only[i]));
        sl_buf_add_cstr(out, i < limits->only_count ? ", ...]" : "]");
    }
    sl_buf_add_cstr(out, has_any ? ")" : "");
}

static void write_container(sl_buf *out, const st_type *type, size_t stop) {
    sl_buf_printf(out, "%s<", kind_names[type->kind]);
    if (type->key) {
        write_type(out, type->key, stop);
        sl_buf_add_cstr(out, ", ");
    }
    write_type(out, type->item, stop);
    if (type->kind != ST_TYPE_OPTIONAL && type->kind != ST_TYPE_PROPOSED)
        sl_buf_printf(out, ", %" PRIu64, type->bound);
    sl_buf_add_char(out, '>');
}

static void write_type(sl_buf *out, const st_type *type, size_t stop) {
    if (is_full(out, stop)) {
        sl_buf_add_cstr(out, "...");
        return;
    }
    switch (type->kind) {
    case ST_TYPE_RECORD:
    case ST_TYPE_ENUM:
    case ST_TYPE_PARAMETER:
        sl_buf_add(out, type->module_path);
        sl_buf_add_cstr(out, type->module_path.length > 0 ? "." : "");
        sl_buf_add(out, type->name);
        break;
    case ST_TYPE_TUPLE:
        write_fields(out, &type->fields, stop);
        break;
    case ST_TYPE_FUNCTION:
        sl_buf_add_cstr(out, "fn");
        write_fields(out, &type->fields, stop);
        if (type->item->kind != ST_TYPE_UNIT) {
            sl_buf_add_cstr(out, " -> ");
            write_type(out, type->item, stop);
        }
        break;
    case ST_TYPE_CAPABILITY:
        write_capability(out, type, stop);
        break;
    case ST_TYPE_OPTIONAL:
    case ST_TYPE_LIST:
    case ST_TYPE_MAP:
    case ST_TYPE_SET:
    case ST_TYPE_PROPOSED:
        write_container(out, type, stop);
        break;
    default:
        sl_buf_add_cstr(out, kind_names[type->kind]);
    }
}

void st_type_write(sl_buf *out, const st_type *type) {
    write_type(out, type, out->length + SPELLING_BYTES);
}
