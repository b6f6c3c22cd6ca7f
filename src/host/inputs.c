#include "host/inputs.h"

static int compare_to_input(const void *name, const void *input) {
    return sl_str_compare(*(const sl_str *)name, ((const sl_input *)input)->name);
}

static bool find_configured(const sl_host *host, sl_str name, size_t *index) {
    const sl_inputs *inputs = &host->config->inputs;
    if (inputs->count == 0)
        return false;
    const sl_input *found =
        bsearch(&name, inputs->items, inputs->count, sizeof(sl_input), compare_to_input);
    if (found)
        *index = (size_t)(found - inputs->items);
    return found;
}

const sl_schema *sl_host_input_schema(sl_host *host, size_t index) {
    if (!host->input_schemas[index]) {
        host->input_schemas[index] =
            sl_schema_of_value(&host->arena, host->config->inputs.items[index].value);
        host->untyped_input_count--;
    }
    return host->input_schemas[index];
}

/* An input that is never named needs no schema. A call's path counts, for `xs.length()`. */
static void type_named_inputs(void *data, rl_expr *expr) {
    sl_host *host = data;
    if (expr->kind == RL_EXPR_NAME || expr->kind == RL_EXPR_CALL) {
        sl_str name = expr->kind == RL_EXPR_NAME ? expr->as.name.text : expr->as.call.path;
        const char *dot = memchr(name.bytes, '.', name.length);
        size_t index;
        if (dot)
            name.length = (size_t)(dot - name.bytes);
        if (find_configured(host, name, &index))
            sl_host_input_schema(host, index);
    }
    if (host->untyped_input_count > 0)
        rl_each_child(expr, type_named_inputs, host);
}

static bool is_taken(const rl_program *program, const sl_bound_inputs *inputs, sl_str name) {
    for (size_t i = 0; i < inputs->count; i++)
        if (sl_str_equal(inputs->declarations[i].name, name))
            return true;
    const rl_block *top = &program->tree->body->as.block;
    for (size_t i = 0; i < top->statements.count; i++) {
        const rl_statement *statement = &top->statements.items[i];
        if (statement->kind == RL_STATEMENT_BINDING && sl_str_equal(statement->binding->name, name))
            return true;
    }
    return false;
}

static void put(rl_program *program, sl_bound_inputs *inputs, size_t index, const sl_input *input) {
    inputs->declarations[index] =
        (rl_input){input->name, sl_schema_of_value(&program->arena, input->value)};
    inputs->values[index] = input->value;
}

bool sl_inputs_bind(sl_host *host, rl_program *program, const sl_execution_options *options,
                    sl_bound_inputs *out) {
    const sl_inputs *configured = &host->config->inputs;
    size_t capacity = configured->count + options->input_count + 1;
    *out = (sl_bound_inputs){SL_NEW_ARRAY(&program->arena, rl_input, capacity),
                             SL_NEW_ARRAY(&program->arena, sl_value, capacity), configured->count};
    if (!out->declarations || !out->values)
        return false;

    /* A name given twice here is declared twice, which the checker reports. */
    for (size_t i = 0; i < options->input_count; i++) {
        const sl_input *input = &options->inputs[i];
        size_t index;
        if (!find_configured(host, input->name, &index) || out->declarations[index].schema)
            index = out->count++;
        put(program, out, index, input);
    }
    if (host->untyped_input_count > 0)
        type_named_inputs(host, program->tree->body);
    for (size_t i = 0; i < configured->count; i++) {
        if (out->declarations[i].schema)
            continue;
        const sl_schema *schema = host->input_schemas[i];
        out->declarations[i] =
            (rl_input){configured->items[i].name, schema ? schema : &sl_schema_any};
        out->values[i] = configured->items[i].value;
    }
    if (options->fallback_input.name.bytes && !is_taken(program, out, options->fallback_input.name))
        put(program, out, out->count++, &options->fallback_input);
    return !program->arena.failed;
}
