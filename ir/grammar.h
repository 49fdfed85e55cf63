/* What SPIRV-Headers' grammar and ir/effects.txt say about opcodes and operands. */
#ifndef IR_GRAMMAR_H
#define IR_GRAMMAR_H

#include <stdint.h>

#include "ir/spirv.h"

enum {
    IR_REMOVABLE = 1 << 0,    /* May go when its result is unused. */
    IR_MERGEABLE = 1 << 1,    /* Equal operands give an equal result. */
    IR_NO_WRITE = 1 << 2,     /* Changes no memory. */
    IR_SPECULATABLE = 1 << 3, /* May run where the input did not run it. */
    IR_CONVERGENT = 1 << 4,   /* Depends on which invocations are active. */
    IR_DERIVATIVE = 1 << 5,
    IR_LANEWISE = 1 << 6, /* Each lane of the result depends on that lane of vector operands. */
    IR_COMMUTATIVE = 1 << 7,
    IR_COSTLY = 1 << 8,
    IR_TERMINATOR = 1 << 9,
    IR_DECLARES_TYPE = 1 << 10,
    IR_DECLARES_CONSTANT = 1 << 11,
    IR_GRAPH = 1 << 12,
    IR_MOVES_VALUES = 1 << 13, /* Takes a pointer only if its result holds one. */
    IR_PURE = IR_REMOVABLE | IR_MERGEABLE | IR_NO_WRITE,
};

/* Kinds of operand. Those from IR_KIND_CAPABILITY on are enumerations; most have no name here. */
typedef enum {
    IR_KIND_END,
    IR_KIND_ID,
    IR_KIND_WORD,
    IR_KIND_STRING,
    IR_KIND_OPCODE,
    IR_KIND_CAPABILITY,
    IR_KIND_EXECUTION_MODEL,
    IR_KIND_STORAGE_CLASS,
    IR_KIND_DECORATION,
} IrKind;

/* Names are offsets into ir_grammar_text, and lists are offsets into ir_grammar_lists. A list ends
 * with 0, so capabilities are stored plus one. Operands leave out the result and its type. */
typedef struct {
    uint32_t name;
    uint16_t operands, capabilities;
    uint16_t id_mask;     /* Holds for the plain operands. */
    uint16_t plain_count; /* So many leading operands are one word each and take no parameters. */
    uint16_t max_count;
    uint8_t min_count;
    uint8_t head; /* The words before the operands. */
    bool has_type, has_result;
} IrOpcodeInfo;

typedef struct {
    uint32_t value, name;
    uint32_t extensions; /* Names, separated by spaces. */
    uint16_t parameters, capabilities;
    uint16_t literal_count; /* Of its parameters, if they are all plain literals; else 0xFFFF. */
} IrEnumerant;

typedef struct {
    uint32_t name;
    uint16_t first, count;
    bool is_mask, has_parameters;
} IrKindInfo;

/* The extended instruction sets in which some operands are literals. */
enum { IR_SET_OPENCL, IR_SET_DEBUG_INFO, IR_SET_OPENCL_DEBUG_INFO };
enum { IR_EXTENDED_LIMIT = 256 };

extern const IrOpcodeInfo ir_opcode_infos[];
extern const uint16_t ir_opcode_indices[IR_OPCODE_LIMIT];
extern const uint16_t ir_opcode_effects[IR_OPCODE_LIMIT];
extern const IrKindInfo ir_kinds[];
extern const IrEnumerant ir_enumerants[];
extern const uint16_t ir_extended_id_masks[][IR_EXTENDED_LIMIT];
extern const uint16_t ir_grammar_lists[];
extern const char ir_grammar_text[];

static inline const IrOpcodeInfo *ir_opcode_info(unsigned op)
{
    return &ir_opcode_infos[ir_opcode_indices[op]];
}

static inline bool ir_is_core_opcode(uint32_t op)
{
    return op < IR_GLSL_BASE && ir_opcode_indices[op];
}

static inline bool ir_is_glsl_opcode(uint32_t op)
{
    return op >= IR_GLSL_BASE && op < IR_DEBUG;
}

const char *ir_opcode_name(unsigned op);

const IrEnumerant *ir_search_enumerants(unsigned kind, uint32_t value);

/* Returns null for a value that the grammar does not know. */
static inline const IrEnumerant *ir_find_enumerant(unsigned kind, uint32_t value)
{
    const IrEnumerant *entries = &ir_enumerants[ir_kinds[kind].first];
    /* The common values are dense, or nearly so. */
    if (value < ir_kinds[kind].count) {
        if (entries[value].value == value)
            return &entries[value];
        if (value && entries[value - 1].value == value)
            return &entries[value - 1];
    }
    return ir_search_enumerants(kind, value);
}

const char *ir_enumerant_name(unsigned kind, uint32_t value);

/* An entry in a list of operands is a kind and these. Where operands repeat, the last of them says
 * how many entries to step back. */
enum { IR_KIND_BITS = 0x1FFF, IR_OPTIONAL = 0x2000, IR_STEP_BACK = 0x4000 };

/* Yields the kinds of an instruction's operands, which depend on the values before them. */
typedef struct {
    const uint16_t *next;
    unsigned depth;
    const uint16_t *interrupted[40]; /* By the parameters of an operand. */
} IrOperandWalk;

/* The operands before `first` must be plain. */
static inline void ir_walk_start(IrOperandWalk *walk, unsigned op, unsigned first)
{
    walk->next = &ir_grammar_lists[ir_opcode_info(op)->operands + first];
    walk->depth = 0;
}

static inline unsigned ir_walk_peek(IrOperandWalk *walk)
{
    while (!*walk->next && walk->depth)
        walk->next = walk->interrupted[--walk->depth];
    return *walk->next;
}

/* Returns IR_KIND_END if the instruction takes no further operand. */
static inline unsigned ir_walk_next(IrOperandWalk *walk)
{
    unsigned entry = ir_walk_peek(walk);
    if (entry)
        walk->next += 1 - (int)(entry / IR_STEP_BACK);
    return entry & IR_KIND_BITS;
}

static inline bool ir_walk_may_end(IrOperandWalk *walk)
{
    return !ir_walk_peek(walk) || *walk->next & IR_OPTIONAL;
}

/* Gives the value of the literal just yielded. Returns false if its parameters are unknown. */
bool ir_walk_feed(IrOperandWalk *walk, unsigned kind, uint32_t value);

#endif
