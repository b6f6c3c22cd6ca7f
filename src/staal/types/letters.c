/* A letter stands for what a parameter takes, or for what a call gives, in the tables of operators,
 * built-ins and actions. "The collection" below is the first argument. */
#include "staal/types/checker.h"

#define KIND(name) (1U << ST_TYPE_##name)

/* A parameter that takes any of these kinds; of a list, with items of any of those. */
static const struct {
    uint32_t kinds, item_kinds;
    const char *wants;
} parameters[128] = {
    ['b'] = {KIND(BOOL), 0, "Bool"},
    ['i'] = {KIND(INT), 0, "Int"},
    ['m'] = {KIND(MONEY), 0, "Money"},
    ['t'] = {KIND(TEXT), 0, "Text"},
    ['s'] = {KIND(SECRET), 0, "a Secret"},
    ['w'] = {KIND(TEXT) | KIND(INT) | KIND(BOOL) | KIND(MONEY), 0, "Text, Int, Bool or Money"},
    ['B'] = {KIND(TEXT) | KIND(SECRET), 0, "Text or a Secret"},
    ['L'] = {KIND(LIST), 0, "a list"},
    ['M'] = {KIND(MAP), 0, "a map"},
    ['S'] = {KIND(SET), 0, "a set"},
    ['T'] = {KIND(LIST), KIND(TEXT), "a list of Text"},
    ['I'] = {KIND(LIST), KIND(INT), "a list of Int"},
    ['H'] = {KIND(LIST), KIND(HEADER), "a list of Header"},
    ['K'] = {KIND(LIST), KIND(TEXT) | KIND(INT), "a list of Text or Int"},
    ['O'] = {KIND(LIST), KIND(TEXT) | KIND(INT) | KIND(MONEY), "a list of Int, Text or Money"},
    ['*'] = {UINT32_MAX, 0, "a value"},
    ['n'] = {KIND(INT), 0, "a literal Int of at least 1, which is the bound of the result"},
    ['r'] = {KIND(RECORD), 0, "a declared record of Text, Int and Bool fields"},
    /* These depend on the collection. */
    ['e'] = {UINT32_MAX},     /* an item of it */
    ['k'] = {UINT32_MAX},     /* a key of it */
    ['c'] = {KIND(LIST)},     /* a list of the same items */
    ['f'] = {KIND(FUNCTION)}, /* fn(item) -> anything */
    ['p'] = {KIND(FUNCTION)}, /* fn(item) -> Bool */
    ['g'] = {KIND(FUNCTION)}, /* fn(A, item) -> A, where the second argument fits A */
};

/* The results that have no parts. */
static const st_type_kind plain_results[128] = {
    ['b'] = ST_TYPE_BOOL,   ['i'] = ST_TYPE_INT,    ['m'] = ST_TYPE_MONEY,   ['t'] = ST_TYPE_TEXT,
    ['s'] = ST_TYPE_SECRET, ['h'] = ST_TYPE_HEADER, ['R'] = ST_TYPE_RECEIPT, ['u'] = ST_TYPE_UNIT};

static bool is_form(const st_type *record) {
    for (uint32_t i = 0; i < record->fields.count; i++)
        if (!(1U << record->fields.items[i].type->kind &
              (KIND(TEXT) | KIND(INT) | KIND(BOOL) | KIND(ERROR))))
            return false;
    return !record->is_built_in;
}

/* Whether the function takes `count` parameters, of which the last takes the item. */
static bool takes_item(st_checker *checker, const st_type *function, uint32_t count,
                       const st_type *item) {
    return function->fields.count == count &&
           st_fits(checker, item, function->fields.items[count - 1].type);
}

bool st_letter_accepts(st_checker *checker, char letter, st_expr *const *arguments,
                       uint32_t index) {
    const st_expr *argument = arguments[index];
    const st_type *type = argument->type, *collection = arguments[0]->type;
    uint32_t item_kinds = parameters[(int)letter].item_kinds;
    if (!(parameters[(int)letter].kinds & 1U << type->kind))
        return false;
    switch (letter) {
    case 'n':
        return argument->kind == ST_EXPR_VALUE && argument->as.value.as.integer >= 1;
    case 'r':
        return is_form(type);
    case 'e':
        return st_fits(checker, type, collection->item);
    case 'k':
        return type == collection->key;
    case 'c':
        return st_unify(checker, type->item, collection->item) != NULL;
    case 'f':
        return takes_item(checker, type, 1, collection->item);
    case 'p':
        return takes_item(checker, type, 1, collection->item) && type->item->kind == ST_TYPE_BOOL;
    case 'g':
        return takes_item(checker, type, 2, collection->item) &&
               type->fields.items[0].type == type->item &&
               st_fits(checker, arguments[1]->type, type->item);
    default:
        return !item_kinds || (item_kinds & 1U << type->item->kind);
    }
}

const char *st_letter_wants(st_checker *checker, char letter, st_expr *const *arguments) {
    if (parameters[(int)letter].wants)
        return parameters[(int)letter].wants;
    const st_type *collection = arguments[0]->type;
    const char *item = st_spell(checker, letter == 'k' ? collection->key : collection->item);
    sl_buf text = {0};
    if (letter == 'g') {
        const char *start = st_spell(checker, arguments[1]->type);
        sl_buf_printf(&text, "fn(%s, %s) -> %s, to match the start", start, item, start);
    } else if (letter == 'f' || letter == 'p') {
        sl_buf_printf(&text, "fn(%s) -> %s", item, letter == 'p' ? "Bool" : "...");
    } else {
        sl_buf_printf(&text, "%s%s", letter == 'c' ? "a list of " : "", item);
    }
    return st_keep(checker, &text);
}

bool st_report_argument(st_checker *checker, sl_str callee, st_expr *const *arguments,
                        uint32_t index, const char *wanted) {
    return st_report(checker, &E101, arguments[index]->span,
                     "argument %u of `%.*s` must be %s, but this is %s", index + 1,
                     SL_STR_ARG(callee), wanted, st_spell(checker, arguments[index]->type));
}

bool st_match_letters(st_checker *checker, sl_str callee, const char *letters,
                      st_expr *const *arguments, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!st_letter_accepts(checker, letters[i], arguments, i))
            return st_report_argument(checker, callee, arguments, i,
                                      st_letter_wants(checker, letters[i], arguments));
    return true;
}

/* The first part is `first`, and each other is `rest`. */
static const st_type *tuple_of(st_checker *checker, sl_span span, uint32_t count,
                               const st_type *first, const st_type *rest) {
    st_type parts = {.kind = ST_TYPE_TUPLE};
    for (uint32_t i = 0; i < count; i++)
        (void)SL_PUSH(checker->arena, &parts.fields, (st_field){.type = i == 0 ? first : rest});
    return st_intern(checker, span, parts);
}

static const st_type *concatenation(st_checker *checker, sl_span span, const st_type *a,
                                    const st_type *b) {
    uint64_t bound;
    if (!__builtin_add_overflow(a->bound, b->bound, &bound))
        return st_container(checker, span, ST_TYPE_LIST, st_unify(checker, a->item, b->item),
                            bound);
    st_report(checker, &E101, span, "the bounds of %s and %s add up to more than a bound can be",
              st_spell(checker, a), st_spell(checker, b));
    return st_error_type(checker);
}

/* The results that depend on the arguments. */
static const st_type *derived_result(st_checker *checker, char letter, sl_span span,
                                     st_expr *const *arguments) {
    const st_type *collection = arguments[0]->type;
    uint64_t bound = collection->bound;
    switch (letter) {
    case 'e': /* an item, perhaps */
        return st_container(checker, span, ST_TYPE_OPTIONAL, collection->item, 0);
    case 'k': /* a list of the keys */
        return st_container(checker, span, ST_TYPE_LIST, collection->key, bound);
    case 'L': /* a list of the items */
        return st_container(checker, span, ST_TYPE_LIST, collection->item, bound);
    case 'S':
        return st_container(checker, span, ST_TYPE_SET, collection->item, bound);
    case 'M': /* a list of the entries */
        return st_container(checker, span, ST_TYPE_LIST,
                            tuple_of(checker, span, 2, collection->key, collection->item), bound);
    case 'n': /* a list of Text, bounded by the third argument */
        return st_container(checker, span, ST_TYPE_LIST, collection,
                            arguments[2]->as.value.as.bits);
    case 'c':
        return concatenation(checker, span, collection, arguments[1]->type);
    case 'f': /* a list of what the function gives */
        return st_compose(
            checker, span,
            (st_type){.kind = ST_TYPE_LIST, .item = arguments[1]->type->item, .bound = bound});
    case 'g':
        return arguments[2]->type->item;
    default: /* `=`: the type of the first argument */
        return collection;
    }
}

const st_type *st_letter_result(st_checker *checker, char letter, sl_span span,
                                st_expr *const *arguments) {
    const st_type *integer = checker->plain[ST_TYPE_INT];
    if (plain_results[(int)letter] != ST_TYPE_ERROR)
        return checker->plain[plain_results[(int)letter]];
    switch (letter) {
    case 'I': /* an Int, perhaps */
        return st_container(checker, span, ST_TYPE_OPTIONAL, integer, 0);
    case 'T': /* a Text, perhaps */
        return st_container(checker, span, ST_TYPE_OPTIONAL, checker->plain[ST_TYPE_TEXT], 0);
    case '3': /* a tuple of so many Ints */
    case '4':
        return tuple_of(checker, span, (uint32_t)(letter - '0'), integer, integer);
    case 'P':
        return checker->response;
    case 'C':
        return checker->incoming;
    default:
        return derived_result(checker, letter, span, arguments);
    }
}
