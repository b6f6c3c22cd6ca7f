/* What to write in place of a name that other languages have, or that needs more around it. */
#include "staal/syntax/habit.h"
#include "staal/types/checker.h"

static const st_habit foreign_types[] = {
    {"String string Str str Char char", "; write `Text`"},
    {"Integer Number number Long i32 i64 u32 u64 usize", "; write `Int`"},
    {"Float float Double double Decimal f32 f64",
     "; there is no floating point, so use `Money`, or an `Int` of smaller units"},
    {"Boolean boolean", "; write `Bool`"},
    {"Option Maybe", "; write `Optional<T>`"},
    {"Array Vec list", "; write `List<T, N>`"},
    {"Dict dict HashMap", "; write `Map<K, V, N>`"},
    {"Void void None", "; a function that returns nothing has no `->`"},
    {0},
};

static const st_habit foreign_functions[] = {
    {"Some", "; write `some(..)`"},
    {"range", "; write `repeat N { .. }`, and count in a variable"},
    {"str string String to_string toString format", "; write `to_text(x)`, or \"\\(x)\""},
    {"int parse_int parseInt", "; write `to_int(text)`"},
    {"length size", "; write `len(x)`"},
    {"push", "; write `set xs = append(xs, x)`"},
    {"println printf puts", "; write `print(text)`"},
    {"throw raise panic assert", "; write `fail(text)`"},
    {"unwrap", "; take the value out with `match`"},
    {"reduce", "; write `fold(xs, start, f)`"},
    {0},
};

static const st_habit foreign_values[] = {
    {"null nil None undefined", "; an absent `Optional` is `none`"},
    {"True", "; write `true`"},
    {"False", "; write `false`"},
    {"this", "; a method's receiver is `self`"},
    {0},
};

const char *st_advise_foreign(st_namespace space, sl_str name) {
    static const st_habit *const habits[ST_NAMESPACES] = {[ST_TYPES] = foreign_types,
                                                          [ST_FUNCTIONS] = foreign_functions,
                                                          [ST_CONSTANTS] = foreign_values};
    return st_habit_advice(habits[space], &name, name.length);
}

static const char *advise_variant(st_checker *checker, sl_str name) {
    const st_symbols *symbols = &checker->site.scope->symbols;
    for (uint32_t i = 0; i < symbols->count && st_wants_suggestions(checker); i++) {
        const st_symbol *symbol = symbols->items[i];
        if (symbol->declaration->kind == ST_SYN_ENUM && sl_table_get(&symbol->members, name))
            return st_suggest_in(checker, symbol->name.text, name);
    }
    return NULL;
}

const char *st_advise(st_checker *checker, st_namespace space, sl_str name) {
    const st_symbol *type = space == ST_FUNCTIONS ? st_peek(checker, ST_TYPES, name) : NULL;
    if (type && type->type->kind == ST_TYPE_RECORD)
        return "; that is a record, which is built with its fields in braces";
    const char *variant = advise_variant(checker, name);
    return variant ? variant : st_advise_foreign(space, name);
}
