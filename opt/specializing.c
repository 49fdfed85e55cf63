/* Once their names are resolved, values are kept sorted by id. */
#include "opt/specializing.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "ir/notes.h"
#include "opt/arguments.h"
#include "passes/encoding/encoding.h"
#include "passes/specialize/specialize.h"

enum { MAX_ROUNDS = 32, BOOLEAN_SIZE = 4 };

struct spvopt_prepared {
    IrHeap heap;
    spvopt_module module;
    uint32_t constant_count;
    SpecValue constants[]; /* The ids and sizes in the input, followed by the module's words. */
};

static int compare_ids(const void *left, const void *right)
{
    uint32_t a = ((const SpecValue *)left)->id, b = ((const SpecValue *)right)->id;
    return (a > b) - (a < b);
}

static void sort_values(SpecValues values)
{
    if (values.count)
        qsort(values.items, values.count, sizeof *values.items, compare_ids);
}

static const SpecValue *find_value(const SpecValue *values, uint32_t count, uint32_t id)
{
    return count ? bsearch(&(SpecValue){.id = id}, values, count, sizeof *values, compare_ids)
                 : NULL;
}

static void sort_distinct_values(IrArena *arena, SpecValues values)
{
    sort_values(values);
    for (uint32_t i = 1; i < values.count; i++)
        if (values.items[i].id == values.items[i - 1].id)
            ir_raise(arena->failure, "specialization constant %u is given two values",
                     values.items[i].id);
}

/* Returns false unless the text is a list of one or more keys with values. */
static bool read_values(IrArena *arena, const char *text, const char *separators, char sign,
                        SpecValues *values)
{
    char *rest, *copy = ir_format(arena, "%s", text);
    for (char *key; (key = strtok_r(copy, separators, &rest)); copy = NULL) {
        char *split = strrchr(key, sign);
        if (!split || split == key || !split[1])
            return false;
        *split = '\0';
        SpecValue value = {.text = split + 1};
        const char *end = read_number(key, &value.id);
        value.name = end && !*end ? NULL : key;
        ir_push(arena, *values, value);
    }
    return values->count;
}

Argument parse_assignments(IrArena *arena, const char *name, const char *text)
{
    Argument argument = {0};
    if (!read_values(arena, text, "," BLANKS, '=', &argument.values))
        refuse_argument(arena, name, "ids or names with values, such as 0=4,shadows=true", text);
    return argument;
}

Argument parse_defaults(IrArena *arena, const char *name, const char *text)
{
    Argument argument = {0};
    bool is_sound = read_values(arena, text, BLANKS, ':', &argument.values);
    ir_foreach (argument.values, value)
        is_sound &= !value.name;
    if (!is_sound)
        refuse_argument(arena, name, "ids with values, such as \"0:4 1:true\"", text);
    sort_distinct_values(arena, argument.values);
    return argument;
}

static bool read_boolean(const char *text, uint64_t *bits)
{
    *bits = !strcmp(text, "true") || !strcmp(text, "1");
    return *bits || !strcmp(text, "false") || !strcmp(text, "0");
}

/* As in C, but a hexadecimal number may also spell the bits of a negative one. */
static bool read_integer(const char *text, IrInst *type, uint64_t *bits)
{
    bool is_negative = *text == '-', is_signed = ir_word(type, 1);
    const char *digits = text + (is_negative || *text == '+');
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, 0), largest = ir_width_mask(ir_bit_width(type));
    if (*digits < '0' || *digits > '9' || *end || errno)
        return false;
    *bits = is_negative ? -magnitude : magnitude;
    if (is_negative)
        return is_signed && magnitude <= largest / 2 + 1;
    return magnitude <= (is_signed && (digits[1] | ' ') != 'x' ? largest / 2 : largest);
}

static bool read_float(const char *text, IrInst *type, uint64_t *bits)
{
    char *end;
    unsigned width = ir_bit_width(type);
    /* Going through a double would round twice. */
    double value = width == 32 ? strtof(text, &end) : strtod(text, &end);
    *bits = ir_float_to_bits(value, width);
    return !*end && isfinite(ir_float_from_bits(*bits, width));
}

static const char *describe_type(IrModule *module, IrInst *type)
{
    if (type->op == SpvOpTypeBool)
        return "true or false";
    const char *kind = type->op != SpvOpTypeInt ? "float"
                       : ir_word(type, 1)       ? "signed integer"
                                                : "unsigned integer";
    return ir_format(module->arena, "a%s %u-bit %s", ir_bit_width(type) == 8 ? "n" : "",
                     ir_bit_width(type), kind);
}

static uint64_t bits_for(IrModule *module, IrInst *constant, const SpecValue *value)
{
    IrInst *type = constant->type;
    uint64_t bits = value->bits;
    if (!value->text || (type->op == SpvOpTypeBool && read_boolean(value->text, &bits)) ||
        (type->op == SpvOpTypeInt && read_integer(value->text, type, &bits)) ||
        (ir_is_float(type) &&
         read_float(localize_number(module->scratch, value->text), type, &bits)))
        return bits;
    ir_fail(module, "%s does not fit specialization constant %u (%s), which is %s", value->text,
            value->id, ir_display_name(module, constant), describe_type(module, type));
}

/* The specialization constants that a module has. */
static SpecValues list_constants(IrModule *module)
{
    SpecValues constants = {0};
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        SpecValue constant = {0};
        if (!find_spec_id(inst, &constant.id))
            continue;
        constant.size =
            inst->type->op == SpvOpTypeBool ? BOOLEAN_SIZE : ir_bit_width(inst->type) / 8;
        ir_foreach_annotation (inst, note)
            if (note->op == SpvOpName)
                constant.name = note->args[0].text;
        ir_push(module->arena, constants, constant);
    }
    sort_values(constants);
    return constants;
}

static _Noreturn void fail_unknown(IrModule *module, SpecValue value, SpecValues constants)
{
    const char *known = "";
    for (uint32_t i = 0; i < constants.count && strlen(known) < 1000; i++) {
        const SpecValue *constant = &constants.items[i];
        known = ir_format(module->arena, "%s%s%u", known, i ? ", " : "", constant->id);
        if (constant->name)
            known =
                ir_format(module->arena, "%s (%s)", known, ir_display_text(module, constant->name));
    }
    ir_fail(module, "there is no specialization constant %s; the module has %s",
            value.name ? value.name : ir_format(module->arena, "%u", value.id),
            *known ? known : "none");
}

static uint32_t resolve_id(IrModule *module, SpecValue value, SpecValues constants)
{
    const SpecValue *found =
        value.name ? NULL : find_value(constants.items, constants.count, value.id);
    for (uint32_t i = 0; value.name && i < constants.count; i++) {
        const SpecValue *constant = &constants.items[i];
        if (!constant->name || strcmp(constant->name, value.name) != 0)
            continue;
        if (found && found->id != constant->id)
            ir_fail(module, "specialization constants %u and %u are both named %s; give the id",
                    found->id, constant->id, value.name);
        found = constant;
    }
    if (!found)
        fail_unknown(module, value, constants);
    return found->id;
}

static const SpecValue *value_for(const IrInst *inst, SpecValues values)
{
    uint32_t id;
    return find_spec_id(inst, &id) ? find_value(values.items, values.count, id) : NULL;
}

Argument bind_spec_values(IrModule *module, Argument argument)
{
    SpecValues constants = list_constants(module), values = {0};
    ir_foreach (argument.values, value) {
        value.id = resolve_id(module, value, constants);
        ir_push(module->arena, values, value);
    }
    sort_distinct_values(module->arena, values);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (value_for(inst, values))
            bits_for(module, inst, value_for(inst, values));
    return (Argument){.values = values};
}

static void set_values(IrModule *module, SpecValues values, bool freezes)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        const SpecValue *value = value_for(inst, values);
        if (value)
            set_spec_default(module, inst, bits_for(module, inst, value));
        if (value && freezes)
            freeze_spec_constant(module, inst);
    }
}

void set_spec_defaults(IrModule *module, const Options *options, const Argument *argument)
{
    (void)options;
    set_values(module, argument->values, false);
}

/* No inlining, unrolling or merging: -O does those ahead of time, and drivers after. */
static void remove_what_is_dead(IrModule *module, IrFunction *function)
{
    const unsigned folds =
        IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE | IR_FOLD_ALGEBRA | PASS_FOLD_BRANCHES;
    bool again = true;
    for (unsigned round = 0; again && round < MAX_ROUNDS; round++) {
        again = pass_simplify(module, function, folds);
        again |= pass_promote(module, function, PASS_PROMOTE_ALL);
    }
    pass_prune(module, function);
    pass_flatten(module, function, PASS_JOIN_BLOCKS);
}

void specialize_module(IrModule *module, const Options *options, const Argument *argument)
{
    set_values(module, argument->values, true);
    pass_fold_spec_constants(module);
    pass_unify_constants(module);
    ir_foreach (module->functions, function)
        if (function->entry)
            remove_what_is_dead(module, function);
    pass_trim_interfaces(module, options_preserve(options));
    pass_sweep(module, PASS_SWEEP_ALL, options_preserve(options));
    pass_check_sizes(module);
    pass_settle_local_sizes(module);
}

spvopt_prepared *new_prepared(IrModule *input, spvopt_module optimized)
{
    SpecValues constants = list_constants(input);
    size_t size = optimized.word_count * sizeof *optimized.words;
    spvopt_prepared *prepared = ir_heap_allocate(
        input->arena->heap, sizeof *prepared + constants.count * sizeof(SpecValue) + size);
    if (!prepared)
        ir_fail(input, "out of memory");
    prepared->heap = input->arena->heap;
    prepared->constant_count = 0;
    ir_foreach (constants, constant)
        prepared->constants[prepared->constant_count++] =
            (SpecValue){.id = constant.id, .size = constant.size};
    prepared->module = optimized;
    prepared->module.words = memcpy(prepared->constants + constants.count, optimized.words, size);
    return prepared;
}

void spvopt_prepared_destroy(spvopt_prepared *prepared)
{
    if (prepared)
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
    } bits = {.all = 0};
    memcpy(&bits, bytes, size < sizeof bits ? size : sizeof bits);
    return size == 1 ? bits.byte : size == 2 ? bits.half : size == 4 ? bits.word : bits.all;
}

static SpecValues read_entries(IrArena *arena, const spvopt_prepared *prepared,
                               const spvopt_specialization *specialization)
{
    SpecValues values = {0};
    for (uint32_t i = 0; specialization && i < specialization->entry_count; i++) {
        spvopt_map_entry entry = specialization->entries[i];
        uint32_t id = entry.constant_id;
        const SpecValue *constant = find_value(prepared->constants, prepared->constant_count, id);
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
    sort_distinct_values(arena, values);
    return values;
}

spvopt_module specialize_prepared(spvopt_optimizer *optimizer, const spvopt_prepared *prepared,
                                  const spvopt_specialization *specialization)
{
    static const Flag flag = {
        {.name = "--specialize"}, .step_with = specialize_module, .traits = MOVES_HANDLES};
    Step step = {&flag, {.values = read_entries(&optimizer->arena, prepared, specialization)}};
    Options options;
    options_start(&options, &optimizer->arena);
    options.switches = optimizer->options.switches;
    options.environment = optimizer->options.environment;
    options.max_id_bound = optimizer->options.max_id_bound;
    ir_push(options.arena, options.steps, step);
    IrModule *module;
    return run_pipeline(optimizer, &options, prepared->module.words,
                        prepared->module.word_count * sizeof(uint32_t), &module);
}
