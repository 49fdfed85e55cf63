#include "ir/printer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/notes.h"

typedef struct {
    IrModule *module;
    IR_VECTOR(char) text;
} Printer;

static void put_char(Printer *printer, char character)
{
    ir_push(printer->module->scratch, printer->text, character);
}

/* For short pieces; strings from the module go through put_string. */
[[gnu::format(IR_PRINTF, 2, 3)]] static void put(Printer *printer, const char *format, ...)
{
    char piece[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    for (const char *at = piece; *at; at++)
        put_char(printer, *at);
}

static void put_string(Printer *printer, const char *text)
{
    put(printer, " \"");
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == 0x7F || *text == '"' || *text == '\\')
            put(printer, "\\x%02x", *text);
        else
            put_char(printer, *text);
    }
    put_char(printer, '"');
}

static void put_literal(Printer *printer, unsigned kind, uint64_t value)
{
    if (kind == IR_KIND_OPCODE) {
        put(printer, " %s", ir_opcode_name(value));
    } else if (ir_kinds[kind].is_mask && value) {
        char separator = ' ';
        for (; value; value &= value - 1, separator = '|')
            put(printer, "%c%s", separator, ir_enumerant_name(kind, value & -value));
    } else if (ir_find_enumerant(kind, value)) {
        put(printer, " %s", ir_enumerant_name(kind, value));
    } else {
        put(printer, " %" PRIu64, value);
    }
}

static void put_operands(Printer *printer, const IrInst *inst, bool is_note)
{
    IrOperandWalk walk;
    ir_walk_start(&walk, inst->op, is_note);
    for (unsigned i = 0; i < inst->count; i++) {
        unsigned kind = ir_walk_next(&walk);
        if (ir_is_ref(inst, i)) {
            const IrInst *value = ir_arg(inst, i);
            put(printer, " %%%u",
                inst->op == SpvOpPhi && i & 1 ? value->block->label.id : value->id);
        } else if (i < 8 && inst->text_mask >> i & 1) {
            put_string(printer, inst->args[i].text);
        } else {
            put_literal(printer, kind, inst->args[i].word);
            ir_walk_feed(&walk, kind, ir_word(inst, i));
        }
    }
}

static void put_inst(Printer *printer, const IrInst *inst)
{
    put(printer, inst->op == SpvOpLabel || inst->op == SpvOpFunction ? "%s" : "  %s", "");
    if (inst->op >= IR_DEBUG || ir_opcode_info(inst->op)->has_result)
        put(printer, "%%%u = ", inst->id);
    put(printer, "%s", ir_opcode_name(inst->op));
    if (inst->type != &ir_no_type)
        put(printer, " %%%u", inst->type->id);
    uint64_t bits;
    if (inst->op == SpvOpConstant && ir_is_float(inst->type) && ir_scalar_bits(inst, &bits))
        put(printer, " %.9g", ir_float_from_bits(bits, ir_bit_width(inst->type)));
    else
        put_operands(printer, inst, false);
    put(printer, "%s%s%s", inst->flags & IR_NON_UNIFORM ? " ; NonUniform" : "",
        inst->flags & IR_RELAXED ? " ; RelaxedPrecision" : "",
        inst->flags & IR_NO_CONTRACTION ? " ; NoContraction" : "");
    ir_foreach_annotation (inst, note) {
        put(printer, " ; %s", ir_opcode_name(note->op));
        IrInst operands = ir_note_as_inst(note);
        put_operands(printer, &operands, true);
    }
    put_char(printer, '\n');
}

static void put_list(Printer *printer, const IrBlock *list)
{
    ir_foreach_inst (list, inst) {
        if (!inst->next && list->continue_target)
            put(printer, "  OpLoopMerge %%%u %%%u\n", list->merge->label.id,
                list->continue_target->label.id);
        else if (!inst->next && list->merge)
            put(printer, "  OpSelectionMerge %%%u\n", list->merge->label.id);
        put_inst(printer, inst);
    }
}

const char *ir_print(IrModule *module)
{
    ir_update_stale_cfgs(module);
    Printer printer = {.module = module};
    for (IrSection section = 0; section < IR_EPILOGUE; section++)
        put_list(&printer, &module->sections[section]);
    ir_foreach (module->functions, function) {
        put_inst(&printer, &function->inst);
        put_list(&printer, &function->parameters);
        put_list(&printer, &function->variables);
        ir_foreach_block (function, block) {
            put_inst(&printer, &block->label);
            put_list(&printer, block);
        }
        put(&printer, "OpFunctionEnd\n");
    }
    put_list(&printer, &module->sections[IR_EPILOGUE]);
    put_char(&printer, '\0');
    return printer.text.items;
}
