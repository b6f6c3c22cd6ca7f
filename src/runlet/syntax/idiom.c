/* idiom.c: recognises what other languages write, and gives the Runlet spelling.
 * Only a token that the grammar has refused comes here, so none of this can turn a valid program
 * away. The code and the place stay those of that token, unless a rule says otherwise. */
#include "runlet/syntax/parser.h"

#define NO_FUNCTIONS                                                                               \
    "Runlet has no functions: write the body where it is used. For `f = fun(x) { return x * 2 }` " \
    "and `f(n)`, write `n * 2`; to apply it to a list, `for x in xs { return x * 2 }`"
#define NO_UPDATES                                                                                 \
    "a binding never changes: give the new value a new name, or carry it through `fold total = 0 " \
    "for x in xs { return total + x }`"
#define NO_WHILE                                                                                   \
    "Runlet has only `for` and `fold`: write `fold state = seed for i in list.range(0, 100) { "    \
    "break state if done; return next }`"
#define NO_DECLARATION "a binding needs no keyword: write `name = value`"
#define NO_THROW                                                                                   \
    "raise a failure with `_ = fail(\"CODE\", \"message\")`, or use `assert(condition)`"
#define NO_SWITCH "choose with `a if x == 1 else b if x == 2 else c`"
#define NO_IMPORT "there are no imports: call tools and intrinsics by their dotted names"
#define ELSE_IF "write `else if`"
#define STRAIGHT_QUOTES "strings take straight quotes: \"...\" or '...'"
#define JOIN_TEXT "strings have no interpolation: join the parts with `+`, as in `\"id \" + id`"

typedef struct sign_idiom {
    const char *text, *message;
    const char *replacement; /* for the text, or up to and including `closer` */
    const char *closer;
} sign_idiom;

/* Of two that start alike, the longer comes first. A pair with no replacement is of quotes. */
static const sign_idiom signs[] = {
    {"&&", "write `and` for `&&`", " and "},
    {"||", "write `or` for `||`; it takes only Booleans, so a default is `a if a != null else b`",
     " or "},
    {"|>", "there are no pipes: bind each step to a name, or nest the calls"},
    {"&", "write `and` for `&`; there are no bitwise operators", " and "},
    {"|", "write `or` for `|`; there are no bitwise operators, pipes or closures", " or "},
    {"===", "write `==` for `===`; it never converts", "=="},
    {"!==", "write `!=` for `!==`; it never converts", "!="},
    {"<>", "write `!=` for `<>`", "!="},
    {"~=", "write `!=` for `~=`", "!="},
    {"≠", "write `!=` for `≠`", "!="},
    {"≤", "write `<=` for `≤`", "<="},
    {"≥", "write `>=` for `≥`", ">="},
    {"×", "write `*` for `×`", "*"},
    {"−", "write the ASCII `-` for the minus sign U+2212", "-"},
    {"–", "write the ASCII `-` for the dash U+2013", "-"},
    {":=", "write `=` for `:=`", "="},
    {"??", "there is no `??`: write `a if a != null else b`, or `o.k if \"k\" in o else b` for a "
           "key that may be absent"},
    {"?.", "there is no `?.`: write `o.k if o != null else null`, or `o.k if \"k\" in o else "
           "null` for a key that may be absent"},
    {"+=", "there is no `+=`, since " NO_UPDATES},
    {"-=", "there is no `-=`, since " NO_UPDATES},
    {"*=", "there is no `*=`, since " NO_UPDATES},
    {"/=", "there is no `/=`, since " NO_UPDATES},
    {"++", "there is no `++`: `+` joins text and lists, and " NO_UPDATES},
    {"**", "there is no `**`: multiply for a power, and merge objects with `a + b`"},
    {"...", "there is no spread: merge objects with `a + { k: v }`, and lists with `xs + [x]`"},
    {"..", "there is no `..`: join text with `+`, and count with `list.range(start, end)`"},
    {"/*", "a comment starts with `#` or `//`, and ends with its line", "", "*/"},
    {"\\", "a backslash does not continue a line: end the line with the operator instead"},
    {"`", "strings take \"...\" or '...', not backticks, and " JOIN_TEXT, NULL, "`"},
    {"“", STRAIGHT_QUOTES, NULL, "”"},
    {"”", STRAIGHT_QUOTES, NULL, "”"},
    {"‘", STRAIGHT_QUOTES, NULL, "’"},
    {"’", STRAIGHT_QUOTES, NULL, "’"},
};

typedef enum word_place {
    WORD_LEADS,  /* it starts a statement, and what follows it was refused */
    WORD_BEFORE, /* likewise, anywhere */
    WORD_REFUSED /* it was refused itself, or leads */
} word_place;

typedef struct word_idiom {
    const char *word;
    word_place place;
    const char *message, *replacement;
} word_idiom;

static const word_idiom words[] = {
    {"let", WORD_LEADS, NO_DECLARATION, ""},
    {"const", WORD_LEADS, NO_DECLARATION, ""},
    {"var", WORD_LEADS, NO_DECLARATION, ""},
    {"local", WORD_LEADS, NO_DECLARATION, ""},
    {"while", WORD_BEFORE, NO_WHILE},
    {"loop", WORD_LEADS, NO_WHILE},
    {"do", WORD_LEADS, NO_WHILE},
    {"try", WORD_BEFORE, "write `result = boundary { return ... } catch err { return ... }`"},
    {"throw", WORD_LEADS, NO_THROW},
    {"raise", WORD_LEADS, NO_THROW},
    {"switch", WORD_BEFORE, NO_SWITCH},
    {"match", WORD_LEADS, NO_SWITCH},
    {"import", WORD_LEADS, NO_IMPORT},
    {"from", WORD_LEADS, NO_IMPORT},
    {"await", WORD_BEFORE, "there is no `await`: using a value waits for it", ""},
    {"new", WORD_BEFORE, "there are no classes: write an object literal, or call an intrinsic"},
    {"typeof", WORD_BEFORE, "compare the value, as in `x == null`, or test a key with `in`"},
    {"elif", WORD_REFUSED, ELSE_IF, "else if "},
    {"elsif", WORD_REFUSED, ELSE_IF, "else if "},
    {"elseif", WORD_REFUSED, ELSE_IF, "else if "},
    {"is", WORD_REFUSED, "compare with `==` or `!=`, as in `x == null`"},
    {"unless", WORD_REFUSED, "write `if not (condition)`"},
    {"then", WORD_REFUSED, "write `a if condition else b`, or `if condition { return a }`"},
};

static const char *const function_words[] = {"fun", "function", "func", "fn",
                                             "def", "lambda",   "async"};

static bool text_is(const rl_parser *p, sl_span span, const char *text) {
    return sl_str_equal(rl_text(p, span), sl_str_of(text));
}

static bool text_is_at(const rl_parser *p, uint32_t offset, const char *text) {
    return sl_str_starts_with(rl_text_from(p, offset), sl_str_of(text));
}

static bool contains(sl_str text, const char *part) {
    return memmem(text.bytes, text.length, part, strlen(part)) != NULL;
}

/* The next place of `text`, from `offset` on; an empty span if there is none. */
static sl_span find(const rl_parser *p, uint32_t offset, const char *text) {
    sl_str rest = rl_text_from(p, offset);
    const char *found = memmem(rest.bytes, rest.length, text, strlen(text));
    uint32_t start = offset + (uint32_t)(found ? (size_t)(found - rest.bytes) : rest.length);
    return (sl_span){start, start + (uint32_t)(found ? strlen(text) : 0)};
}

static bool is_empty(sl_span span) {
    return span.start == span.end;
}

static bool touches_previous(const rl_parser *p) {
    return p->previous.span.end == p->token.span.start && p->previous.kind != RL_TOKEN_SEPARATOR;
}

/* Whether the sign starts at the refused token, or at the one before and reaches into it. */
static bool find_sign(const rl_parser *p, const char *sign, sl_span *span) {
    uint32_t length = (uint32_t)strlen(sign), start = p->previous.span.start;
    if (!touches_previous(p) || start + length <= p->token.span.start ||
        !text_is_at(p, start, sign))
        start = p->token.span.start;
    *span = (sl_span){start, start + length};
    return text_is_at(p, start, sign);
}

/* From the refused token to the end of an idiom. */
static sl_span reaching(const rl_parser *p, uint32_t end) {
    return (sl_span){p->token.span.start, end};
}

static bool say(rl_parser *p, const sl_diag_kind *kind, const char *message) {
    rl_refuse(p, kind, p->token.span, "%s", message);
    return true;
}

/* A copy of the parser that can read on past the refused token. */
static rl_parser start_trial(const rl_parser *p) {
    rl_parser trial = *p;
    trial.is_trial = true;
    trial.scratch = (sl_diags){p->arena};
    rl_advance(&trial);
    return trial;
}

static bool follows_expression(const rl_parser *p) {
    return p->previous.kind != RL_TOKEN_SEPARATOR && !is_empty(p->last_condition) &&
           p->last_condition.end == p->consumed_end;
}

/* `--` is a valid pair of minus signs, so the refusal may come some words later. */
static bool dash_comment(rl_parser *p) {
    sl_span dashes = p->dashes;
    if (text_is_at(p, p->token.span.start, "--"))
        dashes = reaching(p, p->token.span.start + 2);
    else if (is_empty(dashes) || contains(rl_text(p, rl_span_from(p, dashes.end)), "\n")) {
        p->dashes = rl_point(0); /* so that the text after them is searched only once */
        return false;
    }
    rl_refuse(p, &RL1008, dashes, "a comment starts with `#` or `//`, not `--`");
    rl_offer(p, dashes, "#", "replace `--` with `#`");
    return true;
}

static bool code_fence(rl_parser *p, const sl_diag_kind *kind) {
    uint32_t start = p->token.span.start;
    if (!text_is_at(p, start, "```"))
        return false;
    rl_refuse(p, kind, reaching(p, start + 3),
              "this is a Markdown code fence: send the program alone, without the fence lines");
    uint32_t line_end = find(p, start, "\n").end;
    sl_span closer = find(p, line_end, "```");
    sl_str inside = rl_text(p, (sl_span){line_end, closer.start});
    rl_offer(p, reaching(p, closer.end), sl_arena_copy(p->arena, inside), "remove the fence");
    return true;
}

/* The name just before the refused token, or just before the arguments that end there. */
static sl_span word_before(const rl_parser *p) {
    if (p->last_call && p->last_call->span.end == p->previous.span.end)
        return p->last_call->as.call.path_span;
    uint32_t start = p->previous.span.start;
    bool is_field = start > 0 && p->source->text.bytes[start - 1] == '.';
    return p->previous.kind == RL_TOKEN_NAME && !is_field ? p->previous.span : rl_point(0);
}

/* Whether the refused token could go on from a keyword of another language. */
static bool could_follow_keyword(const rl_parser *p) {
    return rl_starts_expression(p->token) ||
           rl_token_is_in(p->token, RL_TOKEN_BIT(COLON) | RL_TOKEN_BIT(RETURN));
}

/* At `=>` or `->`, or in the parameters before one. */
static bool at_arrow(const rl_parser *p) {
    sl_span span;
    if (find_sign(p, "=>", &span) || find_sign(p, "->", &span))
        return true;
    rl_token token = p->token;
    while (rl_token_is_in(token, RL_TOKEN_BIT(COMMA) | RL_TOKEN_BIT(NAME)) &&
           p->bracket.kind == RL_TOKEN_OPEN_PAREN)
        token = rl_token_after(p->source, token, RL_TOKEN_OPEN_PAREN);
    return token.kind == RL_TOKEN_CLOSE_PAREN &&
           text_is_at(p, rl_token_after(p->source, token, RL_TOKEN_END).span.start, "=>");
}

static bool function_definition(rl_parser *p) {
    bool found = at_arrow(p);
    for (size_t i = 0; i < SL_COUNT(function_words) && could_follow_keyword(p); i++)
        found = found || text_is(p, word_before(p), function_words[i]);
    return found && say(p, &RL1008, NO_FUNCTIONS);
}

static void offer_for_pair(rl_parser *p, const sign_idiom *idiom, sl_span opener) {
    sl_span closer = find(p, opener.end, idiom->closer), whole = {opener.start, closer.end};
    sl_str inside = rl_text(p, (sl_span){opener.end, closer.start});
    if (is_empty(closer))
        return;
    if (idiom->replacement)
        rl_offer(p, whole, idiom->replacement, "delete it");
    else if (!contains(inside, "\"") && !contains(inside, "${"))
        rl_offer(p, whole, sl_arena_printf(p->arena, "\"%.*s\"", SL_STR_ARG(inside)),
                 "use straight quotes");
}

/* A word needs blanks around it, but not two. */
static void offer_spaced(rl_parser *p, sl_span span, const char *replacement) {
    sl_str text = sl_str_of(replacement);
    if (text.bytes[0] == ' ' && (span.start == 0 || text_is_at(p, span.start - 1, " ")))
        text = (sl_str){text.bytes + 1, text.length - 1};
    if (text.length == 0)
        span.end += text_is_at(p, span.end, " ");
    else if (text.bytes[text.length - 1] == ' ' && text_is_at(p, span.end, " "))
        text.length--;
    rl_offer(p, span, sl_arena_copy(p->arena, text), text.length ? "replace it" : "delete it");
}

static bool foreign_sign(rl_parser *p, const sl_diag_kind *kind) {
    for (const sign_idiom *idiom = signs; idiom < signs + SL_COUNT(signs); idiom++) {
        sl_span span;
        if (!find_sign(p, idiom->text, &span))
            continue;
        rl_refuse(p, kind, reaching(p, span.end), "%s", idiom->message);
        if (idiom->closer)
            offer_for_pair(p, idiom, span);
        else if (idiom->replacement)
            offer_spaced(p, span, idiom->replacement);
        return true;
    }
    return false;
}

static bool exclamation(rl_parser *p, const sl_diag_kind *kind) {
    if (!text_is(p, p->token.span, "!") || !rl_starts_expression(rl_peek(p)))
        return false;
    say(p, kind,
        "write `not x` for `!x`; it takes only a Boolean, so test for null with `== null`");
    offer_spaced(p, p->token.span, p->previous.kind >= RL_TOKEN_NAME ? " not " : "not ");
    return true;
}

static bool ternary(rl_parser *p, const sl_diag_kind *kind) {
    if (!text_is(p, p->token.span, "?"))
        return false;
    say(p, kind, "write `a if condition else b` for `condition ? a : b`");
    rl_parser trial = start_trial(p);
    uint32_t start = trial.token.span.start;
    if (follows_expression(p) && rl_parse_condition(&trial) && rl_at(&trial, RL_TOKEN_COLON))
        rl_offer(p, (sl_span){p->last_condition.start, trial.token.span.end},
                 sl_arena_printf(p->arena, "%.*s if %.*s else%s",
                                 SL_STR_ARG(rl_text(p, rl_span_from(&trial, start))),
                                 SL_STR_ARG(rl_text(p, p->last_condition)),
                                 text_is_at(p, trial.token.span.end, " ") ? "" : " "),
                 "put the value first");
    return true;
}

static bool not_in(rl_parser *p, const sl_diag_kind *kind) {
    if (!rl_at(p, RL_TOKEN_NOT) || rl_peek(p).kind != RL_TOKEN_IN)
        return false;
    rl_refuse(p, kind, reaching(p, rl_peek(p).span.end), "write `not (a in b)` for `a not in b`");
    rl_parser trial = start_trial(p);
    rl_advance(&trial);
    uint32_t start = trial.token.span.start;
    if (follows_expression(p) && rl_parse_sum(&trial))
        rl_offer(p, rl_span_from(&trial, p->last_operand.start),
                 sl_arena_printf(p->arena, "not (%.*s in %.*s)",
                                 SL_STR_ARG(rl_text(p, p->last_operand)),
                                 SL_STR_ARG(rl_text(p, rl_span_from(&trial, start)))),
                 "negate the whole test");
    return true;
}

static bool foreign_word(rl_parser *p, const sl_diag_kind *kind) {
    sl_span before = could_follow_keyword(p) ? word_before(p) : rl_point(0);
    for (const word_idiom *idiom = words; idiom < words + SL_COUNT(words); idiom++) {
        sl_span span = before;
        if (idiom->place == WORD_REFUSED && text_is(p, p->token.span, idiom->word) &&
            rl_peek(p).kind != RL_TOKEN_ASSIGN)
            span = p->token.span;
        else if (!text_is(p, before, idiom->word) ||
                 (idiom->place != WORD_BEFORE && before.start != p->statement_start))
            continue;
        rl_refuse(p, kind, span, "`%s` is not Runlet: %s", idiom->word, idiom->message);
        if (idiom->replacement && (idiom->replacement[0] || rl_at(p, RL_TOKEN_NAME)))
            offer_spaced(p, span, idiom->replacement);
        return true;
    }
    return false;
}

/* Two tokens with nothing between them, which their author took for one. */
static bool foreign_literal(rl_parser *p, const sl_diag_kind *kind) {
    if (rl_token_is_string(p->previous) && rl_token_is_string(p->token))
        return say(p, kind,
                   "join strings with `+`; one pair of quotes is enough for several lines");
    if (rl_at(p, RL_TOKEN_DOT) && !follows_expression(p) && rl_peek(p).kind == RL_TOKEN_INTEGER) {
        say(p, kind, "a number has digits before its point, as in `0.5`");
        rl_offer(p, rl_point(p->token.span.start), "0", "insert `0`");
        return true;
    }
    if (!touches_previous(p))
        return false;
    if (p->previous.kind == RL_TOKEN_NAME && rl_token_is_string(p->token))
        return say(p, kind, "a string takes no prefix such as `f` or `r`, and " JOIN_TEXT);
    if (!rl_at(p, RL_TOKEN_NAME))
        return false;
    if (rl_token_is_string(p->previous))
        return say(p, kind,
                   "a string ends just before this: write a quote inside it as \\\" or \\', or "
                   "look above for a string that was never closed");
    return rl_token_is_in(p->previous, RL_TOKEN_BIT(INTEGER) | RL_TOKEN_BIT(NUMBER)) &&
           say(p, kind,
               "a number is plain decimal, with no `_`, `0x` or unit, and a name cannot start "
               "with a digit");
}

/* Only where an expression should start. */
static bool foreign_opener(rl_parser *p, const sl_diag_kind *kind) {
    if (follows_expression(p))
        return false;
    if (rl_at(p, RL_TOKEN_RETRY) && rl_peek(p).kind == RL_TOKEN_INTEGER) {
        say(p, kind,
            "`retry` follows `boundary`: `boundary retry 2 { return ... } catch err { return ... "
            "}`");
        rl_offer(p, rl_point(p->token.span.start), "boundary ", "insert `boundary`");
        return true;
    }
    return rl_at(p, RL_TOKEN_SLASH) &&
           rl_token_is_in(p->previous,
                          RL_TOKEN_BIT(COMMA) | RL_TOKEN_BIT(ASSIGN) | RL_TOKEN_BIT(OPEN_PAREN)) &&
           say(p, kind,
               "a pattern or a path is a string: for `/a+/i`, write `regex.test(s, \"(?i)a+\")`");
}

static bool leading_operator(rl_parser *p, const sl_diag_kind *kind) {
    bool joins = rl_is_binary_operator(p->token) ||
                 rl_token_is_in(p->token, RL_TOKEN_BIT(DOT) | RL_TOKEN_BIT(ELSE));
    if (!joins || p->previous.kind != RL_TOKEN_SEPARATOR || is_empty(p->last_condition) ||
        p->last_condition.end != p->consumed_end || rl_peek(p).kind == RL_TOKEN_COLON)
        return false;
    rl_refuse(p, kind, p->token.span,
              "a line that starts with `%.*s` does not continue the one above: join them, or put "
              "the whole expression in parentheses",
              SL_STR_ARG(rl_text(p, p->token.span)));
    rl_offer_joining(p, p->token);
    return true;
}

typedef enum setting {
    IN_SQUARE = 1,
    IN_PARENS = 2,
    AFTER_BARE_EXPRESSION = 4,
    ANYWHERE = 8
} setting;

#define NO_NAMED_ARGUMENTS                                                                         \
    "arguments have no names: a tool takes one object, as in `tool({ name: value })`"

/* What other languages allow after an expression. The first row that fits is taken. */
static const struct {
    rl_token_kind token;
    unsigned settings;
    const char *message, *replacement;
} followers[] = {
    {RL_TOKEN_COLON, IN_SQUARE,
     "there are no slices: write `list.slice(xs, start, end)` or `text.slice(s, start, end)`"},
    {RL_TOKEN_FOR, IN_SQUARE | IN_PARENS,
     "there are no comprehensions: for `[f(x) for x in xs if c]`, write `for x in xs { skip if not "
     "c; return f(x) }`, without the brackets"},
    {RL_TOKEN_COLON, IN_PARENS, NO_NAMED_ARGUMENTS},
    {RL_TOKEN_ASSIGN, IN_PARENS, NO_NAMED_ARGUMENTS "; to compare, write `==`"},
    {RL_TOKEN_COLON, AFTER_BARE_EXPRESSION,
     "a binding is `name = value`, with no type; for a block that gives an object, write `{ return "
     "{ key: value } }`"},
    {RL_TOKEN_ASSIGN, AFTER_BARE_EXPRESSION,
     "only a plain name can be bound, and values never change: for `o.k = v`, write `updated = o + "
     "{ k: v }`; for `[a, b] = pair`, write `a = pair[0]`"},
    {RL_TOKEN_COMMA, AFTER_BARE_EXPRESSION,
     "a statement binds one name: for `a, b = pair`, write `a = pair[0]`; for a block that gives "
     "an object, write `{ return { a, b } }`"},
    {RL_TOKEN_ASSIGN, ANYWHERE,
     "`=` binds a name at the start of a statement; to compare, write `==`", "=="},
};

static bool foreign_follower(rl_parser *p, const sl_diag_kind *kind) {
    bool starts_slice = p->previous.kind == RL_TOKEN_OPEN_SQUARE && rl_at(p, RL_TOKEN_COLON);
    if (!follows_expression(p) && !starts_slice)
        return false;
    unsigned settings = ANYWHERE | (p->bracket.kind == RL_TOKEN_OPEN_SQUARE ? IN_SQUARE : 0) |
                        (p->bracket.kind == RL_TOKEN_OPEN_PAREN ? IN_PARENS : 0) |
                        (p->last_condition.start == p->statement_start ? AFTER_BARE_EXPRESSION : 0);
    for (size_t i = 0; i < SL_COUNT(followers); i++) {
        if (!rl_at(p, followers[i].token) || !(followers[i].settings & settings))
            continue;
        say(p, kind, followers[i].message);
        if (followers[i].replacement)
            offer_spaced(p, p->token.span, followers[i].replacement);
        return true;
    }
    return false;
}

bool rl_refuse_idiom(rl_parser *p, const sl_diag_kind *kind) {
    return dash_comment(p) || code_fence(p, kind) || function_definition(p) ||
           foreign_sign(p, kind) || exclamation(p, kind) || ternary(p, kind) ||
           foreign_word(p, kind) || not_in(p, kind) || foreign_literal(p, kind) ||
           foreign_opener(p, kind) || leading_operator(p, kind) || foreign_follower(p, kind);
}
