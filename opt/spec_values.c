#include "opt/spec_values.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "ir/notes.h"
#include "opt/arguments.h"
#include "passes/specialize/specialize.h"

enum { BOOLEAN_SIZE = 4 };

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

const SpecValue *find_spec_value(const SpecValue *values, uint32_t count, uint32_t id)
{
    return count ? bsearch(&(SpecValue){.id = id}, values, count, sizeof *values, compare_ids)
                 : nullptr;
}

void sort_spec_values(IrArena *arena, SpecValues values)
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
    for (char *key; (key = strtok_r(copy, separators, &rest)); copy = nullptr) {
        char *split = strrchr(key, sign);
        if (!split || split == key || !split[1])
            return false;
        *split = '\0';
        SpecValue value = {.text = split + 1};
        const char *end = read_number(key, &value.id);
        value.name = end && !*end ? nullptr : key;
        ir_push(arena, *values, value);
    }
    return values->count;
}

Argument parse_assignments(IrArena *arena, const char *name, const char *text)
{
    Argument argument = {};
    if (!read_values(arena, text, "," BLANKS, '=', &argument.values))
        refuse_argument(arena, name, "ids or names with values, such as 0=4,shadows=true", text);
    return argument;
}

Argument parse_defaults(IrArena *arena, const char *name, const char *text)
{
    Argument argument = {};
    bool is_sound = read_values(arena, text, BLANKS, ':', &argument.values);
    ir_foreach (argument.values, value)
        is_sound &= !value.name;
    if (!is_sound)
        refuse_argument(arena, name, "ids with values, such as \"0:4 1:true\"", text);
    sort_spec_values(arena, argument.values);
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

SpecValues list_spec_constants(IrModule *module)
{
    SpecValues constants = {};
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        SpecValue constant = {};
        if (!find_spec_id(inst, &constant.id))
            continue;
        constant.size =
            inst->type->op == SpvOpTypeBool ? BOOLEAN_SIZE : ir_bit_width(inst->type) / 8;
        constant.name = ir_name(inst);
        ir_push(module->arena, constants, constant);
    }
    sort_values(constants);
    return constants;
}

[[noreturn]] static void fail_unknown(IrModule *module, SpecValue value, SpecValues constants)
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
        value.name ? nullptr : find_spec_value(constants.items, constants.count, value.id);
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
    return find_spec_id(inst, &id) ? find_spec_value(values.items, values.count, id) : nullptr;
}

Argument bind_spec_values(IrModule *module, Argument argument)
{
    SpecValues constants = list_spec_constants(module), values = {};
    ir_foreach (argument.values, value) {
        value.id = resolve_id(module, value, constants);
        ir_push(module->arena, values, value);
    }
    sort_spec_values(module->arena, values);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (value_for(inst, values))
            bits_for(module, inst, value_for(inst, values));
    return (Argument){.values = values};
}

void set_spec_values(IrModule *module, SpecValues values, bool freezes)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        const SpecValue *value = value_for(inst, values);
        if (value)
            set_spec_default(module, inst, bits_for(module, inst, value));
        if (value && freezes)
            freeze_spec_constant(module, inst);
    }
}

void set_spec_defaults(IrModule *module, const Options *, const Argument *argument)
{
    set_spec_values(module, argument->values, false);
}
