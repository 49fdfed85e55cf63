/* Fails each allocation in turn. */
#include <stdlib.h>
#include <string.h>

#include "opt/spvopt.h"
#include "tests/support/support.h"

typedef struct {
    size_t calls, failing_call, live;
} Heap;

static void *allocate(void *context, size_t size)
{
    Heap *heap = context;
    if (++heap->calls == heap->failing_call)
        return nullptr;
    heap->live++;
    /* Nothing may count on fresh memory being zero. */
    void *memory = malloc(size);
    cr_assert(memory);
    return memset(memory, 0xA5, size);
}

static void release(void *context, void *memory)
{
    cr_assert(memory);
    ((Heap *)context)->live--;
    free(memory);
}

typedef bool Job(spvopt_optimizer *optimizer, Module module, spvopt_module *result);

static size_t size_of(Module module)
{
    return module.word_count * sizeof *module.words;
}

static bool optimize_whole(spvopt_optimizer *optimizer, Module module, spvopt_module *result)
{
    return spvopt_add_flag(optimizer, "-O") && spvopt_add_flag(optimizer, "--report=json") &&
           spvopt_run(optimizer, module.words, size_of(module), result);
}

static bool split(spvopt_optimizer *optimizer, Module module, spvopt_module *result)
{
    spvopt_parts parts;
    if (!spvopt_add_flag(optimizer, "-Os") ||
        !spvopt_split(optimizer, module.words, size_of(module), &parts))
        return false;
    *result = parts.items[parts.count - 1].module;
    return true;
}

static bool specialize(spvopt_optimizer *optimizer, Module module, spvopt_module *result)
{
    spvopt_prepared *prepared = nullptr;
    bool succeeded = spvopt_add_flag(optimizer, "-O") &&
                     spvopt_prepare(optimizer, module.words, size_of(module), &prepared) &&
                     spvopt_specialize(optimizer, prepared, &(spvopt_specialization){}, result);
    spvopt_prepared_destroy(prepared);
    return succeeded;
}

static bool link_stages(spvopt_optimizer *optimizer, Module module, spvopt_module *result)
{
    Module next = load_module(module.env, "dxc/interface/costly-unread-outputs.ps.raw.spv");
    return spvopt_set_neighbour(optimizer, SPVOPT_NEXT_STAGE, next.words, size_of(next)) &&
           spvopt_add_interface_splitting(optimizer) && optimize_whole(optimizer, module, result);
}

/* After a failure, the same optimizer must give what one without failures gives. */
static void fail_each_allocation(Job *job, const char *path)
{
    skip_without_current_packages();
    Module module = load_module("vulkan1.3", path);
    spvopt_optimizer *reference = spvopt_create();
    spvopt_module expected, result;
    cr_assert(job(reference, module, &expected), "%s", spvopt_error(reference));
    for (size_t failing_call = 1;; failing_call++) {
        Heap heap = {.failing_call = failing_call};
        spvopt_optimizer *optimizer =
            spvopt_create_with_allocator(&(spvopt_allocator){allocate, release, &heap});
        cr_assert_eq(!optimizer, failing_call == 1);
        if (!optimizer)
            continue;
        bool succeeded = job(optimizer, module, &result);
        cr_assert_eq(succeeded, heap.calls < failing_call);
        if (!succeeded) {
            assert_contains(spvopt_error(optimizer), "out of memory");
            spvopt_reset(optimizer);
            cr_assert(job(optimizer, module, &result));
        }
        cr_assert_eq(result.word_count, expected.word_count);
        cr_assert_arr_eq(result.words, expected.words, result.word_count * sizeof *result.words);
        spvopt_destroy(optimizer);
        cr_assert_eq(heap.live, 0);
        if (succeeded) {
            cr_assert_gt(failing_call, 4);
            break;
        }
    }
    spvopt_destroy(reference);
}

Test(allocator, fails_while_optimizing)
{
    fail_each_allocation(optimize_whole, "dxc/engine/path-tracer.raw.spv");
}

Test(allocator, fails_while_splitting)
{
    fail_each_allocation(split, "dxc/interface/library-compute-kernels.raw.spv");
}

Test(allocator, fails_while_specializing)
{
    fail_each_allocation(specialize, "dxc/engine/uber-material.raw.spv");
}

Test(allocator, fails_while_linking_stages)
{
    fail_each_allocation(link_stages, "dxc/interface/costly-unread-outputs.vs.raw.spv");
}
