#include "ir/outline.h"

#include "ir/scan.h"

/* In OpFunction and OpFunctionCall. */
enum { RESULT = 2, CONTROL = 3, CALLEE = 3, LEAST_WORDS = 4 };

/* The first two are recorded. The others stand only in a module that has no outline. */
static const uint16_t NOTABLE[] = {
    SpvOpFunction, SpvOpFunctionCall, SpvOpLine,     SpvOpNoLine,
    SpvOpName,     SpvOpMemberName,   SpvOpDecorate, SpvOpMemberDecorate,
};

static const uint32_t *find_first_type(const IrDecoder *decoder)
{
    for (const uint32_t *at = decoder->next; at < decoder->end; at += *at >> SpvWordCountShift) {
        unsigned op = *at & SpvOpCodeMask;
        if (!ir_fits_before(at, decoder->end) || !ir_is_core_opcode(op) || op == SpvOpString)
            return nullptr;
        if (ir_opcode_effects[op] & IR_DECLARES_TYPE || op == SpvOpTypeForwardPointer)
            return at;
    }
    return nullptr;
}

static bool is_notable(unsigned op)
{
    for (size_t i = 0; i < IR_LENGTH(NOTABLE); i++)
        if (NOTABLE[i] == op)
            return true;
    return false;
}

bool ir_start_outline(IrDecoder *decoder, IrWords *uses)
{
    IrOpcodeSet notable = {};
    for (size_t i = 0; i < IR_LENGTH(NOTABLE); i++)
        ir_add_opcode(&notable, NOTABLE[i]);
    const uint32_t *start = find_first_type(decoder), *end = decoder->end;
    unsigned op = SpvOpNop;
    for (const uint32_t *at = start; at && at < end; at += *at >> SpvWordCountShift) {
        op = *at & SpvOpCodeMask;
        if (!ir_fits_before(at, end))
            return false;
        if (!ir_may_have_opcode(&notable, op) || !is_notable(op))
            continue;
        if ((op != SpvOpFunction && op != SpvOpFunctionCall) ||
            *at >> SpvWordCountShift < LEAST_WORDS)
            return false;
        ir_push(decoder->module->scratch, *uses, at - decoder->words);
    }
    decoder->module->unread = decoder->end = start;
    return op == SpvOpFunctionEnd;
}

static bool add_functions(IrDecoder *decoder, IrWords uses)
{
    IrModule *module = decoder->module;
    ir_foreach (uses, place) {
        const uint32_t *at = decoder->current = decoder->words + place;
        if ((*at & SpvOpCodeMask) != SpvOpFunction)
            continue;
        if (at[RESULT] >= decoder->bound)
            return false;
        IrInst **definition = &decoder->definitions[at[RESULT]];
        IrInst *inst = *definition = ir_decode_opener(decoder, *definition, SpvOpFunction);
        inst->id = at[RESULT];
        inst->args[0].word = at[CONTROL];
        ir_push(module->arena, module->functions, (IrFunction *)inst);
    }
    return true;
}

static bool add_calls(const IrDecoder *decoder, IrWords uses)
{
    IrFunction *caller = nullptr;
    ir_foreach (uses, place) {
        const uint32_t *at = decoder->words + place;
        bool is_call = (*at & SpvOpCodeMask) == SpvOpFunctionCall;
        uint32_t id = is_call ? at[CALLEE] : at[RESULT];
        IrInst *function = id < decoder->bound ? decoder->definitions[id] : nullptr;
        if (!function || function->op != SpvOpFunction || (is_call && !caller))
            return false;
        if (is_call)
            ir_push(decoder->arena, caller->source_callees, (IrFunction *)function);
        else
            caller = (IrFunction *)function;
    }
    return true;
}

/* Other sets may hold debug information, which is spread all over the module. */
static bool has_only_plain_preamble(const IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_IMPORTS], import)
        if (strcmp(import->args[0].text, "GLSL.std.450") != 0)
            return false;
    return module->sections[IR_MEMORY_MODEL].first && !module->sections[IR_GLOBALS].first &&
           !module->sections[IR_EPILOGUE].first && !module->edits;
}

bool ir_finish_outline(IrDecoder *decoder, IrWords uses)
{
    IrModule *module = decoder->module;
    if (!has_only_plain_preamble(module) || !add_functions(decoder, uses) ||
        !add_calls(decoder, uses))
        return false;
    for (uint32_t id = 0; id < decoder->bound; id++) {
        IrInst *inst = decoder->definitions[id];
        if (inst && ir_is_blank(inst)) {
            inst->stamp = 0;
            ir_insert(&module->sections[IR_GLOBALS], nullptr, inst);
        }
    }
    return true;
}
