#include <stdio.h>

#include "ir/reader.h"
#include "opt/library.h"
#include "opt/specializing.h"

spvopt_optimizer *spvopt_create(void)
{
    return spvopt_create_with_allocator(nullptr);
}

spvopt_optimizer *spvopt_create_with_allocator(const spvopt_allocator *allocator)
{
    IrHeap heap = {};
    if (allocator)
        heap = (IrHeap){allocator->allocate, allocator->release, allocator->context};
    spvopt_optimizer *optimizer = ir_heap_allocate(heap, sizeof *optimizer);
    if (!optimizer)
        return nullptr;
    memset(optimizer, 0, sizeof *optimizer);
    optimizer->settings = optimizer->arena = optimizer->scratch = optimizer->results =
        (IrArena){.failure = &optimizer->failure, .heap = heap};
    options_start(&optimizer->options, &optimizer->settings);
    return optimizer;
}

void spvopt_destroy(spvopt_optimizer *optimizer)
{
    if (!optimizer)
        return;
    spvopt_reset(optimizer);
    validator_free(&optimizer->validator);
    ir_arena_free(&optimizer->settings);
    ir_arena_free(&optimizer->arena);
    ir_arena_free(&optimizer->scratch);
    ir_arena_free(&optimizer->results);
    ir_heap_release(optimizer->arena.heap, optimizer);
}

void spvopt_reset(spvopt_optimizer *optimizer)
{
    spvopt_set_neighbour(optimizer, SPVOPT_PREVIOUS_STAGE, nullptr, 0);
    spvopt_set_neighbour(optimizer, SPVOPT_NEXT_STAGE, nullptr, 0);
    spvopt_set_log(optimizer, nullptr, nullptr);
    ir_arena_release(&optimizer->settings, (IrArenaMark){});
    options_start(&optimizer->options, &optimizer->settings);
}

bool spvopt_add_flag(spvopt_optimizer *optimizer, const char *flag)
{
    if (setjmp(optimizer->failure.jump))
        return false;
    const char *warning = options_add_flag(&optimizer->options, flag);
    if (warning && optimizer->log)
        optimizer->log(optimizer->log_context,
                       ir_format(&optimizer->settings, "spvopt: warning: %s\n", warning));
    return true;
}

void spvopt_set_log(spvopt_optimizer *optimizer, spvopt_log_function *log, void *context)
{
    optimizer->log = log;
    optimizer->log_context = context;
}

void forget_last_run(spvopt_optimizer *optimizer)
{
    ir_arena_release(&optimizer->arena, (IrArenaMark){});
    ir_arena_release(&optimizer->scratch, (IrArenaMark){});
    ir_arena_release(&optimizer->results, (IrArenaMark){});
    optimizer->report = optimizer->current_part = nullptr;
}

static bool run(spvopt_optimizer *optimizer, const void *bytes, size_t size, spvopt_parts *result)
{
    forget_last_run(optimizer);
    if (!setjmp(optimizer->failure.jump)) {
        *result = run_library(optimizer, bytes, size);
        return true;
    }
    if (optimizer->current_part) {
        IrFailure cause = optimizer->failure;
        snprintf(optimizer->failure.message, sizeof cause.message, "%.290s%.3800s",
                 optimizer->current_part, cause.message);
    }
    return false;
}

bool spvopt_run(spvopt_optimizer *optimizer, const void *bytes, size_t size, spvopt_module *result)
{
    spvopt_parts parts;
    optimizer->options.splits = false;
    if (!run(optimizer, bytes, size, &parts))
        return false;
    *result = parts.items[0].module;
    return true;
}

bool spvopt_split(spvopt_optimizer *optimizer, const void *bytes, size_t size, spvopt_parts *result)
{
    optimizer->options.splits = true;
    return run(optimizer, bytes, size, result);
}

bool spvopt_set_neighbour(spvopt_optimizer *optimizer, spvopt_neighbour which, const void *bytes,
                          size_t size)
{
    Neighbour *neighbour = &optimizer->options.neighbours[which == SPVOPT_NEXT_STAGE];
    ir_heap_release(optimizer->arena.heap, neighbour->bytes);
    *neighbour = (Neighbour){};
    forget_last_run(optimizer);
    if (!bytes)
        return true;
    if (setjmp(optimizer->failure.jump))
        return false;
    /* Now, when the caller knows which file is at fault. */
    ir_read(&optimizer->arena, &optimizer->scratch, bytes, size);
    void *copy = ir_heap_allocate(optimizer->arena.heap, size);
    if (!copy)
        ir_raise(&optimizer->failure, "out of memory");
    *neighbour = (Neighbour){memcpy(copy, bytes, size), size};
    return true;
}

bool spvopt_prepare(spvopt_optimizer *optimizer, const void *bytes, size_t size,
                    spvopt_prepared **prepared)
{
    spvopt_module optimized;
    if (!spvopt_run(optimizer, bytes, size, &optimized))
        return false;
    *prepared = nullptr;
    if (setjmp(optimizer->failure.jump)) {
        spvopt_prepared_destroy(*prepared);
        *prepared = nullptr;
        return false;
    }
    prepare_module(optimizer, ir_read(&optimizer->arena, &optimizer->scratch, bytes, size),
                   optimized, prepared);
    return true;
}

bool spvopt_specialize(spvopt_optimizer *optimizer, const spvopt_prepared *prepared,
                       const spvopt_specialization *specialization, spvopt_module *result)
{
    forget_last_run(optimizer);
    if (setjmp(optimizer->failure.jump))
        return false;
    *result = specialize_prepared(optimizer, prepared, specialization);
    return true;
}

const char *spvopt_report(const spvopt_optimizer *optimizer)
{
    return optimizer->report;
}

const char *spvopt_error(const spvopt_optimizer *optimizer)
{
    return optimizer->failure.message;
}

const char *spvopt_version(void)
{
    return "0.1.0";
}
