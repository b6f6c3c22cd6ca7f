#include "host/staal/services.h"

#include "staal/core/actions.h"

/* The first that a path lies under performs it. */
static const struct {
    const char *path;
    const sl_service *service;
} families[ST_FAMILY_COUNT] = {{"net.http", &sl_http_service},
                               {"net", &sl_tcp_service},
                               {"fs", &sl_file_service},
                               {"db.sqlite", &sl_sqlite_service},
                               {"db.postgres", &sl_postgres_service},
                               {"ffi", &sl_foreign_service}};

static bool bind_grant(sl_error *error, st_services *services, const st_own_grant *grant,
                       sl_tool *tool) {
    size_t family = 0;
    while (family + 1 < ST_FAMILY_COUNT &&
           !st_path_is_under(grant->type->name, families[family].path))
        family++;
    const sl_service *service = families[family].service;
    if (!services->opened[family] &&
        !service->open(error, &services->access, &services->opened[family]))
        return false;
    *tool = (sl_tool){grant->type->name,
                      .effect = grant->may_repeat ? SL_EFFECT_IDEMPOTENT : grant->type->own->effect,
                      .owner = services->opened[family]};
    grant->argument->tool = tool;
    return service->bind(error, &grant->terms, tool);
}

static bool open_model(sl_error *error, sl_loop *loop, const st_model *model,
                       st_services *services) {
    if (model->provider.dialect
            ? !sl_provider_open(error, loop, &model->provider, &services->provider)
            : !sl_script_open(error, model->responses.items, model->responses.count,
                              &services->script))
        return sl_error_set(error, SL_FAULT_USAGE, "model: %s", error->message);
    services->model = services->script ? sl_script_tools(services->script)
                                       : sl_provider_tools(services->provider);
    return true;
}

bool st_services_open(sl_error *error, sl_loop *loop, st_plan *plan, st_services *services) {
    const st_own_grant *grants = plan->arguments.own_grants.items;
    size_t count = plan->arguments.own_grants.count;
    services->access = plan->settings.access;
    services->access.loop = loop;
    if (count > 0 && !(services->tools = calloc(count, sizeof *services->tools)))
        return sl_error_no_memory(error);
    for (size_t i = 0; i < count; i++)
        if (!bind_grant(error, services, &grants[i], &services->tools[i]))
            return sl_error_set(error, SL_FAULT_USAGE, "%s: %s", grants[i].place, error->message);
    return !plan->settings.has_model || open_model(error, loop, &plan->settings.model, services);
}

void st_services_write_unchecked(const st_plan *plan, sl_buf *out) {
    const char *before = "this run is unchecked: it loaded C code for ";
    for (size_t i = 0; i < plan->arguments.own_grants.count; i++) {
        const st_type *type = plan->arguments.own_grants.items[i].type;
        if (type->performer == ST_BY_FOREIGN) {
            sl_buf_printf(out, "%s%.*s", before, SL_STR_ARG(type->name));
            before = ", ";
        }
    }
}

void st_services_close(st_services *services) {
    for (size_t i = 0; i < ST_FAMILY_COUNT; i++)
        if (services->opened[i])
            families[i].service->close(services->opened[i]);
    sl_script_close(services->script);
    sl_provider_close(services->provider);
    free(services->tools);
}
