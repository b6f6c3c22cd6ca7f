#include "host/staal/arguments.h"

#include "base/nearest.h"
#include "base/table.h"
#include "host/staal/grants.h"

typedef struct reading {
    const sl_reader *reader;
    const st_core *core;
    const st_function *entry;
    st_arguments *arguments;
    sl_table parameters; /* by name */
    st_section section;
    const st_variable *parameter;
} reading;

static bool refuse_unknown(const reading *r, const sl_path *path) {
    sl_nearest nearest = {.wanted = path->key};
    for (size_t i = 0; i < r->entry->parameters.count; i++)
        if (st_section_of(r->entry->parameters.items[i]) == r->section)
            sl_nearest_offer(&nearest, r->entry->parameters.items[i]->name);
    if (nearest.count == 0)
        return sl_refuse_at(r->reader, path, "%.*s takes no %s", SL_STR_ARG(r->entry->name),
                            st_section_keys[r->section]);
    return sl_refuse_at(r->reader, path, "%.*s has no such parameter; the nearest is \"%.*s\"",
                        SL_STR_ARG(r->entry->name), SL_STR_ARG(nearest.names[0]));
}

static bool refuse_with_type(const reading *r, const sl_path *path, const char *what) {
    sl_buf type = {0};
    st_type_write(&type, r->parameter->type);
    sl_refuse_at(r->reader, path, "%s, since %.*s takes %.*s: %s", what, SL_STR_ARG(r->entry->name),
                 SL_STR_ARG(r->parameter->name), sl_buf_cstr(&type));
    sl_buf_free(&type);
    return false;
}

static bool check_name(void *data, const sl_path *path, const sl_value *value) {
    static const char *const homes[] = {[ST_SECTION_INPUTS] = "belongs in \"inputs\"",
                                        [ST_SECTION_GRANTS] = "belongs in \"grants\"",
                                        [ST_SECTION_SECRETS] = "belongs in \"secrets\""};
    (void)value;
    reading *r = data;
    r->parameter = sl_table_get(&r->parameters, path->key);
    if (!r->parameter)
        return refuse_unknown(r, path);
    st_section home = st_section_of(r->parameter);
    return home == r->section || refuse_with_type(r, path, homes[home]);
}

static bool read_parameter(reading *r, const sl_value sections[ST_SECTIONS]) {
    r->section = st_section_of(r->parameter);
    sl_path section = {NULL, sl_str_of(st_section_keys[r->section])};
    sl_path path = {&section, r->parameter->name};
    const sl_value *value = sl_object_get(sections[r->section], path.key);
    st_arguments *all = r->arguments;
    if (value)
        return st_argument_read(
            &(st_giving){r->reader, r->core, all, &all->tool_names[r->parameter->index]}, &path,
            r->parameter->type, *value, &all->items[r->parameter->index]);
    return r->parameter->default_value || (all->lacks_inputs && r->section == ST_SECTION_INPUTS) ||
           refuse_with_type(r, &path, "is required");
}

bool st_arguments_init(sl_error *error, sl_arena *arena, const st_function *entry,
                       st_arguments *out) {
    size_t count = entry->parameters.count;
    *out =
        (st_arguments){SL_NEW_ARRAY(arena, st_argument, count), SL_NEW_ARRAY(arena, sl_str, count)};
    return !arena->failed || sl_error_no_memory(error);
}

bool st_arguments_read(const sl_reader *reader, const st_core *core, const st_function *entry,
                       const sl_value sections[ST_SECTIONS], st_arguments *arguments) {
    reading r = {reader, core, entry, arguments};
    for (size_t i = 0; i < entry->parameters.count; i++) {
        st_variable *parameter = entry->parameters.items[i];
        void **slot = sl_table_slot(&reader->cx->arena, &r.parameters, parameter->name);
        if (!slot)
            return sl_error_no_memory(reader->error);
        *slot = parameter;
    }
    /* Names first: a misspelt one says more than the parameter that it leaves without a value. */
    for (r.section = 0; r.section < ST_SECTIONS; r.section++)
        if (!sl_read_entries(reader, &(sl_path){NULL, sl_str_of(st_section_keys[r.section])},
                             sections[r.section], check_name, &r))
            return false;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        r.parameter = entry->parameters.items[i];
        if (!read_parameter(&r, sections))
            return false;
    }
    return true;
}
