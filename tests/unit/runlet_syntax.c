/* The parser: the shape of trees, mistakes and their fixes, healing, and hostile sources. */
#include "runlet/syntax/parse.h"
#include "syntax_support.h"

static rl_tree *parse(fixture *f, sl_str text, bool heal) {
    start_afresh(f, text);
    rl_tree *tree = rl_parse(&f->source, heal, &f->diags);
    sl_diags_locate(&f->diags, &f->source);
    return tree;
}

/* Such as "RL1017 1:4 RL1019 2:1". */
static const char *reported(fixture *f) {
    f->out.length = 0;
    for (uint32_t i = 0; i < f->diags.list.count; i++) {
        const sl_diag *diag = f->diags.list.items[i];
        sl_buf_printf(&f->out, "%s%s %u:%u", i ? " " : "", diag->code, diag->position.line,
                      diag->position.column);
    }
    return sl_buf_cstr(&f->out);
}

/* The source with the first fix of every diagnostic applied. */
static const char *fixed(fixture *f) {
    uint32_t at = 0;
    f->text.length = 0;
    for (uint32_t i = 0; i < f->diags.list.count; i++) {
        assert_true(f->diags.list.items[i]->fixes.count > 0);
        sl_fix fix = f->diags.list.items[i]->fixes.items[0];
        sl_buf_add(&f->text, sl_source_slice(&f->source, (sl_span){at, fix.span.start}));
        sl_buf_add_cstr(&f->text, fix.replacement);
        at = fix.span.end;
    }
    sl_buf_add(&f->text, (sl_str){f->source.text.bytes + at, f->source.text.length - at});
    return sl_buf_cstr(&f->text);
}

static void add_shape(void *data, rl_expr *expr) {
    static const char *const kinds[] = {
        "null", "bool", "int",  "num", "",      "",    "list", "object", "chain",   "and",
        "or",   "call", "fail", "if",  "block", "for", "fold", "after",  "boundary"};
    static const char *const operators[] = {"+", "-",  "*",  "/",  "%", "==",  "!=",  "<", "<=",
                                            ">", ">=", "in", "[]", ".", "neg", "not", "()"};
    sl_buf *out = data;
    if (expr->kind == RL_EXPR_INTEGER) {
        sl_buf_printf(out, " %lld", (long long)expr->as.integer);
    } else if (expr->kind == RL_EXPR_NUMBER) {
        sl_buf_printf(out, " %gf", expr->as.number);
    } else if (expr->kind == RL_EXPR_STRING) {
        sl_buf_printf(out, " '%.*s'", SL_STR_ARG(expr->as.string));
    } else if (expr->kind == RL_EXPR_NAME) {
        sl_buf_printf(out, " %.*s", SL_STR_ARG(expr->as.name.text));
    } else {
        sl_buf_printf(out, " (%s", kinds[expr->kind]);
        if (expr->kind == RL_EXPR_CALL)
            sl_buf_printf(out, ":%.*s", SL_STR_ARG(expr->as.call.path));
        for (uint32_t i = 0; expr->kind == RL_EXPR_CHAIN && i < expr->as.chain.steps.count; i++)
            sl_buf_printf(out, ":%s", operators[expr->as.chain.steps.items[i].op]);
        for (uint32_t i = 0; expr->kind == RL_EXPR_BLOCK && i < expr->as.block.statements.count;
             i++) {
            const rl_binding *binding = expr->as.block.statements.items[i].binding;
            sl_buf_printf(out, ":%.*s", SL_STR_ARG(binding ? binding->name : SL_STR("guard")));
        }
        rl_each_child(expr, add_shape, out);
        sl_buf_add_char(out, ')');
    }
}

static const char *shape(fixture *f, rl_expr *expr) {
    f->out.length = 0;
    add_shape(&f->out, expr);
    return sl_buf_cstr(&f->out) + 1;
}

static const struct {
    const char *source, *shape;
} valid[] = {
    {"return -a.b[0] + c", "(chain:.:[]:neg:+ a 'b' 0 c)"},
    {"return 1 + 2 * 3 - 4", "(chain:+:- 1 (chain:* 2 3) 4)"},
    {"return (1 + 2) * 3", "(chain:+:* 1 2 3)"},
    {"return not a == b", "(chain:not:== a b)"},
    {"return not - a", "(chain:neg:not a)"},
    {"return a == b < c", "(chain:== a (chain:< b c))"},
    {"return (a < b) == c", "(chain:<:== a b c)"},
    {"return a or b and c and d or e", "(or a (and b c d) e)"},
    {"return (a or b) and c", "(and (or a b) c)"},
    {"return a if b else c if d", "(if a b c d)"},
    {"return if a { return 1 }\n\nelse if b { return 2 } else { return 3 }",
     "(if a (block 1) b (block 2) (block 3))"},
    {"return (a . # why\n if.b(1,))", "(call:a.if.b 1)"},
    {"return a.b(1).c(2)", "(chain:.:() (call:a.b 1) 'c' (list 2))"},
    {"return (a.b)(1)", "(chain:.:() a 'b' (list 1))"},
    {"return a[0](1)", "(chain:[]:() a 0 (list 1))"},
    {"return {\n a\n,\n if: 1, 'b': 2, [c]:\n 3,\n}", "(object 'a' a 'if' 1 'b' 2 c 3)"},
    {"return [007, 1.5, 2E+2, 1.e, 5 --3]",
     "(list 7 1.5f 200f (chain:. 1 'e') (chain:- 5 (chain:neg 3)))"},
    {"\xEF\xBB\xBFreturn 'a\r\nb\rc\\\r\n\\d\\\\\\u00E9'\r\n", "'a\nb\rc\\\n\\d\\é'"},
    {"return f(for x in xs {\n y = x.in\n skip if y\n return y\n})",
     "(call:f (for xs (block:y:guard (chain:. x 'in') y y)))"},
    {"return fold a = 0 for x in {} { break a if x; assert(a, 'm'); return a }",
     "(fold 0 (object) (block:guard:guard a x a 'm' a))"},
    {"return for x in xs { return after x { _ = if x { skip; return 1 }; return 2 } }",
     "(for xs (block (after x (block:_ (if x (block:guard 1)) 2))))"},
    {"return boundary retry 2 { return fail('a', 'b') } catch e { return e }",
     "(boundary (block (fail 'a' 'b')) (block e))"},
    {"let = 1; fun = 2\nreturn fun(let)", "(call:fun let)"},
};

static void builds_flat_trees(void **state) {
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(valid); i++) {
        rl_tree *tree = parse(f, sl_str_of(valid[i].source), false);
        assert_string_equal(reported(f), "");
        assert_string_equal(shape(f, tree->body->as.block.result), valid[i].shape);
    }
}

static void spans_each_step_from_the_start_of_its_expression(void **state) {
    fixture *f = *state;
    static const char *const spans[] = {"a.b", "-a.b", "(-a.b) * (c)"};
    rl_expr *chain = parse(f, SL_STR("return (-a.b) * (c) # end\n"), false)->body->as.block.result;
    assert_int_equal(chain->as.chain.steps.count, SL_COUNT(spans));
    for (size_t i = 0; i < SL_COUNT(spans); i++) {
        sl_str text = sl_source_slice(&f->source, chain->as.chain.steps.items[i].span);
        assert_true(sl_str_equal(text, sl_str_of(spans[i])));
    }
}

/* Each has one mistake. Those with no fixed form must offer no fix. */
static const struct {
    const char *source, *report, *says, *fixed;
} mistakes[] = {
    {"return !a", "RL1001 1:8", "`not x`", "return not a"},
    {"return a&&b", "RL1001 1:9", "`and`", "return a and b"},
    {"x = a || b\nreturn x", "RL1001 1:7", "`or`", "x = a or b\nreturn x"},
    {"return a > 1 or b ? 2 : 3", "RL1001 1:19", "if condition else",
     "return 2 if a > 1 or b else 3"},
    {"return a ?? b", "RL1001 1:10", "!= null"},
    {"return a?.b", "RL1001 1:9", "in o else"},
    {"return a === b", "RL1008 1:12", "`==`", "return a == b"},
    {"return a !== b", "RL1008 1:12", "`!=`", "return a != b"},
    {"return a and b + 1 not in c or d", "RL1012 1:20", "not (a in b)",
     "return a and not (b + 1 in c) or d"},
    {"x = a not in b\nreturn x", "RL1008 1:7", "not (a in b)", "x = not (a in b)\nreturn x"},
    {"f = fun(x) { return x }\nreturn f(1)", "RL1008 1:12", "no functions"},
    {"function f(x) { return x }\nreturn 1", "RL1008 1:10", "no functions"},
    {"def f(x):\n  return x", "RL1008 1:5", "no functions"},
    {"f = (x) => x\nreturn 1", "RL1008 1:9", "no functions"},
    {"f = (x, y) => x\nreturn 1", "RL1008 1:7", "no functions"},
    {"f = () => 1\nreturn 1", "RL1008 1:6", "no functions"},
    {"return xs.map(x => x)", "RL1008 1:17", "no functions"},
    {"return lambda x: x", "RL1008 1:15", "no functions"},
    {"const x = 1\nreturn x", "RL1008 1:1", "no keyword", "x = 1\nreturn x"},
    {"x = await f()\nreturn x", "RL1008 1:5", "waits", "x = f()\nreturn x"},
    {"-- note\nreturn 1", "RL1008 1:1", "`#`", "# note\nreturn 1"},
    {"x = 1 -- what's this\nreturn x", "RL1008 1:7", "`#`", "x = 1 # what's this\nreturn x"},
    {"return [1, -- one\n 2]", "RL1008 1:12", "`#`", "return [1, # one\n 2]"},
    {"/* a\nb */\nreturn 1", "RL1008 1:1", "`#`", "\nreturn 1"},
    {"return 1 /* a */", "RL1008 1:11", "`#`", "return 1 "},
    {"return `a`", "RL1001 1:8", "backticks", "return \"a\""},
    {"return `a${b}`", "RL1001 1:8", "with `+`"},
    {"x = f\"a{b}\"\nreturn x", "RL1008 1:6", "with `+`"},
    {"x = \"a\" \"b\"\nreturn x", "RL1008 1:9", "with `+`"},
    {"x += 1\nreturn x", "RL1008 1:4", "fold"},
    {"return if a { return 1 } elif b { return 2 }", "RL1012 1:26", "`else if`",
     "return if a { return 1 } else if b { return 2 }"},
    {"while (a) { b }\nreturn 1", "RL1008 1:1", "fold"},
    {"try { a } catch (e) { b }\nreturn 1", "RL1008 1:1", "boundary"},
    {"return { ...a, b: 1 }", "RL1008 1:10", "spread"},
    {"return xs[1:2]", "RL1008 1:12", "list.slice"},
    {"return xs[:2]", "RL1008 1:11", "list.slice"},
    {"return [x for x in xs]", "RL1008 1:11", "comprehensions"},
    {"return { k: 1 for k in xs }", "RL1008 1:15", "fold o = {}"},
    {"x = new Date()\nreturn x", "RL1008 1:5", "no classes"},
    {"x.y = 1\nreturn x", "RL1008 1:5", "o + { k: v }"},
    {"return f(a = 1)", "RL1008 1:12", "one object"},
    {"return 1 if a = 2", "RL1012 1:15", "`==`", "return 1 if a == 2"},
    {"return for x in xs { id: x }", "RL1008 1:24", "{ return { key"},
    {"return { a = 1 }", "RL1008 1:12", "`:`", "return { a: 1 }"},
    {"return { return 1 }", "RL1008 1:17", "starts an object"},
    {"```runlet\nreturn 1\n```\n", "RL1001 1:1", "fence", "return 1\n\n"},
    {"return 1\n```", "RL1001 2:1", "fence", "return 1\n"},
    {"return “a”", "RL1001 1:8", "straight", "return \"a\""},
    {"return\xC2\xA0"
     "1",
     "RL1001 1:7", "U+00A0", "return 1"},
    {"return \xE2\x80\x8B"
     "1",
     "RL1001 1:8", "invisible", "return 1"},
    {"return $a", "RL1001 1:8", "`$`", "return a"},
    {"return 1 # \xE9", "RL1001 1:12", "0xE9"},
    {"\xFF\xFEr", "RL1001 1:1", "UTF-16"},
    {"x = f('a)\nreturn x", "RL1002 1:7", "closing `'`", "x = f('a')\nreturn x"},
    {"return 'a\\", "RL1002 1:8", "closing", "return 'a\\\\'"},
    {"return 'a\001'", "RL1003 1:8", "U+0001", "return 'a\\u0001'"},
    {"return '\\users'", "RL1003 1:8", "four hex", "return '\\\\users'"},
    {"return '\\ud83dx'", "RL1003 1:8", "surrogate", "return '\\ufffdx'"},
    {"return '\\ude80'", "RL1003 1:8", "surrogate", "return '\\ufffd'"},
    {"return '\ba'", "RL1003 1:8", "word boundary", "return '\\ba'"},
    {"# sum\ra = 1\rreturn a\r", "RL1008 1:22", "CR alone", "# sum\na = 1\nreturn a\n"},
    {"a = 1\r# b\rreturn a\r\n", "RL1008 2:1", "CR alone", "a = 1\n# b\nreturn a\r\n"},
    {"a = 'x\ry'\nreturn )", "RL1008 2:8", "expected an expression"},
    {"return f(s, /a+/)", "RL1008 1:13", "is a string"},
    {"return { x.id: 1 }", "RL1008 1:11", "{ [x.id]: 1 }"},
    {"return fold a = 0, b = 0 for x in xs { return a }", "RL1008 1:18", "one accumulator"},
    {"return for x in xs { skip unless x; return x }", "RL1008 1:27", "if not"},
    {"return retry 2 { return 1 } catch e { return 2 }", "RL1008 1:8", "follows `boundary`",
     "return boundary retry 2 { return 1 } catch e { return 2 }"},
    {"return .5", "RL1008 1:8", "`0.5`", "return 0.5"},
    {"x = 1_000\nreturn x", "RL1008 1:6", "plain decimal"},
    {"", "RL1008 1:1", "no result", "\nreturn null\n"},
    {"x = 1 # end", "RL1008 1:12", "`return x`", "x = 1 # end\nreturn x\n"},
    {"x = a\n  .b\nreturn x", "RL1008 2:3", "does not continue", "x = a.b\nreturn x"},
    {"x = a\n  - b\nreturn x", "RL1019 2:3", "does not continue", "x = a - b\nreturn x"},
    {"return [1 2]", "RL1008 1:11", "`[` at 1:8", "return [1, 2]"},
    {"x = f(1\nreturn x", "RL1008 2:1", "`(` at 1:6", "x = f(1)\nreturn x"},
    {"return for x in xs {\n return x\n", "RL1008 3:1", "`{` at 1:20",
     "return for x in xs {\n return x}\n"},
    {"return for x in xs\n{ return x }", "RL1008 1:19", "this line",
     "return for x in xs { return x }"},
    {"return for x in xs { return x; y = 1 }", "RL1008 1:32", "one `return`"},
    {"after = 1\nreturn 1", "RL1008 1:1", "reserved"},
    {"return fold a = 0 for x in xs { break if x; return a }", "RL1008 1:43", "break value"},
    {"return 1\nx = 2", "RL1012 2:1", "end of the program", "return 1\n"},
    {"if a { return 1 }\nx = 2\nreturn x\n", "RL1014 1:1", "under `else`",
     "return if a { return 1 } else {\nx = 2\nreturn x\n}\n"},
    {"return for a in b { if a { return 1 }; return 2 }", "RL1014 1:21", "under `else`",
     "return for a in b { return if a { return 1 } else {; return 2 }\n}"},
    {"for x in xs { if x { return x } }\nreturn 0", "RL1014 1:1", "break value"},
    {"for x in xs { return x }", "RL1014 1:1", "`return`", "return for x in xs { return x }"},
    {"f(1)\n", "RL1019 1:1", "`return`", "return f(1)\n"},
    {"return for x in xs { return boundary { skip; return 1 } catch e { return 2 } }",
     "RL1018 1:40", "boundary"},
    {"return fold a = 0 for x in xs { return if x { break 1; return 2 } }", "RL1018 1:47",
     "directly"},
    {"return boundary { return 1 }\ncatch e { return 2 }", "RL1019 2:1", "} catch",
     "return boundary { return 1 } catch e { return 2 }"},
    {"return { a: 1, b, 'a': 2, }", "RL2203 1:19", "twice", "return { a: 1, b, }"},
    {"return 1 < a + 1 <= 3", "RL2306 1:18",
     "a + 1 and a + 1 <=", "return 1 < a + 1 and a + 1 <= 3"},
    {"return a < b == c", "RL2306 1:14", "parentheses", "return (a < b) == c"},
};

static void names_each_mistake_and_its_fix_parses(void **state) {
    fixture *f = *state;
    for (size_t i = 0; i < 2 * SL_COUNT(mistakes); i++) {
        const char *source = mistakes[i / 2].source, *expected = mistakes[i / 2].fixed;
        if (parse(f, sl_str_of(source), i % 2))
            fail_msg("%s\nwas accepted", source);
        const sl_diag *diag = f->diags.list.items[0];
        if (strcmp(reported(f), mistakes[i / 2].report) != 0 ||
            !strstr(diag->message, mistakes[i / 2].says) || diag->fixes.count != (expected != NULL))
            fail_msg("%s\ngave %s, %u fixes: %s", source, reported(f), diag->fixes.count,
                     diag->message);
        if (expected) {
            assert_string_equal(fixed(f), expected);
            assert_non_null(parse(f, sl_str_of(expected), false));
        }
    }
}

static void reports_in_stages(void **state) {
    fixture *f = *state;
    assert_null(parse(f, SL_STR("x = 1e\ny = { a: 1 < 2 < 3, a: 1 }\nreturn )"), false));
    assert_string_equal(reported(f), "RL1008 3:8");
    assert_null(parse(f, SL_STR("x = 1e\nreturn { a: 1, a: 1 < 2 < 3 }"), false));
    assert_string_equal(reported(f), "RL2203 2:16 RL2306 2:25");
    assert_non_null(parse(f, SL_STR("return [1e+, -9223372036854775808, 1e999]"), false));
    assert_string_equal(reported(f), "RL2302 1:9 RL2301 1:15 RL2302 1:36");
    assert_null(parse(f, SL_STR("return for x in xs { continue if x; return x }"), false));
    assert_string_equal(reported(f), "RL1019 1:22");
    assert_string_equal(fixed(f), "return for x in xs { skip if x; return x }");
    assert_null(parse(f, SL_STR("f(1)\nreturn a && b"), true));
    assert_string_equal(reported(f), "RL1019 1:1");
    assert_non_null(strstr(f->diags.list.items[0]->message, "line 2: write `and`"));
}

static const struct {
    const char *source, *report, *healed;
} healable[] = {
    {"a = 1 b = 2 return a", "RL1008 1:7 RL1008 1:13", "a = 1 \nb = 2 \nreturn a"},
    {"f() g()\nreturn 1", "RL1019 1:1 RL1008 1:5 RL1019 1:5",
     "fixed_1 = f() \nfixed_2 = g()\nreturn 1"},
    {"f() # fixed_13 fixed_2\ng()\nreturn 1", "RL1019 1:1 RL1019 2:1",
     "fixed_3 = f() # fixed_13 fixed_2\nfixed_4 = g()\nreturn 1"},
    {"for x in xs { f(x); g(x) }\nreturn 1", "RL1014 1:1 RL1019 1:15 RL1017 1:21",
     "fixed_1 = for x in xs { fixed_2 = f(x); return g(x) }\nreturn 1"},
    {"if a { f() } else {}\nreturn 1", "RL1014 1:1 RL1017 1:8 RL1017 1:20",
     "fixed_1 = if a { return f() } else {\nreturn null }\nreturn 1"},
    {"if a { _ = for x in xs { return x } }\nreturn 1", "RL1014 1:1 RL1017 1:37",
     "fixed_1 = if a { _ = for x in xs { return x } \nreturn null }\nreturn 1"},
    {"return for x in xs { if x { return 1 } else { return 2 }\n}", "RL1017 1:22",
     "return for x in xs { return if x { return 1 } else { return 2 }\n}"},
    {"for x in xs { return if x { return 1 } }\nreturn 1", "RL1014 1:1",
     "fixed_1 = for x in xs { return if x { return 1 } }\nreturn 1"},
    {"return for x in xs { if x { skip }; return x }", "RL1014 1:22 RL1017 1:34",
     "return for x in xs { _ = if x { skip \nreturn null }; return x }"},
    {"return for x in xs { skip }", "RL1017 1:27", "return for x in xs { skip \nreturn null }"},
};

/* Healing in one pass must give the tree that the repaired text gives. */
static void assert_heals_as_its_fixes_do(fixture *f, rl_tree *tree) {
    char *healed = strdup(shape(f, tree->body));
    fixed(f);
    tree = parse(f, sl_buf_str(&f->text), false);
    assert_string_equal(reported(f), "");
    assert_string_equal(shape(f, tree->body), healed);
    free(healed);
}

static void heals_by_insertion(void **state) {
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(healable); i++) {
        assert_null(parse(f, sl_str_of(healable[i].source), false));
        assert_int_equal(f->diags.list.count, 1);
        const char *first = reported(f);
        assert_memory_equal(first, healable[i].report, strlen(first));
        rl_tree *tree = parse(f, sl_str_of(healable[i].source), true);
        assert_string_equal(reported(f), healable[i].report);
        assert_int_equal(f->diags.error_count, 0);
        assert_string_equal(fixed(f), healable[i].healed);
        assert_heals_as_its_fixes_do(f, tree);
    }
}

typedef struct pattern {
    const char *start, *opener, *middle, *closer;
} pattern;

static sl_str repeat(fixture *f, pattern parts, int count) {
    f->text.length = 0;
    sl_buf_add_cstr(&f->text, parts.start);
    for (int i = 0; i < count; i++)
        sl_buf_add_cstr(&f->text, parts.opener);
    sl_buf_add_cstr(&f->text, parts.middle);
    for (int i = 0; i < count; i++)
        sl_buf_add_cstr(&f->text, parts.closer);
    return sl_buf_str(&f->text);
}

static void limits_nesting(void **state) {
    static const pattern nests[] = {
        {"return ", "(", "1", ")"},
        {"return ", "[", "1", "]"},
        {"return ", "{a:", "1", "}"},
        {"return ", "{[", "1", "]:1}"},
        {"return ", "f(", "1", ")"},
        {"return ", "a[", "1", "]"},
        {"return ", "fail(", "1", ")"},
        {"return ", "if ", "a", "{return 1}"},
        {"return ", "for x in y{skip if ", "a", ";return 1}"},
        {"return ", "boundary{assert(", "a", ");return 1}catch e{return 1}"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(nests); i++) {
        assert_non_null(parse(f, repeat(f, nests[i], RL_MAX_NESTING), false));
        assert_null(parse(f, repeat(f, nests[i], RL_MAX_NESTING + 1), false));
        assert_string_equal(f->diags.list.items[0]->code, "RL1015");
        assert_null(parse(f, repeat(f, nests[i], 100000), true));
        assert_string_equal(f->diags.list.items[0]->code, "RL1015");
    }
}

typedef struct walk {
    const fixture *f;
    sl_span parent;
    int depth, *deepest;
} walk;

static void check_spans(void *data, rl_expr *expr) {
    walk inner = *(walk *)data;
    if (expr->span.start < inner.parent.start || expr->span.start > expr->span.end ||
        expr->span.end > inner.parent.end)
        fail_msg("bad span in %.*s", SL_STR_ARG(inner.f->source.text));
    inner.parent = expr->span;
    if (++inner.depth > *inner.deepest)
        *inner.deepest = inner.depth;
    rl_each_child(expr, check_spans, &inner);
}

/* Checks on the way that each expression lies within its parent. */
static int depth_of(const fixture *f, rl_tree *tree) {
    int deepest = 0;
    check_spans(&(walk){f, {0, (uint32_t)f->source.text.length}, 0, &deepest}, tree->body);
    return deepest;
}

static void takes_chains_of_any_length(void **state) {
    static const pattern chains[] = {
        {"return ", "1+", "1", ""},
        {"return ", "- not ", "a", ""},
        {"return ", "", "a", ".b[0]"},
        {"return ", "", "a", "()"},
        {"return ", "a and b or ", "c", ""},
        {"return ", "1 if a else ", "2", ""},
        {"return ", "if a{return 1}else ", "{return 2}", ""},
        {"", "_ = f();", "return 1", ""},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(chains); i++) {
        rl_tree *tree = parse(f, repeat(f, chains[i], 20000), true);
        assert_non_null(tree);
        assert_in_range(depth_of(f, tree), 2, 4);
    }
}

static void finds_repeated_keys_in_large_objects(void **state) {
    fixture *f = *state;
    sl_buf_add_cstr(&f->text, "return {");
    for (int i = 0; i < 20000; i++)
        sl_buf_printf(&f->text, "k%d: 1,", i);
    sl_buf_add_cstr(&f->text, "\nk0: 1,\nk32: 1,\nk19999: 1 }");
    assert_null(parse(f, sl_buf_str(&f->text), false));
    assert_string_equal(reported(f), "RL2203 2:1 RL2203 3:1 RL2203 4:1");
}

static void limits_the_mistakes_handled(void **state) {
    fixture *f = *state;
    pattern calls = {"", "f();", "return 1", ""};
    assert_non_null(parse(f, repeat(f, calls, RL_MAX_MISTAKES), true));
    assert_null(parse(f, repeat(f, calls, RL_MAX_MISTAKES + 1), true));
    assert_string_equal(reported(f), "RL1019 1:1");
    assert_null(parse(f, repeat(f, (pattern){"return ", "1<", "1", ""}, 20000), false));
    assert_int_equal(f->diags.list.count, RL_MAX_MISTAKES);
}

static void limits_the_size_of_a_source(void **state) {
    fixture *f = *state;
    assert_true(sl_buf_reserve(&f->text, RL_MAX_SOURCE_BYTES + 1));
    memset(f->text.bytes, ' ', RL_MAX_SOURCE_BYTES + 1);
    assert_null(parse(f, (sl_str){f->text.bytes, RL_MAX_SOURCE_BYTES + 1}, false));
    assert_non_null(strstr(f->diags.list.items[0]->message, "16 MiB"));
}

static void tells_words_from_other_text(void **state) {
    (void)state;
    assert_true(rl_is_word(SL_STR("größe_2")) && rl_is_word(SL_STR("fold")));
    assert_false(rl_is_word(SL_STR("")) || rl_is_word(SL_STR("2a")) || rl_is_word(SL_STR("a-b")) ||
                 rl_is_word(SL_STR("a\xC3")));
    assert_true(rl_is_reserved(SL_STR("break")) && !rl_is_reserved(SL_STR("breaks")));
}

static size_t random_below(uint64_t *seed, size_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

static sl_str random_sample(uint64_t *seed) {
    size_t at = random_below(seed, 1000);
    if (at % 3 == 0)
        return sl_str_of(valid[at / 3 % SL_COUNT(valid)].source);
    return sl_str_of(at % 3 == 1 ? healable[at / 3 % SL_COUNT(healable)].source
                                 : mistakes[at / 3 % SL_COUNT(mistakes)].source);
}

/* One sample, with a few of its bytes replaced by a piece of another. */
static sl_str mutate(fixture *f, uint64_t *seed) {
    sl_str host = random_sample(seed), donor = random_sample(seed);
    size_t cut = random_below(seed, host.length + 1), from = random_below(seed, donor.length + 1);
    size_t resume = cut + random_below(seed, host.length - cut + 1) % 8;
    f->text.length = 0;
    sl_buf_add(&f->text, (sl_str){host.bytes, cut});
    sl_buf_add(&f->text,
               (sl_str){donor.bytes + from, random_below(seed, donor.length - from + 1) % 12});
    sl_buf_add(&f->text, (sl_str){host.bytes + resume, host.length - resume});
    return sl_buf_str(&f->text);
}

static void survives_mutated_programs(void **state) {
    fixture *f = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        rl_tree *tree = parse(f, mutate(f, &seed), round % 4);
        assert_true(tree || f->diags.error_count > 0);
        for (uint32_t i = 0; i < f->diags.list.count; i++) {
            const sl_diag *diag = f->diags.list.items[i];
            assert_in_range(diag->span.end, diag->span.start, f->source.text.length);
            for (uint32_t j = 0; j < diag->fixes.count; j++)
                assert_in_range(diag->fixes.items[j].span.end, diag->fixes.items[j].span.start,
                                f->source.text.length);
            f->out.length = 0;
            sl_diag_render(&f->out, &f->source, diag, false);
        }
        if (tree && f->diags.error_count == 0) {
            depth_of(f, tree);
            assert_heals_as_its_fixes_do(f, tree);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(builds_flat_trees),
        TEST(spans_each_step_from_the_start_of_its_expression),
        TEST(names_each_mistake_and_its_fix_parses),
        TEST(reports_in_stages),
        TEST(heals_by_insertion),
        TEST(limits_nesting),
        TEST(takes_chains_of_any_length),
        TEST(finds_repeated_keys_in_large_objects),
        TEST(limits_the_mistakes_handled),
        TEST(limits_the_size_of_a_source),
        TEST(tells_words_from_other_text),
        TEST(survives_mutated_programs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
