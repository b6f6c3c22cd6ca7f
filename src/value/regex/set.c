#include "value/regex/set.h"

#include <unicase.h>

enum {
    NAME_SIZE = 64,
    DOTTED_CAPITAL_I = 0x130,
    DOTLESS_I = 0x131
};

/* Letters such as the Kelvin sign and final sigma, which fold to a letter that does not map back.
 */
static const ucs4_t one_way_cases[] = {0x00B5, 0x017F, 0x0345, 0x03C2, 0x03D0, 0x03D1, 0x03D5,
                                       0x03D6, 0x03F0, 0x03F1, 0x03F4, 0x03F5, 0x1C80, 0x1C81,
                                       0x1C82, 0x1C83, 0x1C84, 0x1C85, 0x1C86, 0x1C87, 0x1C88,
                                       0x1E9B, 0x1E9E, 0x1FBE, 0x2126, 0x212A, 0x212B};

static ucs4_t fold(ucs4_t point) {
    return uc_tolower(uc_toupper(point));
}

static void add_case(sl_re_cases *cases, ucs4_t point) {
    if (point != cases->points[0] && cases->count < SL_RE_CASES_MAX)
        cases->points[cases->count++] = point;
}

sl_re_cases sl_re_cases_of(ucs4_t point) {
    sl_re_cases cases = {{point}, 1};
    if (point == DOTTED_CAPITAL_I || point == DOTLESS_I || !uc_is_property_cased(point))
        return cases;
    ucs4_t folded = fold(point);
    add_case(&cases, folded);
    add_case(&cases, uc_toupper(folded));
    add_case(&cases, uc_totitle(folded));
    bool may_have_more = folded >= 0x80 || folded == 'k' || folded == 's';
    for (size_t i = 0; may_have_more && i < SL_COUNT(one_way_cases); i++)
        if (fold(one_way_cases[i]) == folded)
            add_case(&cases, one_way_cases[i]);
    return cases;
}

static bool has_exactly(const sl_re_set *set, ucs4_t point) {
    switch (set->kind) {
    case SL_RE_RANGE:
        return point >= set->as.range.first && point <= set->as.range.last;
    case SL_RE_ASCII_TEST:
        return point < 0x80 && set->as.test(point);
    case SL_RE_TEST:
        return set->as.test(point);
    case SL_RE_CATEGORY:
        return uc_is_general_category_withtable(point, set->as.categories);
    default:
        return uc_is_script(point, set->as.script);
    }
}

bool sl_re_set_has(const sl_re_set *set, const sl_re_cases *cases) {
    bool has = false;
    if (set->kind == SL_RE_UNION) {
        for (const sl_re_set *member = set->as.members; member && !has; member = member->next)
            has = sl_re_set_has(member, cases);
    } else {
        for (size_t i = 0; i < (set->ignores_case ? cases->count : 1) && !has; i++)
            has = has_exactly(set, cases->points[i]);
    }
    return has != set->negated;
}

bool sl_re_is_word(ucs4_t point) {
    if (point < 0x80)
        return point == '_' || uc_is_alnum(point);
    return uc_is_property_alphabetic(point) || uc_is_property_join_control(point) ||
           uc_is_general_category_withtable(point, UC_CATEGORY_MASK_M | UC_CATEGORY_MASK_Nd |
                                                       UC_CATEGORY_MASK_Pc);
}

typedef struct named_test {
    const char *name;
    bool (*test)(ucs4_t);
} named_test;

static bool is_any(ucs4_t point) {
    return point <= SL_RE_LAST_CODE_POINT;
}

static bool is_ascii(ucs4_t point) {
    return point < 0x80;
}

static bool is_assigned(ucs4_t point) {
    return !uc_is_general_category_withtable(point, UC_CATEGORY_MASK_Cn);
}

static bool is_digit(ucs4_t point) {
    return uc_is_general_category_withtable(point, UC_CATEGORY_MASK_Nd);
}

static const named_test posix_classes[] = {
    {"alnum", uc_is_alnum},  {"alpha", uc_is_alpha},  {"ascii", is_ascii},
    {"blank", uc_is_blank},  {"cntrl", uc_is_cntrl},  {"digit", uc_is_digit},
    {"graph", uc_is_graph},  {"lower", uc_is_lower},  {"print", uc_is_print},
    {"punct", uc_is_punct},  {"space", uc_is_space},  {"upper", uc_is_upper},
    {"word", sl_re_is_word}, {"xdigit", uc_is_xdigit}};

/* The properties that libunistring lacks by these names, or gives another meaning. */
static const named_test own_properties[] = {{"any", is_any},
                                            {"ascii", is_ascii},
                                            {"assigned", is_assigned},
                                            {"digit", is_digit},
                                            {"space", uc_is_property_white_space}};

static bool use_test(sl_re_set *set, sl_re_set_kind kind, bool (*test)(ucs4_t)) {
    set->kind = kind;
    set->as.test = test;
    return test;
}

static bool use_named_test(sl_re_set *set, sl_re_set_kind kind, const named_test *tests,
                           size_t count, sl_str name) {
    for (size_t i = 0; i < count; i++)
        if (sl_str_equal(name, sl_str_of(tests[i].name)))
            return use_test(set, kind, tests[i].test);
    return false;
}

bool sl_re_set_of_letter(sl_re_set *set, ucs4_t letter) {
    if (letter == 'd')
        return use_test(set, SL_RE_TEST, is_digit);
    if (letter == 's')
        return use_test(set, SL_RE_TEST, uc_is_property_white_space);
    return letter == 'w' && use_test(set, SL_RE_TEST, sl_re_is_word);
}

bool sl_re_set_of_posix_name(sl_re_set *set, sl_str name) {
    return use_named_test(set, SL_RE_ASCII_TEST, posix_classes, SL_COUNT(posix_classes), name);
}

/* Unicode compares names without case, spaces, `_`, `-` and a leading "is". */
static sl_str loosen(sl_str name, char room[NAME_SIZE]) {
    size_t length = 0;
    for (size_t i = 0; i < name.length && length < NAME_SIZE - 1; i++) {
        char byte = name.bytes[i];
        if (byte != ' ' && byte != '_' && byte != '-')
            room[length++] = byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    }
    room[length] = '\0';
    size_t skipped = length > 3 && room[0] == 'i' && room[1] == 's' ? 2 : 0;
    return (sl_str){room + skipped, length - skipped};
}

static bool use_category(sl_re_set *set, sl_str name) {
    set->kind = SL_RE_CATEGORY;
    set->as.categories = uc_general_category_byname(name.bytes).bitmask;
    return set->as.categories != 0;
}

static bool use_script(sl_re_set *set, sl_str name) {
    const uc_script_t *scripts;
    size_t count;
    uc_all_scripts(&scripts, &count);
    for (size_t i = 0; i < count; i++) {
        char room[NAME_SIZE];
        if (sl_str_equal(name, loosen(sl_str_of(scripts[i].name), room))) {
            set->kind = SL_RE_SCRIPT;
            set->as.script = &scripts[i];
            return true;
        }
    }
    return false;
}

bool sl_re_set_of_property(sl_re_set *set, sl_str name) {
    if (memchr(name.bytes, '\0', name.length))
        return false;
    char key_room[NAME_SIZE], value_room[NAME_SIZE];
    size_t split = 0;
    while (split < name.length && name.bytes[split] != '=' && name.bytes[split] != ':')
        split++;
    bool unequal = split > 0 && split < name.length && name.bytes[split - 1] == '!';
    sl_str key = loosen((sl_str){name.bytes, split - unequal}, key_room);
    if (split == name.length)
        return use_named_test(set, SL_RE_TEST, own_properties, SL_COUNT(own_properties), key) ||
               use_category(set, key) || use_script(set, key) ||
               use_test(set, SL_RE_TEST, uc_property_byname(key.bytes).test_fn);

    sl_str value = loosen((sl_str){name.bytes + split + 1, name.length - split - 1}, value_room);
    set->negated ^= unequal;
    if (sl_str_equal(key, SL_STR("gc")) || sl_str_equal(key, SL_STR("generalcategory")))
        return use_category(set, value);
    return (sl_str_equal(key, SL_STR("sc")) || sl_str_equal(key, SL_STR("script"))) &&
           use_script(set, value);
}
