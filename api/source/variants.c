#include "api/source/variants.h"

#include <stdio.h>
#include <stdlib.h>

struct order {
    const struct source_pass *pass;
    const struct lab_variant *variant;
};

static void destroy_variant(void *item)
{
    struct shared_variant *shared = item;
    executable_destroy(shared->executable);
    ssa_module_destroy(shared->module);
    free(shared);
}

static const void *compile(struct load *load, const struct cache_key *key, void *context)
{
    const struct order *order = context;
    struct source_set *set = order->pass->owner->set;
    if (!LIMIT_CHECK(load->limits, max_shader_variants, ++set->compiled, load->problem)) {
        shader_fault_place(load->problem, order->pass->lab->place);
        return NULL;
    }
    struct lab_context lab = source_context(set);
    struct shared_variant *shared = calloc(1, sizeof *shared);
    if (shared && (shared->module = lab_variant_compile(order->variant, &lab)) &&
        (shared->executable = executable_create(shared->module, load->work->simd, load->jit))) {
        size_t size_bytes = shared->module->size_bytes + executable_size(shared->executable);
        load->jit_refused |= executable_was_refused(shared->executable);
        if (load_reserve(load, size_bytes))
            return load_cache(load, key, shared, size_bytes, destroy_variant);
    }
    if (shared)
        destroy_variant(shared);
    load_failed(load);
    return NULL;
}

const struct shared_variant *source_variant(const struct source_pass *pass, const struct lab_variant *variant)
{
    struct load *load = pass->owner->set->load;
    struct cache_key key = {0};
    lab_variant_key(variant, key.identity);
    snprintf(key.variant, sizeof key.variant, "variant %d", (int)load->work->simd);
    return load_cached_or_made(load, &key, compile, &(struct order){pass, variant});
}
