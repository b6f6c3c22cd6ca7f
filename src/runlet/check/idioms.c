/* idioms.c: how Runlet does what other languages have functions for. */
#include <ctype.h>

#include "runlet/check/checker.h"
#include "runlet/intrinsics/intrinsics.h"

enum {
    MAX_WORD_BYTES = 24
};

/* Words are in lower case without `_`, each between spaces. */
static const struct {
    const char *words, *intrinsics[3];
} synonyms[] = {
    {" len length size ", {"list.length", "text.length"}},
    {" count ", {"list.length"}},
    {" lower lowercase tolower tolowercase downcase ", {"text.lower"}},
    {" upper uppercase toupper touppercase upcase ", {"text.upper"}},
    {" trim strip ", {"text.trim"}},
    {" startswith hasprefix ", {"text.starts_with"}},
    {" endswith hassuffix ", {"text.ends_with"}},
    {" slice ", {"list.slice", "text.slice"}},
    {" substring substr ", {"text.slice"}},
    {" split ", {"text.split", "regex.split"}},
    {" join ", {"text.join"}},
    {" replace replaceall gsub ", {"text.replace", "regex.replace"}},
    {" test matches ismatch ", {"regex.test"}},
    {" match search exec captures ", {"regex.captures"}},
    {" findall matchall ", {"regex.find_all"}},
    {" sort sorted ", {"list.sort", "list.sort_by"}},
    {" sortby orderby ", {"list.sort_by"}},
    {" range ", {"list.range"}},
    {" parse ", {"json.parse", "number.parse", "time.parse"}},
    {" loads decode parsejson fromjson ", {"json.parse"}},
    {" stringify dumps encode tojson ", {"json.encode"}},
    {" parseint parsefloat tonumber number float ", {"number.parse"}},
    {" int toint ", {"number.parse", "number.floor"}},
    {" round ", {"number.round"}},
    {" floor ", {"number.floor"}},
    {" ceil ", {"number.ceil"}},
    {" toisostring isoformat strftime ", {"time.format"}},
};

static const struct {
    const char *words, *advice;
} recipes[] = {
    {" sum total reduce ", "write a fold: `fold total = 0 for x in xs { return total + x }`"},
    {" avg average mean ",
     "write `(fold total = 0 for x in xs { return total + x }) / list.length(xs)`"},
    {" map pluck foreach each ", "write a loop: `for x in xs { return x.name }`"},
    {" filter where select reject ", "write a loop: `for x in xs { skip if not x.ok; return x }`"},
    {" find ", "write `fold found = null for x in xs { break x if x.ok; return found }`"},
    {" any some ", "write `true in (for x in xs { return x.ok })`"},
    {" all every ", "write `not (false in (for x in xs { return x.ok }))`"},
    {" contains includes has haskey hasownproperty indexof exists ",
     "use `in`: `part in s`, `x in xs` or `key in o`"},
    {" keys ", "write `for entry in o { return entry.key }`"},
    {" values ", "write `for entry in o { return entry.value }`"},
    {" entries items pairs ", "`for entry in o { return entry }` gives each `{ key, value }`"},
    {" get getordefault ", "write `o[key] if key in o else fallback`"},
    {" append push add concat extend ", "use `+`, which makes a new list: `xs + [x]`"},
    {" merge assign update put ", "use `+`, which makes a new object: `o + { [key]: value }`"},
    {" flatten flat flatmap ", "write `fold all = [] for xs in lists { return all + xs }`"},
    {" unique uniq distinct dedupe set ",
     "write `fold kept = [] for x in xs { skip if x in kept; return kept + [x] }`"},
    {" groupby group ", "write `fold by = {} for x in xs "
                        "{ return by + { [x.k]: (by[x.k] if x.k in by else []) + [x] } }`"},
    {" reverse reversed ", "write `for i in list.range(0, list.length(xs)) { return xs[-1 - i] }`"},
    {" enumerate zip ", "loop over positions: `for i in list.range(0, list.length(xs)) { … }`"},
    {" min ", "write `a if a < b else b`, or `list.sort(xs)[0]`"},
    {" max ", "write `a if a > b else b`, or `list.sort(xs)[-1]`"},
    {" abs ", "write `x if x >= 0 else -x`"},
    {" first head ", "write `xs[0]`"},
    {" last ", "write `xs[-1]`"},
    {" take limit ", "write `list.slice(xs, 0, n)`"},
    {" isempty empty ", "write `xs == []`, `s == \"\"` or `o == {}`"},
    {" str string tostring format tofixed ", "`+` turns a value into text: `\"total: \" + x`"},
    {" now today date time ",
     "a program has no clock: the time comes in as an input, such as `now`"},
    {" random uuid hash ", "a program has no random numbers or hashes: pass them in as inputs"},
    {" print println log ", "a program prints nothing: put the value in its result"},
    {" error throw raise ", "write `fail(\"CODE\", \"message\")`"},
    {" sleep wait ", "a program cannot sleep; `after a { return … }` waits for `a`"},
};

rl_idiom rl_idiom_for(sl_str name) {
    rl_idiom idiom = {0};
    char word[MAX_WORD_BYTES + sizeof "  "] = " ";
    if (name.length > MAX_WORD_BYTES)
        return idiom;
    size_t length = 1;
    for (size_t i = 0; i < name.length; i++)
        if (name.bytes[i] != '_')
            word[length++] = (char)tolower((unsigned char)name.bytes[i]);
    word[length] = ' ';
    for (size_t i = 0; i < SL_COUNT(synonyms); i++) {
        const char *const *names = synonyms[i].intrinsics;
        for (size_t j = 0; j < SL_COUNT(synonyms[i].intrinsics) && names[j]; j++)
            if (strstr(synonyms[i].words, word))
                idiom.intrinsics[j] = rl_intrinsic_find(sl_str_of(names[j]));
    }
    for (size_t i = 0; i < SL_COUNT(recipes); i++)
        if (strstr(recipes[i].words, word))
            idiom.advice = recipes[i].advice;
    return idiom;
}

bool rl_advise_idiom(rl_checker *c, sl_diag *diag, rl_idiom idiom) {
    for (size_t i = 0; idiom.intrinsics[i]; i++)
        rl_advise(c, diag, "%s `%s`", i == 0 ? "; use" : " or",
                  rl_shown_intrinsic(c, idiom.intrinsics[i]));
    if (idiom.advice)
        rl_advise(c, diag, "; %s", idiom.advice);
    return idiom.intrinsics[0] || idiom.advice;
}

const char *rl_shown_intrinsic(rl_checker *c, const sl_native *intrinsic) {
    sl_buf text = {0};
    sl_buf_printf(&text, "%s(", intrinsic->name);
    for (unsigned i = 0; i < intrinsic->parameter_count; i++)
        sl_buf_printf(&text, "%s%s%s", i > 0 ? ", " : "", intrinsic->parameter_names[i],
                      i < intrinsic->required_count ? "" : "?");
    sl_buf_add_char(&text, ')');
    const char *shown = rl_shown(c, sl_buf_str(&text));
    sl_buf_free(&text);
    return shown;
}
