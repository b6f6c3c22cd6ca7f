/* Staal's parser: the trees that it builds, its messages, its recovery and its limits. */
#include "staal/syntax/parse.h"
#include "syntax_support.h"
#include "value/money.h"

enum {
    BASE = 1000
};

static st_syn_file parse(fixture *f, sl_str text) {
    start_afresh(f, text);
    f->out.length = f->text.length = 0;
    return st_parse_file(f->source.text, BASE, &f->diags);
}

static st_syn_file parse_within(fixture *f, const char *before, const char *text,
                                const char *after) {
    sl_buf_printf(&f->text, "%s%s%s", before, text, after);
    return parse(f, sl_buf_str(&f->text));
}

static sl_str written(const fixture *f, sl_span span) {
    return sl_source_slice(&f->source, (sl_span){span.start - BASE, span.end - BASE});
}

/* Each error as `line:column code message`, on a line of its own. */
static const char *errors(fixture *f, bool with_messages) {
    for (uint32_t i = 0; i < f->diags.list.count; i++) {
        const sl_diag *diag = f->diags.list.items[i];
        sl_position position = sl_source_position(&f->source, diag->span.start - BASE);
        sl_buf_printf(&f->out, "%u:%u %s %s", position.line, position.column, diag->code,
                      with_messages ? diag->message : "");
    }
    return sl_buf_cstr(&f->out);
}

static void show(fixture *f, const st_syn_expr *expr);

static void show_part(fixture *f, const st_syn_expr *part) {
    if (part) {
        sl_buf_add_char(&f->out, ' ');
        show(f, part);
    }
}

static void show_labelled(fixture *f, const st_syn_labelleds *parts) {
    for (uint32_t i = 0; i < parts->count; i++) {
        if (parts->items[i].label.text.length > 0)
            sl_buf_printf(&f->out, " %.*s:", SL_STR_ARG(parts->items[i].label.text));
        show_part(f, parts->items[i].value);
    }
}

static void show_compound(fixture *f, const st_syn_expr *expr) {
    static const char *const heads[ST_SYN_PARALLEL + 1] = {[ST_SYN_INTERPOLATION] = "text",
                                                           [ST_SYN_TUPLE] = "tuple",
                                                           [ST_SYN_LIST] = "list",
                                                           [ST_SYN_MAP] = "map",
                                                           [ST_SYN_DONE] = "done",
                                                           [ST_SYN_SOME] = "some",
                                                           [ST_SYN_TRY] = "try",
                                                           [ST_SYN_VALIDATE] = "validate",
                                                           [ST_SYN_CALL] = "call",
                                                           [ST_SYN_INDEX] = "index",
                                                           [ST_SYN_METHOD] = "method.",
                                                           [ST_SYN_FIELD] = ".",
                                                           [ST_SYN_RECORD] = "record"};
    sl_buf_add_cstr(&f->out, heads[expr->kind] ? heads[expr->kind] : "");
    switch (expr->kind) {
    case ST_SYN_UNARY:
    case ST_SYN_BINARY:
        sl_buf_add(&f->out, written(f, expr->as.operation.op_span));
        show_part(f, expr->as.operation.left);
        show_part(f, expr->as.operation.right);
        break;
    case ST_SYN_SOME:
    case ST_SYN_TRY:
    case ST_SYN_VALIDATE:
        show_part(f, expr->as.operand);
        break;
    case ST_SYN_FIELD:
    case ST_SYN_METHOD:
        sl_buf_add(&f->out, expr->as.member.name.text);
        show_part(f, expr->as.member.base);
        show_labelled(f, &expr->as.member.arguments);
        break;
    case ST_SYN_CALL:
        show_part(f, expr->as.call.callee);
        show_labelled(f, &expr->as.call.arguments);
        break;
    case ST_SYN_INDEX:
        show_part(f, expr->as.index.base);
        show_part(f, expr->as.index.index);
        break;
    case ST_SYN_RECORD:
        sl_buf_printf(&f->out, "/%u", expr->as.record.path.count);
        show_labelled(f, &expr->as.record.fields);
        break;
    default:
        for (uint32_t i = 0; i < expr->as.items.count; i++)
            show_part(f, expr->as.items.items[i]);
    }
}

static void show(fixture *f, const st_syn_expr *expr) {
    char room[SL_MONEY_TEXT_SIZE];
    if (expr->kind == ST_SYN_TEXT || expr->kind == ST_SYN_TEXT_PART) {
        sl_buf_printf(&f->out, "<%.*s>", SL_STR_ARG(expr->as.text));
    } else if (expr->kind == ST_SYN_MONEY) {
        sl_buf_add(&f->out, sl_money_text(expr->as.money, room));
    } else if (expr->kind == ST_SYN_INT) {
        sl_buf_printf(&f->out, "%llu", (unsigned long long)expr->as.natural);
    } else if (expr->kind == ST_SYN_NAME || expr->kind == ST_SYN_NONE) {
        sl_buf_add(&f->out, written(f, expr->span));
    } else {
        sl_buf_add_char(&f->out, '(');
        show_compound(f, expr);
        sl_buf_add_char(&f->out, ')');
    }
}

static void builds_the_tree_of_an_expression(void **state) {
    static const char *const cases[][2] = {
        {"a or b and not c == d + e * -f", "(or a (and b (not (== c (+ d (* e (- f)))))))"},
        {"a - b - c / d / e", "(- (- a b) (/ (/ c d) e))"},
        {"not not a and (b < c) == d", "(and (not (not a)) (== (< b c) d))"},
        {"-a.b[0]", "(- (index (.b a) 0))"},
        {"t.0.1.type(2)", "(method.type (.1 (.0 t)) 2)"},
        {"t.0(1)", "(call (.0 t) 1)"},
        {"(a.b)(1)", "(call (.b a) 1)"},
        {"f\n(1, to: 2)\n[3]\n- 4", "(- (index (call f 1 to: 2) 3) 4)"},
        {"try f(x).ok", "(.ok (try (call f x)))"},
        {"try a.m().ok", "(.ok (try (method.m a)))"},
        {"try a.b.m()", "(method.m (.b (try a)))"},
        {"validate p.x + 1", "(+ (validate (.x p)) 1)"},
        {"m.E.V { if: 1, }.if", "(.if (record/3 if: 1))"},
        {"[(1, 2,), [:], [], [a: none,], some(b)]",
         "(list (tuple 1 2) (map) (list) (map a none) (some b))"},
        {"done(evidence: [a, b])", "(done a b)"},
        {"[3.5 USD, 007JPY, 18446744073709551615]", "(list 3.50 USD 7 JPY 18446744073709551615)"},
        {"größe٣\u00A0+\u3000_// note", "(+ größe٣ _)"},
        {"\"\\\"\\\\\\n\\t\\r\\u{e9}\\u{10FFFF}{}//\"", "<\"\\\n\t\ré\U0010FFFF{}//>"},
        {"\"\\(a)\\(f(\")\\(b)\"))!\"", "(text <> a (call f (text <)> b)) <!>)"},
        {"\"\\\\(a)\"", "<\\(a)>"},
        {"\"\"\" \r\n\t a \"\"\"\r\n   \r\n\t  \\(b)\\n\r\n\t \"\"\" + c",
         "(+ (text <a \"\"\"\n\n > b <\n>) c)"},
        {"\"\"\"\n\"\"\"", "<>"},
        {"\"\"\"\n\n\n\"\"\"", "<\n>"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        st_syn_file file = parse_within(f, "const C = ", cases[i][0], "");
        assert_string_equal(errors(f, true), "");
        show(f, file.declarations.items[0]->value);
        assert_string_equal(sl_buf_cstr(&f->out), cases[i][1]);
    }
}

static const char every_form[] =
    "import a . b as c { X, y, }\n"
    "pub type Pair = (Int, fn(Text,) -> Map<Text, Set<Int, 2>, 3>,)\n"
    "type R { type: Int if: Optional<List<c.X, 1>>, }\n"
    "enum E { A B { x: Proposed<R> }, }\n"
    "interface I { fn m(self, a: Int,) -> Int @trusted fails E fn n(self) }\n"
    "capability a.b { needs k: Secret canonical(t: Text) -> Text { return t }\n"
    "    action b(to: Text @target, n: Money @amount) -> Text { return to } }\n"
    "foreign ffi.z { fn crc(a: u8, b: text,) -> u32 }\n"
    "fn R.m<T: I + c.J, U>(self @blind(a.0.1, if) n: Int @trusted = 1,\n"
    "        p: cap a.b(max: 5 USD, each: 2, uses: 3, only: [\"x*\",])) budget(tokens: 9) {\n"
    "    let (a, b): Pair = parallel(xs, c.f, n, 1 USD, \"t\", true)\n"
    "    for (k, v) in f(R {}) { if a { break } else if (R {}) == b { continue } else {} }\n"
    "    match a { A => {} B { x: y z, .. } => { fail(\"\\(y)\") } some(x) => {} none => {}\n"
    "        _ => { repeat 3 { loop { set match = fn(a: Int,) -> Int { return a } } } } }\n"
    "    match.x propose(R, tokens: 5, data: [a], blind_to: [], instruct: \"\"\"\n"
    "        Go \\(parse(R, t))\n"
    "        \"\"\")\n"
    "    return\n"
    "}\n";

static void keeps_what_a_declaration_says(void **state) {
    fixture *f = *state;
    st_syn_file file = parse(f, sl_str_of(every_form));
    assert_string_equal(errors(f, true), "");
    assert_true(sl_str_equal(file.imports.items[0].path.whole.text, SL_STR("a.b")));
    assert_int_equal(file.declarations.count, 7);
    assert_true(file.declarations.items[4]->functions.items[0]->is_canonical);

    const st_syn_function *method = file.declarations.items[6]->function;
    assert_int_equal(method->type_parameters.items[0].bounds.count, 2);
    assert_true(method->budget.has_tokens && !method->budget.has_calls);
    const st_syn_parameter *parameters = method->parameters.items;
    assert_int_equal(parameters[0].blind_paths.items[0].steps.count, 3);
    assert_true(parameters[1].is_trusted && !parameters[1].is_blind);
    const sl_grant *limits = &parameters[2].type->capability->limits;
    assert_int_equal(limits->max.units, 500);
    assert_int_equal(limits->each.units, 2);
    assert_null(limits->each.currency);

    assert_int_equal(method->body.statements.count, 6);
    const st_syn_statement *branch = method->body.statements.items[1]->body.statements.items[0];
    assert_true(branch->is_else_if);
    assert_true(sl_str_equal(written(f, branch->otherwise.statements.items[0]->value->span),
                             SL_STR("(R {}) == b")));
}

typedef struct mistake {
    const char *text, *start, *phrase;
} mistake;

static void assert_mistakes(fixture *f, const mistake *cases, size_t count, const char *before,
                            const char *after) {
    for (size_t i = 0; i < count; i++) {
        parse_within(f, before, cases[i].text, after);
        const char *found = errors(f, true);
        if (f->diags.error_count != 1 || !strstr(found, cases[i].phrase) ||
            !sl_str_starts_with(sl_str_of(found), sl_str_of(cases[i].start)))
            fail_msg("%s\ngave: %s", cases[i].text, found);
    }
}

static void explains_a_wrong_statement(void **state) {
    static const mistake cases[] = {
        {"f(); g();", "2:4 E900", "no `;`"},
        {"a % 2", "2:3 E900", "rem(a, b)"},
        {"if !a {}", "2:4 E900", "`not`"},
        {"if a && b {}", "2:6 E900", "no `&&`: write `and`"},
        {"f('it')", "2:3 E900", "double quotes"},
        {"é\u200B", "2:2 E900", "invisible character U+200B"},
        {"18446744073709551616", "2:1 E900", "too large"},
        {"f(\"ab)", "2:3 E900", "no closing"},
        {"\"a\\d\"", "2:3 E900", "unknown escape"},
        {"\"\\u{D800}\"", "2:2 E900", "hex digits"},
        {"\"\\u{0000041}\"", "2:2 E900", "hex digits"},
        {"\"\\( )\"", "2:2 E900", "needs an expression"},
        {"\"\\(a\"", "2:2 E900", "no closing `)`"},
        {"\"\\(a % b)\"", "2:6 E900", "rem"},
        {"\"\"\"a\"\"\"", "2:4 E900", "must end its line"},
        {"\"\"\"\n\ta\n \"\"\"", "3:2 E900", "same spaces and tabs"},
        {"\"\"\"\na", "2:1 E900", "never closed"},
        {"\"\\(a b)\"", "2:6 E901", "one expression"},
        {"\"\\(a +)\"", "2:7 E901", "interpolation ends"},
        {"x = 1", "2:3 E901", "`set`"},
        {"x += 1", "2:3 E901", "set n = n + 1"},
        {"set x -= 1", "2:7 E901", "set n = n + 1"},
        {"set p.x = 1", "2:6 E901", "cannot be changed"},
        {"xs[0] = 1", "2:7 E901", "cannot be changed"},
        {"while x < 3 { f() }", "2:1 E901", "`loop"},
        {"while (x) { f() }", "2:1 E901", "`loop"},
        {"while x {\n set x = y }", "2:1 E901", "`loop"},
        {"if a {} elif b { f() }", "2:9 E901", "`else if`"},
        {"var x = 1", "2:1 E901", "`let name"},
        {"let mut x = 1", "2:5 E901", "no `mut`"},
        {" const x = 1", "2:2 E901", "inside a function"},
        {" fn g() {}", "2:2 E901", "inside a function"},
        {"f() /* c */", "2:5 E901", "`//`"},
        {"a === b", "2:3 E901", "write `==`"},
        {"if a = b {}", "2:6 E901", "`==`"},
        {"a < b < c", "2:7 E901", "do not chain"},
        {"a == not b", "2:6 E901", "(not x)"},
        {"let type = 1", "2:5 E901", "the keyword `type`"},
        {"let x: List<Int, 3>= []", "2:19 E901", "a space"},
        {"let (a) = t", "2:7 E901", "two or more"},
        {"(a,)", "2:4 E901", "an expression"},
        {"f(a,)", "2:4 E901", "no comma"},
        {"done(evidence: [a,])", "2:18 E901", "no comma"},
        {"if p == P { x: 1 } {}", "2:14 E901", "parentheses"},
        {"match (x) { _ => {} }", "2:11 E901", "reads as a call"},
        {"match x {}", "2:10 E901", "a variant"},
        {"match x { E.A => {} }", "2:12 E901", "variant alone"},
        {"match x { A => {}, B => {} }", "2:18 E901", "no commas"},
        {"map(xs, x => x)", "2:11 E901", "`fn(x: Int)"},
        {"let a = match x { A => {} }", "2:21 E901", "has no value"},
        {"let a = x in xs", "2:11 E901", "`contains"},
        {"repeat N {}", "2:8 E901", "not even a constant"},
        {"for i in 0..3 {}", "2:11 E901", "no ranges"},
        {"return\nlet x = 1", "3:1 E901", "bare `return`"},
        {"1.5\nUSD", "2:1 E901", "same line"},
        {"1.234 USD", "2:1 E901", "2 decimals"},
        {"92233720368547758.08 USD", "2:1 E901", "too large"},
        {"4 CHF", "2:3 E901", "USD, EUR"},
        {"propose(T, data: [], data: [])", "2:22 E901", "given twice"},
        {"propose(T, prompt: a)", "2:12 E901", "`blind_to` or `tokens`"},
        {"parallel(xs, f, a.b)", "2:17 E901", "`let`"},
    };
    assert_mistakes(*state, cases, SL_COUNT(cases), "fn f() {\n", "\n}\nfn g() {}\n");
}

static void explains_a_wrong_declaration(void **state) {
    static const mistake cases[] = {
        {"\xFF\xFE"
         "f",
         "1:1 E900", "UTF-16"},
        {"// \xE9t\xE9", "1:4 E900", "0xE9"},
        {"def f():\n    return 1", "1:1 E901", "`fn`"},
        {"struct P { x: Int }", "1:1 E901", "`type Name"},
        {"let x = 1", "1:1 E901", "`const"},
        {"fn f() {}\nimport a", "2:1 E901", "before every"},
        {"import a {}", "1:11 E901", "a name"},
        {"enum E {}", "1:9 E901", "a variant"},
        {"type B<T> { x: T }", "1:7 E901", "only functions"},
        {"type A = List", "1:14 E901", "List<Int, 100>"},
        {"type A = Box<Int>", "1:10 E901", "takes no"},
        {"type A = (Int)", "1:14 E901", "two or more"},
        {"type A = cap a()", "1:16 E901", "the limit"},
        {"type A = cap a(uses: 1, uses: 2)", "1:25 E901", "twice"},
        {"type A = cap a(max: 1.50 USD)", "1:21 E901", "whole number"},
        {"type A = cap a(max: 1 usd)", "1:23 E901", "unknown currency"},
        {"type A = cap a(only: [\"*a*\"])", "1:23 E901", "one `*`"},
        {"type A = cap a(only: [\"\\(a)\"])", "1:23 E901", "fixed text"},
        {"fn f<T, T>() {}", "1:9 E901", "twice"},
        {"fn f(a: Int @blind @blind) {}", "1:21 E901", "twice"},
        {"fn f() -> Int @blind {}", "1:16 E901", "`trusted`"},
        {"fn f() budget(cost: 1) {}", "1:15 E901", "`calls` or `tokens`"},
        {"fn T.m(a: Int) {}", "1:8 E901", "`self`"},
        {"interface I { fn m(self a: Int) }", "1:25 E901", "`,` or `)`"},
        {"pub foreign ffi.a {}", "1:1 E901", "delete the `pub`"},
        {"foreign ffi.a { fn f(a: Int) }", "1:25 E901", "`i8`"},
        {"capability a { canonical() {} canonical() {} }", "1:31 E901", "at most one"},
        {"capability a { action a() {} needs k: Text }", "1:30 E901", "`needs` before"},
        {"fn f() {\n\n", "1:9 E901", "the file ends"},
    };
    assert_mistakes(*state, cases, SL_COUNT(cases), "", "");
}

static void goes_on_at_the_next_declaration(void **state) {
    static const char *const cases[][2] = {
        {"fn a() { 1 + } fn b() { ; } pub fn c() {}", "1:14 E901 1:25 E900 "},
        {"fn a() {\n  if x {\n}\nfn b() { ) }\nfn c() {}", "4:1 E901 4:10 E901 "},
        {"fn a() {\nconst B = )\nfn c() {}", "2:1 E901 2:11 E901 "},
        {"type A { x: Int\nfn b( {}\nfn c() {}", "2:1 E901 2:7 E901 "},
        {"fn a() { f(\"x) }\npub fn c() {}\nconst = 1", "1:12 E900 3:7 E901 "},
        {"interface I {\n  fn m()\n  fn n(self)\n}\nfn c() {}", "2:8 E901 "},
        {"fn a() { } }\n  f()\n  g()\n}\nfn c() {}", "1:12 E901 "},
        {"fn a() {\n  x = 1\n  f();\n  g();\n}\nfn c() {}", "2:5 E901 3:6 E900 "},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        st_syn_file file = parse(f, sl_str_of(cases[i][0]));
        assert_string_equal(errors(f, false), cases[i][1]);
        const st_syn_declaration *last = file.declarations.items[file.declarations.count - 1];
        assert_true(sl_str_equal(last->name.text, SL_STR("c")));
    }
}

static void limits_nesting_and_chains(void **state) {
    static const struct {
        const char *start, *before, *middle, *after, *end;
        int most;
    } cases[] = {
        {"", "(", "1", ")", "", 256},
        {"", "[", "1", "]", "", 256},
        {"", "f(", "1", ")", "", 256},
        {"", "- ", "1", "", "", 256},
        {"", "not ", "a", "", "", 256},
        {"", "try ", "a", "", "", 256},
        {"", "loop {", "", "}", "", 256},
        {"", "fn() {", "", "}", "", 256},
        {"", "\"\\(", "1", ")\"", "", 256},
        {"let a: ", "Optional<", "Int", ">", " = 1", 256},
        {"let a: ", "fn() -> ", "Int", "", " = 1", 256},
        {"", "", "1", " + 1", "", 1998},
        {"", "", "a", ".b", "", 1998},
        {"", "", "a", "[0]", "", 1998},
        {"\"", "", "", "\\(a)", "\"", 1997},
        {"", "if a {} else ", "{}", "", "", 1999},
        {"fn() { 1", "", "", " + 1", " }()", 1995},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        const int counts[] = {cases[i].most, cases[i].most + 1, 70000};
        for (size_t j = 0; j < SL_COUNT(counts); j++) {
            sl_buf_printf(&f->text, "fn f() { %s", cases[i].start);
            for (int k = 0; k < counts[j]; k++)
                sl_buf_add_cstr(&f->text, cases[i].before);
            sl_buf_add_cstr(&f->text, cases[i].middle);
            for (int k = 0; k < counts[j]; k++)
                sl_buf_add_cstr(&f->text, cases[i].after);
            parse_within(f, cases[i].end, " }", "");
            const char *found = errors(f, true);
            if (f->diags.error_count != (j > 0) ||
                (j > 0 && !strstr(found, cases[i].most == 256 ? "256" : "2000")))
                fail_msg("case %zu, %d times: %s", i, counts[j], found);
        }
    }
}

static uint32_t next_random(uint64_t *seed, size_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 33) % bound);
}

static void survives_mutation(void **state) {
    fixture *f = *state;
    for (uint64_t round = 0; round < 8000; round++) {
        uint64_t seed = round;
        char text[sizeof every_form];
        size_t length = sizeof text - 1;
        memcpy(text, every_form, sizeof text);
        for (uint32_t edits = 1 + next_random(&seed, 4); edits > 0; edits--) {
            uint32_t size = 1 + next_random(&seed, 8), to = next_random(&seed, length - size);
            memcpy(text + to, every_form + next_random(&seed, length - size), size);
        }
        if (round % 8 == 0)
            text[next_random(&seed, length)] = (char)next_random(&seed, 256);
        if (round % 4 == 1)
            length = next_random(&seed, length);
        parse(f, (sl_str){text, length});
        for (uint32_t i = 0; i < f->diags.list.count; i++) {
            sl_span span = f->diags.list.items[i]->span;
            if (span.start < BASE || span.start > span.end || span.end > BASE + length)
                fail_msg("seed %llu gave a span outside the text", (unsigned long long)round);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(builds_the_tree_of_an_expression),
        TEST(keeps_what_a_declaration_says),
        TEST(explains_a_wrong_statement),
        TEST(explains_a_wrong_declaration),
        TEST(goes_on_at_the_next_declaration),
        TEST(limits_nesting_and_chains),
        TEST(survives_mutation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
