/* check_program.c: times parsing and checking a 10 KiB program against a catalog of a given size.
 * Each round starts with no tool described, so it also pays to import the schemas that it names. */
#include "harness.h"
#include "value/json.h"

enum {
    PROGRAM_BYTES = 10 * 1024,
    NAMED_TOOLS = 10,
    ROUNDS = 200
};

static const char schemas_json[] =
    "{\"input\":{\"type\":\"object\",\"required\":[\"query\"],\"properties\":{"
    "\"query\":{\"type\":\"string\"},\"limit\":{\"type\":\"integer\",\"minimum\":1},"
    "\"state\":{\"type\":\"string\",\"enum\":[\"open\",\"closed\"]}}},"
    "\"output\":{\"type\":\"object\",\"required\":[\"items\",\"total\"],\"properties\":{"
    "\"total\":{\"type\":\"integer\"},\"items\":{\"type\":\"array\",\"items\":{"
    "\"type\":\"object\",\"required\":[\"id\",\"title\",\"score\",\"tags\"],\"properties\":{"
    "\"id\":{\"type\":\"integer\"},\"title\":{\"type\":\"string\"},"
    "\"score\":{\"type\":\"integer\"},\"owner\":{\"type\":[\"string\",\"null\"]},"
    "\"tags\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}}}}}}}}";

/* Repeated until the program is long enough. Each copy reads the one before it. */
#define STEP_FORMAT                                                                                \
    "page_%1$d = server_%3$d.search({ query: step_%2$d.label, limit: 20, state: \"open\" })\n"     \
    "rows_%1$d = for item in page_%1$d.items {\n"                                                  \
    "    skip if item.score < step_%2$d.sum or \"stale\" in item.tags\n"                           \
    "    return { id: item.id, title: text.trim(item.title), weight: item.score * 2 + 1 }\n"       \
    "}\n"                                                                                          \
    "step_%1$d = {\n"                                                                              \
    "    sum: fold sum = 0 for row in rows_%1$d { return sum + row.weight },\n"                    \
    "    label: rows_%1$d[0].title if page_%1$d.total > 0 else \"none\"\n"                         \
    "}\n"

typedef struct search_tool {
    sl_tool tool;
    sl_arena *arena;
    sl_value schemas;
    const sl_schema *parameter;
} search_tool;

static void describe(sl_tool *tool) {
    search_tool *self = SL_CONTAINER_OF(tool, search_tool, tool);
    self->parameter = sl_schema_import(self->arena, *sl_object_get(self->schemas, SL_STR("input")));
    tool->signature = (sl_signature){
        .parameters = &self->parameter,
        .parameter_count = 1,
        .required_count = 1,
        .result = sl_schema_import(self->arena, *sl_object_get(self->schemas, SL_STR("output"))),
    };
}

static void register_tools(sl_catalog *catalog, long count, sl_value schemas, sl_arena *imports) {
    static const sl_adapter adapter = {.describe = describe};
    sl_error error;
    for (long i = 0; i < count; i++) {
        search_tool *self = SL_NEW(&catalog->arena, search_tool);
        const char *name = sl_arena_printf(&catalog->arena, "server_%ld.search", i);
        require((self && name) || sl_error_no_memory(&error), &error);
        sl_str server = {name, strcspn(name, ".")};
        *self = (search_tool){
            .tool = {.name = sl_str_of(name), .server = server, .adapter = &adapter},
            .arena = imports,
            .schemas = schemas,
        };
        require(sl_catalog_add(&error, catalog, &self->tool), &error);
    }
}

static void write_program(sl_buf *text) {
    sl_buf_add_cstr(text, "step_0 = { sum: 0, label: \"start\" }\n");
    int step = 0;
    for (; text->length < PROGRAM_BYTES && !text->failed; step++)
        sl_buf_printf(text, STEP_FORMAT, step + 1, step, step % NAMED_TOOLS);
    sl_buf_printf(text, "return step_%d\n", step);
}

int main(int count, char **arguments) {
    long tool_count = count == 2 ? strtol(arguments[1], NULL, 10) : 0;
    if (tool_count < NAMED_TOOLS) {
        fprintf(stderr, "usage: check_program TOOLS   (at least %d)\n", NAMED_TOOLS);
        return 2;
    }
    sl_workspace workspace = {0};
    sl_ctx cx;
    sl_ctx_init_frozen(&cx, &workspace);
    sl_value schemas;
    require(sl_json_read(&cx, sl_str_of(schemas_json), 0, &schemas), &cx.error);
    sl_catalog catalog = {0};
    sl_arena imports = {0};
    register_tools(&catalog, tool_count, schemas, &imports);
    sl_buf text = {0};
    write_program(&text);

    rl_environment environment = {.catalog = &catalog, .workspace = &workspace};
    double started = now_seconds();
    for (int round = 0; round < ROUNDS; round++) {
        rl_program_free(compile(sl_buf_str(&text), &environment));
        for (int i = 0; i < NAMED_TOOLS; i++)
            catalog.tools.items[i]->is_described = false;
        sl_arena_free(&imports);
        imports = (sl_arena){0};
    }
    report((int64_t)text.length, (now_seconds() - started) / ROUNDS);

    sl_buf_free(&text);
    sl_catalog_free(&catalog);
    sl_ctx_destroy(&cx);
    sl_workspace_free(&workspace);
    return 0;
}
