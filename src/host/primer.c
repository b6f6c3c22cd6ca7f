#include "host/primer.h"

#include "host/listing.h"
#include "runlet/intrinsics/intrinsics.h"

#define EXAMPLE                                                                                    \
    "```\n"                                                                                        \
    "# fold is sequential and carries a value; break ends it\n"                                    \
    "all = fold acc = { orders: [], cursor: null } for n in list.range(0, 100) {\n"                \
    "  page = shop.list_orders({ cursor: acc.cursor })  # a null optional is left out\n"           \
    "  orders = acc.orders + page.orders\n"                                                        \
    "  break { orders, cursor: null } if not (\"next\" in page)\n"                                 \
    "  return { orders, cursor: page.next }\n"                                                     \
    "}\n"                                                                                          \
    "# for is concurrent and gives a list; skip filters\n"                                         \
    "return for order in all.orders {\n"                                                           \
    "  skip if order.total < 100 or order.paid\n"                                                  \
    "  note = order.note if \"note\" in order else \"none\"  # an absent key fails: guard it\n"    \
    "  return boundary {  # report each item, so one failure spoils no other\n"                    \
    "    sent = shop.remind({ id: order.id, text: \"Unpaid. Note: \" + note })\n"                  \
    "    return { id: order.id, receipt: sent.receipt }\n"                                         \
    "  } catch err {\n"                                                                            \
    "    return { id: order.id, error: err.message }\n"                                            \
    "  }\n"                                                                                        \
    "}\n"                                                                                          \
    "```\n"

const char sl_first_lesson[] = EXAMPLE
    "The program and each block end in one `return`; there is no early return. A name is bound "
    "once. if, for and fold are expressions: bind or return them. There are no functions, "
    "methods, while, ! or &&: write not, and, or.\n"
    "Calls run concurrently, but a write keeps its written order with its server's other calls. "
    "Across servers: r = after w { return b.read({}) }. A read that nothing uses never runs.\n"
    "o[key], xs[-1] and { [key]: v } work; + also joins lists and merges objects. err has code and "
    "message.\n"
    "Built in: list.length sort sort_by slice range; text.length lower upper trim split join "
    "replace slice starts_with ends_with; regex.test find_all captures replace split; json.parse "
    "encode; number.round floor ceil parse; time.parse format. `x in list/object/string` tests "
    "membership. `now` is Unix ms.\n";

static const char language[] =
    "# Runlet\n"
    "A program is `name = expression` lines, then one `return`. It is checked against the tools' "
    "schemas before anything runs. Call a tool as server.tool({ key: value }).\n" EXAMPLE "\n"
    "Values: null, true, 1, 1.5, \"text\", [1, 2], { a: 1, b, [key]: 2, \"odd-key\": 3 }. All are "
    "immutable. Read o.a, o[\"odd-key\"], xs[0], xs[-1]. An absent key or index fails; it is never "
    "null.\n"
    "Operators: + - * / % == != < <= > >= in, not, and, or. + also joins text with any value but "
    "null, joins lists, and merges objects. / always gives a Number. Conditions must be Booleans. "
    "Write not (a == b) and not (x in xs). Break a long line after an operator, not before it.\n"
    "Choice: a if c else b, or if c { return a } else if d { return b } else { return e }. Without "
    "else the value is null. Every block ends in `return`, and there is no early return.\n"
    "Map and filter: for x in xs { skip if x < 0; return x * 2 }. Over an object, x is { key, "
    "value }.\n"
    "Sum: fold n = 0 for x in xs { return n + x }. Flatten: fold a = [] for xs in lists { return a "
    "+ xs }.\n"
    "Group: fold g = {} for x in xs { return g + { [x.k]: (g[x.k] if x.k in g else []) + [x] } }.\n"
    "There are no functions, methods, while loops or reassignment.\n"
    "Order: independent calls run concurrently, but within a block a write keeps its written order "
    "with the other calls to its server. To wait for w on another server: after w { return "
    "s.read({}) }. The iterations of a for overlap: for writes in sequence, use fold. A "
    "write always runs (`_ = s.write({})` drops its result); a read that nothing uses never does.\n"
    "Failure: assert(c, \"why\") holds back all that follows it. fail(\"CODE\", \"why\") raises. "
    "boundary retry 2 { return … } catch err { return … } catches; err has code and message. "
    "Nothing is undone.\n"
    "Results: a tool that returns Any gives parsed JSON, or else its text; return a sample to see "
    "its shape. JSON inside a String field needs json.parse. Return only what you need.\n"
    "Patterns are strings, with no lookaround: \"\\d+\", but \"\\\\b\" for a word boundary.\n"
    "Inputs are read by name. `now` is the time in Unix milliseconds.\n"
    "\n"
    "# Built in\n";

void sl_write_primer(sl_buf *out) {
    sl_buf_add_cstr(out, language);
    for (size_t i = 0; i < rl_intrinsic_count; i++) {
        sl_write_intrinsic(out, &rl_intrinsics[i]);
        sl_buf_add_char(out, '\n');
    }
}
