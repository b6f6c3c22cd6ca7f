/* rules.h: the config's `tools`: which tools an entry covers, and what it does to them.
 * Every entry that matches applies, and where two disagree the more cautious one wins. */
#ifndef SL_HOST_RULES_H
#define SL_HOST_RULES_H

#include "adapter/mcp/client.h"
#include "host/allowance.h"

typedef struct sl_rule {
    sl_str pattern; /* a name, a `*` pattern or "@writes" */
    bool covers_writes;
    int effect;                      /* -1 if it gives none */
    int64_t concurrency, timeout_ms; /* 0 if it gives none */
    bool deny, approve;
    sl_tool_limit limit; /* its grant may have no limits */
} sl_rule;

typedef SL_VEC(sl_rule) sl_rules;

/* The rules live in the reader's context. */
bool sl_rules_read(const sl_reader *reader, sl_value entries, sl_rules *rules);

/* An entry may spell a server, and a tool, as programs do or as the server's own side does. */
typedef struct sl_server_names {
    sl_str in_programs, in_config;
} sl_server_names;

/* Whether any tool that such a server might have would match. */
bool sl_rule_may_cover(const sl_rule *rule, sl_server_names server);

/* Sets the tool's class, concurrency, time-out and limits, which live in the arena, and matched[i]
 * for each rule that covers it. Fails if an entry for this tool alone would refuse every call. */
bool sl_rules_apply(sl_error *error, sl_arena *arena, const sl_rules *rules, sl_server_names server,
                    sl_mcp_tool *tool, bool *matched, bool *is_denied);

/* "pure", "idempotent" and so on. */
const char *sl_effect_name(sl_effect_class effect);

#endif
