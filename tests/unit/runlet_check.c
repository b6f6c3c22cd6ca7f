/* The checker's messages and fixes, what it leaves in the tree, and its bounds. Which programs it
 * refuses is tested by the conformance cases. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "runlet/check/check.h"
#include "runlet/syntax/parse.h"
#include "schema_support.h"

#define USER                                                                                       \
    "{'type':'object','required':['id'],'properties':{'id':{'type':'integer'},"                    \
    "'name':{'type':'string'},'content-type':{'type':'string'},"                                   \
    "'tags':{'type':'array','items':{'type':'string'}}}}"

typedef struct checked {
    sl_diags diags;
    rl_tree *tree;
} checked;

static void add_tool(world *w, sl_catalog *catalog, const char *name, sl_effect_class effect,
                     const char *result) {
    static const sl_adapter adapter;
    const sl_schema **parameters = SL_NEW(&w->arena, const sl_schema *);
    *parameters = import(w, USER);
    sl_tool *tool = SL_NEW(&w->arena, sl_tool);
    *tool = (sl_tool){sl_str_of(name), .signature = {parameters, 1, 1, false, import(w, result)},
                      .effect = effect, .adapter = &adapter};
    assert_true(sl_catalog_add(&w->cx.error, catalog, tool));
}

static checked check_with(world *w, const char *text, const rl_input *inputs, size_t input_count) {
    sl_absent_server absent[] = {{SL_STR("github")}, {SL_STR("mail"), "it exited with status 3"}};
    sl_catalog catalog = {.absent_servers = {absent, SL_COUNT(absent)}};
    add_tool(w, &catalog, "crm.get_user", SL_EFFECT_PURE, USER);
    add_tool(w, &catalog, "crm.save", SL_EFFECT_UNSAFE, "{}");
    add_tool(w, &catalog, "fs.read", SL_EFFECT_PURE,
             "{'type':'object','properties':{'content':{'type':'string'}}}");
    sl_source source = {"test", sl_str_of(text)};
    checked result = {{&w->arena}};
    result.tree = rl_parse(&source, false, &result.diags);
    if (!result.tree)
        fail_msg("%s in %.200s", result.diags.list.items[0]->message, text);
    rl_environment environment = {&catalog, inputs, input_count, &w->workspace};
    rl_check(result.tree, &source, &environment, &result.diags);
    sl_catalog_free(&catalog);
    return result;
}

static checked check(world *w, const char *text) {
    rl_input inputs[] = {{SL_STR("xs"), &sl_schema_integer_list},
                         {SL_STR("s"), &sl_schema_string},
                         {SL_STR("u"), import(w, USER)},
                         {SL_STR("any"), &sl_schema_any}};
    return check_with(w, text, inputs, SL_COUNT(inputs));
}

static const sl_diag *only_diagnostic(world *w, const char *text, const char *code) {
    sl_diags diags = check(w, text).diags;
    if (diags.list.count != 1)
        fail_msg("%u diagnostics for %s", diags.list.count, text);
    assert_string_equal(diags.list.items[0]->code, code);
    return diags.list.items[0];
}

static void the_first_fix_gives_a_clean_program(void **state) {
    static const char *const cases[][3] = {
        {"RL2101", "total = 1; return totl + total", "total = 1; return total + total"},
        {"RL2101", "return True", "return true"},
        {"RL2101", "return s != None", "return s != null"},
        {"RL2102", "return crm.get_usr(u)", "return crm.get_user(u)"},
        {"RL2102", "return cmr.get_user(u)", "return crm.get_user(u)"},
        {"RL2102", "return get_user(u)", "return crm.get_user(u)"},
        {"RL2102", "return len(xs)", "return list.length(xs)"},
        {"RL2102", "return JSON.parse(s)", "return json.parse(s)"},
        {"RL2102", "return JSON.stringify(u)", "return json.encode(u)"},
        {"RL2102", "return text.lenght(s)", "return text.length(s)"},
        {"RL2102", "return u.name.toUpperCase()", "return text.upper(u.name)"},
        {"RL2102", "return s.split(',')", "return text.split(s, ',')"},
        {"RL2103", "return (u).nmae", "return (u).name"},
        {"RL2103", "return u.content_type", "return u['content-type']"},
        {"RL2103", "return 1 + (xs + xs).length", "return 1 + list.length((xs + xs))"},
        {"RL2103", "return -u.name.length", "return -text.length(u.name)"},
        {"RL2103", "return xs.items[0]", "return xs[0]"},
        {"RL2103", "return xs.last", "return xs[-1]"},
        {"RL2103", "return s.rows", "return json.parse(s).rows"},
        {"RL2103", "return fs.read(u).rows", "return json.parse(fs.read(u).content).rows"},
        {"RL2106", "s = 1\nreturn s", "\nreturn s"},
        {"RL2304", "return not s in xs", "return not (s in xs)"},
        {"RL2304", "return xs + 2 * (1 + 3)", "return xs + [2 * (1 + 3)]"},
        {"RL2305", "return 1 if u.name", "return 1 if u.name != ''"},
        {"RL2305", "return 1 if (1 + 2) * 3", "return 1 if (1 + 2) * 3 != 0"},
        {"RL2305", "assert(xs); return 1", "assert(xs != []); return 1"},
        {"RL2308", "return xs[(1 + 3) / 2]", "return xs[number.floor((1 + 3) / 2)]"},
        {"RL2309", "return for i in 3 { return i }",
         "return for i in list.range(0, 3) { return i }"},
        {"RL2311", "return crm.save({ id: 1, nme: s })", "return crm.save({ id: 1, name: s })"},
        {"RL2311", "tag = xs; return crm.save({ id: 1, tag })",
         "tag = xs; return crm.save({ id: 1, tags: tag })"},
        {"RL2311", "return list.range(0, s)", "return list.range(0, number.parse(s))"},
        {"RL1205", "a = 1\nreturn 2", "\nreturn 2"},
        {"RL1208", "w = crm.save(u); return crm.get_user(u).id",
         "w = crm.save(u); return after w { return crm.get_user(u) }.id"},
        {"RL1211", "return 'nmae' in u", "return 'name' in u"},
        {"RL1212", "return regex.test(s, '\\ba\\\\b\\d\\u0008')",
         "return regex.test(s, '\\\\ba\\\\b\\d\\\\b')"},
        {"RL1212", "p = '\\b' + s; return [regex.test(s, p), regex.split(s, p)]",
         "p = '\\\\b' + s; return [regex.test(s, p), regex.split(s, p)]"},
        {"RL2311", "return text.join(s, xs)", "return text.join(xs, s)"},
        {"RL2311", "return crm.get_user(7)", "return crm.get_user({ id: 7 })"},
    };
    world *w = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        const char *text = requoted(w, cases[i][1]);
        const sl_diag *diag = only_diagnostic(w, text, cases[i][0]);
        if (diag->fixes.count == 0)
            fail_msg("no fix for %s: %s", text, diag->message);
        sl_fix fix = diag->fixes.items[0];
        const char *fixed = sl_arena_printf(&w->arena, "%.*s%s%s", (int)fix.span.start, text,
                                            fix.replacement, text + fix.span.end);
        assert_string_equal(fixed, requoted(w, cases[i][2]));
        assert_int_equal(check(w, fixed).diags.list.count, 0);
    }
}

static void a_hyphen_gives_each_code_but_one_fix(void **state) {
    static const char *const cases[][3] = {
        {"RL2101 RL2101 ", "return any.x-request-id", "return any['x-request-id']"},
        {"RL2103 RL2101 ", "return u.content-type", "return u['content-type']"},
        {"RL2104 RL2102 ", "return crm.get-user(u).id", "return crm.get_user(u).id"},
        {"RL2104 RL2102 ", "return github.list-issues({})", "return github.list_issues({})"},
        {"RL2103 RL2102 ", "crm = u; return crm.get-user(crm)",
         "crm = u; return crm.get_user(crm)"},
    };
    world *w = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        const char *text = cases[i][1], *codes = "", *fixed = NULL;
        sl_diags diags = check(w, text).diags;
        for (uint32_t j = 0; j < diags.list.count; j++) {
            const sl_diag *diag = diags.list.items[j];
            codes = sl_arena_printf(&w->arena, "%s%s ", codes, diag->code);
            if (diag->fixes.count == 0)
                continue;
            assert_null(fixed);
            sl_fix fix = diag->fixes.items[0];
            fixed = sl_arena_printf(&w->arena, "%.*s%s%s", (int)fix.span.start, text,
                                    fix.replacement, text + fix.span.end);
        }
        assert_string_equal(codes, cases[i][0]);
        assert_string_equal(fixed, requoted(w, cases[i][2]));
    }
}

static void messages_give_the_type_or_the_idiom(void **state) {
    static const char *const cases[][3] = {
        {"RL2101", "a = later\nlater = 1\nreturn a", "the `later` of line 2 is visible only after"},
        {"RL1205", "a = []; b = for x in xs { a = a + [x]; return 1 }; return a",
         "does not change the outer `a`"},
        {"RL2101", "return for x in xs { _ = continue; return x }", "`skip if condition`"},
        {"RL2101", "return for x in xs if x > 1 { return x }", "`skip if …` filters"},
        {"RL2103", "return for x in u { return x.id }", "a loop over an Object gives"},
        {"RL2311", "return crm.save({ id: s, name: null, tags: s, z: 1 })",
         "; also, `tags` must be List<String>, but is String; also, it cannot have `z`"},
        {"RL2311", "return crm.save({ tags: s })", "also, it lacks `id`, Integer"},
        {"RL2102", "return list.sum(xs)", "fold total = 0 for x in xs"},
        {"RL2102", "return list.map(xs)", "for x in xs { return"},
        {"RL2102", "return xs.filter(1)", "values have no methods; write a loop"},
        {"RL2102", "return text.contains(s, s)", "use `in`"},
        {"RL2102", "return object.keys(u)", "entry.key"},
        {"RL2102", "return time.now()", "no clock"},
        {"RL2102", "return crm.filter(u)", "the nearest are `crm."},
        {"RL2102", "return mail.send({})", "it exited with status 3"},
        {"RL2102", "return gihtub.list_issues({})", "did you mean `github.list_issues`?"},
        {"RL2103", "return u.email", "id: Integer, name?: String, tags?: List<String> }"},
        {"RL2103", "return u.keys", "entry.key"},
        {"RL2103", "return xs.total", "write a fold"},
        {"RL2103", "return [u].name", "its elements do: `[u][0].name`"},
        {"RL2104", "return text.slice", "`text.slice(s, start, end?)`"},
        {"RL2104", "return crm.users", "`crm` is a namespace"},
        {"RL2104", "return xs[0].toString()", "values have no methods"},
        {"RL2208", "return text.slice(s)", "takes 2 to 3 arguments, but was given 1"},
        {"RL2208", "return crm.save(1, 2)", "id: Integer"},
        {"RL2311", "return crm.save({ name: s })", "lacks the required `id`"},
        {"RL2311", "return crm.save({ id: 1, tags: [null] })",
         "`tags[…]` in the argument of `crm.save` must be String, but is Null"},
        {"RL2313", "return fold a = { n: 0 } for x in xs { return { n: s } }",
         "at `n`, Integer becomes String"},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        assert_mentions(only_diagnostic(*state, cases[i][1], cases[i][0])->message, cases[i][2]);
    const sl_diag *diag = only_diagnostic(*state, "aa = 1; ab = 1; return ac", "RL2101");
    assert_int_equal(diag->candidates.count, 5);
    assert_string_equal(diag->candidates.items[0], "ab");
}

static void an_input_given_twice_is_refused(void **state) {
    rl_input inputs[] = {{SL_STR("a"), &sl_schema_any}, {SL_STR("a"), &sl_schema_any}};
    sl_diags diags = check_with(*state, "return a", inputs, 2).diags;
    assert_int_equal(diags.error_count, 1);
    assert_string_equal(diags.list.items[0]->code, "RL8102");
}

static void the_tree_gets_roots_counts_and_uses(void **state) {
    checked result = check(*state, "a = 1\n"
                                   "b = a + a\n"
                                   "c = for x in xs { d = [x, a]; e = d + [b]; return e }\n"
                                   "f = 1 if true else crm.save({ id: c[0][0] })\n"
                                   "return f");
    assert_int_equal(result.diags.list.count, 0);
    assert_int_equal(result.tree->inputs.count, 4);
    const rl_statement *top = result.tree->body->as.block.statements.items;
    const rl_binding *a = top[0].binding, *b = top[1].binding, *c = top[2].binding;
    const rl_statement *inner = c->value->as.loop.body->as.block.statements.items;
    assert_int_equal(a->reference_count, 3);
    assert_true(!c->is_root && top[3].binding->is_root);
    assert_true(b->uses.count == 1 && b->uses.items[0] == a);
    assert_true(c->uses.count == 2 && c->uses.items[0] == a && c->uses.items[1] == b);
    const rl_bindings *uses = &inner[1].binding->uses;
    assert_true(uses->count == 2 && uses->items[0] == inner[0].binding && uses->items[1] == b);
}

/* In each line, @ is its number and ^ the number before. */
static checked check_repeated(world *w, const char *first, const char *line, int count,
                              const char *last) {
    sl_buf *text = &w->text;
    text->length = 0;
    sl_buf_add_cstr(text, first);
    for (int i = 1; i <= count + 1; i++) {
        for (const char *at = i <= count ? line : last; *at; at++) {
            if (*at == '@' || *at == '^')
                sl_buf_printf(text, "%d", i - (*at == '^'));
            else
                sl_buf_add_char(text, *at);
        }
    }
    return check(w, sl_buf_cstr(text));
}

static void long_and_shared_programs_stay_cheap(void **state) {
    static const struct {
        const char *first, *line, *last;
        uint32_t diagnostics;
    } cases[] = {
        {"a0 = 1\n", "a@ = [a^, a^]\n", "return crm.save({ id: 1, tags: a^ })"},
        {"a0 = 1; b0 = 1.5\n", "a@ = { l: a^, r: a^ }; b@ = { l: b^, r: b^ }\n",
         "return fold acc = a^ for x in xs { return b^ }"},
        {"a0 = {}\n", "a@ = a^ + { k@: 1 }\n", "return a^.k1 + 1"},
        {"return 0", " + @", ""},
        {"a0 = crm.save(u)\n", "a@ = after a^ { return crm.save(u) }\n", "return 1"},
        {"", "a@ = crm.save(u)\n", "return 1", 50},
        {"", "a@ = b@ + crm.no@() + u.x@\n", "return 1", 100},
        {"", "a@ = 1\n", "return 1", 50},
    };
    world *w = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        checked result = check_repeated(w, cases[i].first, cases[i].line, 5000, cases[i].last);
        assert_int_equal(result.diags.list.count, cases[i].diagnostics);
        assert_true(w->arena.reserved_bytes < 64 << 20);
        sl_arena_free(&w->arena);
    }
}

static void nested_folds_are_not_exponential(void **state) {
    checked result = check_repeated(*state, "return ", "fold a@ = 0 for x@ in xs { return 0.5 + ",
                                    50, "1 }}}}}}}}}} }}}}}}}}}} }}}}}}}}}} }}}}}}}}}} }}}}}}}}}}");
    assert_int_equal(result.diags.list.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_first_fix_gives_a_clean_program),
        WORLD_TEST(a_hyphen_gives_each_code_but_one_fix),
        WORLD_TEST(messages_give_the_type_or_the_idiom),
        WORLD_TEST(an_input_given_twice_is_refused),
        WORLD_TEST(the_tree_gets_roots_counts_and_uses),
        WORLD_TEST(long_and_shared_programs_stay_cheap),
        WORLD_TEST(nested_folds_are_not_exponential),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
