#include "adapter/mcp/listing.h"

#include "value/json.h"
#include "wire/skim.h"

enum {
    PAGE_LIMIT = 10000,
    MEMORY_LIMIT_BYTES = 1 << 30
};

enum {
    TOOLS,
    NEXT_CURSOR,
    PAGE_MEMBER_COUNT
};

static const sl_json_member page_members[PAGE_MEMBER_COUNT] = {
    [TOOLS] = SL_JSON_MEMBER(SL_JSON_TOP, "tools"),
    [NEXT_CURSOR] = SL_JSON_MEMBER(SL_JSON_TOP, "nextCursor"),
};

enum {
    NAME,
    TITLE,
    DESCRIPTION,
    INPUT_SCHEMA,
    OUTPUT_SCHEMA,
    ANNOTATIONS,
    READ_ONLY, /* the hints come last */
    IDEMPOTENT,
    DESTRUCTIVE,
    OPEN_WORLD,
    TOOL_MEMBER_COUNT
};

static const sl_json_member tool_members[TOOL_MEMBER_COUNT] = {
    [NAME] = SL_JSON_MEMBER(SL_JSON_TOP, "name"),
    [TITLE] = SL_JSON_MEMBER(SL_JSON_TOP, "title"),
    [DESCRIPTION] = SL_JSON_MEMBER(SL_JSON_TOP, "description"),
    [INPUT_SCHEMA] = SL_JSON_MEMBER(SL_JSON_TOP, "inputSchema"),
    [OUTPUT_SCHEMA] = SL_JSON_MEMBER(SL_JSON_TOP, "outputSchema"),
    [ANNOTATIONS] = SL_JSON_MEMBER(SL_JSON_TOP, "annotations"),
    [READ_ONLY] = SL_JSON_MEMBER(ANNOTATIONS, "readOnlyHint"),
    [IDEMPOTENT] = SL_JSON_MEMBER(ANNOTATIONS, "idempotentHint"),
    [DESTRUCTIVE] = SL_JSON_MEMBER(ANNOTATIONS, "destructiveHint"),
    [OPEN_WORLD] = SL_JSON_MEMBER(ANNOTATIONS, "openWorldHint"),
};

sl_mcp_listing *sl_mcp_listing_new(sl_workspace *workspace) {
    sl_mcp_listing *listing = calloc(1, sizeof *listing);
    if (listing) {
        sl_ctx_init_frozen(&listing->cx, workspace);
        sl_digest_begin(&listing->digest);
    }
    return listing;
}

void sl_mcp_listing_free(sl_mcp_listing *listing) {
    for (sl_mcp_listing *older; listing; listing = older) {
        older = listing->older;
        sl_ctx_destroy(&listing->cx);
        free(listing);
    }
}

bool sl_mcp_listings_are_equal(const sl_mcp_listing *one, const sl_mcp_listing *other) {
    sl_digest digests[] = {one->digest, other->digest};
    unsigned char hashes[2][SL_DIGEST_SIZE];
    sl_digest_end(&digests[0], hashes[0]);
    sl_digest_end(&digests[1], hashes[1]);
    return memcmp(hashes[0], hashes[1], SL_DIGEST_SIZE) == 0;
}

/* The text of a raw string, which is padded and lasts; {NULL, 0} for anything else. */
static sl_str text_of(sl_mcp_listing *listing, sl_str raw) {
    sl_value *string = sl_skim_opens_with(raw, '"') ? SL_NEW(&listing->cx.arena, sl_value) : NULL;
    if (!string || !sl_json_read(&listing->cx, raw, SL_JSON_PADDED, string))
        return (sl_str){0};
    return sl_string_of(string);
}

/* Whether this is the first time that the set sees the text, which lasts. */
static bool is_new(sl_mcp_listing *listing, sl_table *set, sl_str text) {
    void **slot = sl_table_slot(&listing->cx.arena, set, text);
    if (!slot || *slot)
        return false;
    *slot = set;
    return true;
}

static void classify(sl_mcp_tool *tool, const sl_str *found) {
    sl_str yes = SL_STR("true"), no = SL_STR("false");
    for (size_t hint = READ_ONLY; hint < TOOL_MEMBER_COUNT; hint++)
        tool->is_annotated |= sl_str_equal(found[hint], yes) || sl_str_equal(found[hint], no);
    if (sl_str_equal(found[READ_ONLY], yes))
        tool->tool.effect = SL_EFFECT_PURE;
    else if (sl_str_equal(found[IDEMPOTENT], yes))
        tool->tool.effect = SL_EFFECT_IDEMPOTENT;
    else
        tool->tool.effect = SL_EFFECT_UNSAFE;
    /* Such a server keeps its own state, and most that do lose updates made side by side. */
    tool->writes_go_alone = !tool->is_annotated || sl_str_equal(found[OPEN_WORLD], no);
    tool->tool.goes_alone = tool->writes_go_alone && tool->tool.effect != SL_EFFECT_PURE;
}

/* Running out of memory shows in the arena. */
static void add_tool(sl_mcp_listing *listing, sl_str entry) {
    sl_arena *arena = &listing->cx.arena;
    sl_str found[TOOL_MEMBER_COUNT];
    (void)sl_json_locate(entry, tool_members, TOOL_MEMBER_COUNT, found);
    sl_digest_text(&listing->digest, entry);
    sl_mcp_tool tool = {.wire_name = text_of(listing, found[NAME]),
                        .cx = &listing->cx,
                        .input_schema = found[INPUT_SCHEMA],
                        .output_schema = found[OUTPUT_SCHEMA]};
    if (tool.wire_name.length == 0) {
        listing->nameless_entries++;
        return;
    }
    if (!is_new(listing, &listing->names, tool.wire_name))
        return;
    sl_str description = text_of(listing, found[DESCRIPTION]);
    if (description.length == 0)
        description = text_of(listing, found[TITLE]);
    tool.tool.description = description.bytes ? description : SL_STR("");
    tool.tool.schema_version = SL_STR("");
    tool.tool.timeout_ms = SL_MCP_CALL_TIMEOUT_MS;
    classify(&tool, found);
    const char *prefix =
        sl_arena_printf(arena, "{\"name\":%.*s,\"arguments\":", SL_STR_ARG(found[NAME]));
    if (prefix) {
        tool.call_prefix = sl_str_of(prefix);
        (void)SL_PUSH(arena, &listing->tools, tool);
    }
}

bool sl_mcp_listing_add_page(sl_mcp_listing *listing, sl_str result, sl_str *cursor) {
    sl_ctx *cx = &listing->cx;
    if (cx->arena.reserved_bytes > MEMORY_LIMIT_BYTES || listing->cursors.count >= PAGE_LIMIT)
        return sl_fail(cx, SL_FAULT_LIMIT, "its list of tools does not end");
    char *kept = sl_arena_take(&cx->arena, result.length + SL_JSON_PADDING);
    if (!kept)
        return sl_error_no_memory(&cx->error);
    memcpy(kept, result.bytes, result.length);
    memset(kept + result.length, 0, SL_JSON_PADDING);

    sl_str found[PAGE_MEMBER_COUNT];
    if (!sl_json_locate((sl_str){kept, result.length}, page_members, PAGE_MEMBER_COUNT, found) ||
        !(sl_skim_opens_with(found[TOOLS], '[') || sl_str_equal(found[TOOLS], SL_STR("null"))))
        return sl_fail(cx, SL_FAULT_BAD_OUTPUT, "its answer to tools/list has no list of `tools`");
    for (sl_str entries = sl_skim_items(found[TOOLS]), entry; sl_skim_next(&entries, &entry);)
        add_tool(listing, entry);

    sl_str next = found[NEXT_CURSOR];
    bool goes_on = sl_skim_is_given(next) && is_new(listing, &listing->cursors, next);
    *cursor = goes_on ? next : SL_STR("");
    return !cx->arena.failed || sl_error_no_memory(&cx->error);
}

bool sl_mcp_listing_spell(sl_mcp_listing *listing, const sl_mcp_settings *settings) {
    size_t count = listing->tools.count;
    sl_str *names = calloc(2 * count + 1, sizeof *names);
    if (!names)
        return false;
    sl_str *paths = names + count;
    for (size_t i = 0; i < count; i++)
        names[i] = listing->tools.items[i].wire_name;
    bool ok = sl_mcp_spell(&listing->cx.arena, settings->name, names, count, settings->is_reserved,
                           paths);
    for (size_t i = 0; i < count; i++) {
        listing->tools.items[i].tool.name = paths[i];
        listing->tools.items[i].tool.server = settings->name;
    }
    free(names);
    return ok;
}

static const sl_schema *import(sl_ctx *cx, sl_str raw) {
    sl_value document;
    if (!sl_skim_opens_with(raw, '{') || !sl_json_read(cx, raw, SL_JSON_PADDED, &document))
        return &sl_schema_any;
    return sl_schema_import(&cx->arena, document);
}

void sl_mcp_describe(sl_tool *described) {
    sl_mcp_tool *tool = SL_CONTAINER_OF(described, sl_mcp_tool, tool);
    tool->parameter = import(tool->cx, tool->input_schema);
    bool is_optional = sl_schema_requires_nothing(tool->parameter);
    tool->tool.signature = (sl_signature){.parameters = &tool->parameter,
                                          .parameter_count = 1,
                                          .required_count = is_optional ? 0 : 1,
                                          .absent_is_empty_object = is_optional,
                                          .result = import(tool->cx, tool->output_schema)};
}
