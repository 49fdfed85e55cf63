#include "opt/specializing.h"

#include "opt/spec_values.h"
#include "passes/encoding/encoding.h"
#include "passes/specialize/specialize.h"

enum { MAX_ROUNDS = 32 };
enum { SPECIALIZING_FOLDS = IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE | IR_FOLD_ALGEBRA };

struct spvopt_prepared {
    IrHeap heap;
    spvopt_module module;
    IrSnapshot *snapshot;
    uint32_t constant_count;
    SpecValue constants[]; /* The ids and sizes in the input, followed by the module's words. */
};

/* No inlining, unrolling or merging: -O does those ahead of time, and drivers after. */
static void remove_what_is_dead(IrUses uses, IrFunction *function)
{
    IrModule *module = uses.module;
    bool again = true;
    for (unsigned round = 0; again && round < MAX_ROUNDS; round++) {
        again = pass_simplify(module, function, SPECIALIZING_FOLDS | PASS_FOLD_BRANCHES);
        if (!again && pass_may_promote(module, function)) {
            function->variable_users = (IrInstVector){};
            again = pass_promote(module, function, PASS_PROMOTE_ALL);
        }
    }
    pass_prune_with_globals(uses, function);
    pass_flatten(module, function, PASS_JOIN_BLOCKS);
}

/* With their last reader gone, the stores to shared memory are dead too. In a single function,
 * pruning has seen that. */
static bool may_free_globals(const IrModule *module)
{
    return module->functions.count > 1 || has_variable_in(module, SpvStorageClassPrivate);
}

/* Returns what is known of the uses of declarations. */
static IrUses tidy_functions(IrModule *module)
{
    for (unsigned round = 0;; round++) {
        IrUses uses = ir_start_uses(module);
        ir_foreach (module->functions, function)
            if (function->entry)
                remove_what_is_dead(uses, function);
        if (round == MAX_ROUNDS || !may_free_globals(module))
            return uses;
        if (!pass_localize_globals(module))
            return ir_start_uses(module);
    }
}

void specialize_module(IrModule *module, const Options *options, const Argument *argument)
{
    set_spec_values(module, argument->values, true);
    pass_fold_spec_constants(module);
    pass_unify_constants(module);
    IrUses uses = tidy_functions(module);
    pass_sweep_by(uses, PASS_SWEEP_ALL, options_preserve(options));
    pass_check_sizes(module);
    pass_settle_local_sizes(module);
}

static spvopt_module run_specializing(spvopt_optimizer *optimizer, spvopt_module input,
                                      SpecValues values, unsigned switches,
                                      const IrSnapshot *snapshot)
{
    static const Flag flag = {
        {.name = "--specialize"}, .step_with = specialize_module, .traits = MOVES_HANDLES};
    Options options;
    options_start(&options, &optimizer->arena);
    options.switches = switches;
    options.environment = optimizer->options.environment;
    options.max_id_bound = optimizer->options.max_id_bound;
    options.snapshot = snapshot;
    ir_push(options.arena, options.steps, (Step){&flag, {.values = values}});
    IrModule *module;
    return run_pipeline(optimizer, &options, input.words, input.word_count * sizeof *input.words,
                        &module);
}

/* The module has been through specialize_module. */
static void note_what_is_done(IrModule *module)
{
    ir_foreach (module->functions, function) {
        pass_note_variable_users(module, function);
        pass_note_dependents(module, function, SPECIALIZING_FOLDS);
    }
}

void prepare_module(spvopt_optimizer *optimizer, IrModule *input, spvopt_module optimized,
                    spvopt_prepared **result)
{
    /* Specializing no constant folds all that depends on none. */
    optimized = run_specializing(optimizer, optimized, (SpecValues){},
                                 SKIP_VALIDATION | PRESERVE_INTERFACE | PRESERVE_BINDINGS |
                                     PRESERVE_SPEC_CONSTANTS,
                                 nullptr);
    SpecValues constants = list_spec_constants(input);
    size_t size = optimized.word_count * sizeof *optimized.words;
    spvopt_prepared *prepared = ir_heap_allocate(
        input->arena->heap, sizeof *prepared + constants.count * sizeof(SpecValue) + size);
    if (!prepared)
        ir_fail(input, "out of memory");
    *prepared = (spvopt_prepared){.heap = input->arena->heap, .module = optimized};
    *result = prepared;
    ir_foreach (constants, constant)
        prepared->constants[prepared->constant_count++] =
            (SpecValue){.id = constant.id, .size = constant.size};
    prepared->module.words = memcpy(prepared->constants + constants.count, optimized.words, size);
    prepared->snapshot = ir_take_snapshot(input->arena, input->scratch, prepared->module.words,
                                          size, note_what_is_done);
}

void spvopt_prepared_destroy(spvopt_prepared *prepared)
{
    if (!prepared)
        return;
    ir_heap_release(prepared->heap, prepared->snapshot);
    ir_heap_release(prepared->heap, prepared);
}

/* In the host's byte order, at any alignment. */
static uint64_t read_bits(const char *bytes, size_t size)
{
    union {
        uint8_t byte;
        uint16_t half;
        uint32_t word;
        uint64_t all;
    } bits = {};
    memcpy(&bits, bytes, size < sizeof bits ? size : sizeof bits);
    return size == 1 ? bits.byte : size == 2 ? bits.half : size == 4 ? bits.word : bits.all;
}

static SpecValues read_entries(IrArena *arena, const spvopt_prepared *prepared,
                               const spvopt_specialization *specialization)
{
    SpecValues values = {};
    for (uint32_t i = 0; specialization && i < specialization->entry_count; i++) {
        spvopt_map_entry entry = specialization->entries[i];
        uint32_t id = entry.constant_id;
        const SpecValue *constant =
            find_spec_value(prepared->constants, prepared->constant_count, id);
        if (!constant)
            ir_raise(arena->failure, "there is no specialization constant %u", id);
        if (entry.size != constant->size)
            ir_raise(arena->failure, "specialization constant %u takes %zu bytes, not %zu", id,
                     constant->size, entry.size);
        if ((uint64_t)entry.offset + entry.size > specialization->data_size)
            ir_raise(arena->failure, "the value of specialization constant %u ends beyond the data",
                     id);
        const char *bytes = (const char *)specialization->data + entry.offset;
        ir_push(arena, values, (SpecValue){.id = id, .bits = read_bits(bytes, entry.size)});
    }
    sort_spec_values(arena, values);
    return values;
}

spvopt_module specialize_prepared(spvopt_optimizer *optimizer, const spvopt_prepared *prepared,
                                  const spvopt_specialization *specialization)
{
    return run_specializing(optimizer, prepared->module,
                            read_entries(&optimizer->arena, prepared, specialization),
                            optimizer->options.switches, prepared->snapshot);
}
