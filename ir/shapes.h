/* Most instructions have one of a few shapes: so many words before the operands, so many operands
 * of one word, and a mask of those that are ids. The decoder and the writer let the compiler unroll
 * their code for each, since asking these questions takes longer than the work itself. */
#ifndef IR_SHAPES_H
#define IR_SHAPES_H

#include "ir/inst.h"

// clang-format off
#define IR_FOREACH_SHAPE(X, context)                                                               \
    X(1, 0, 0, context) X(1, 1, 0, context) X(1, 1, 1, context) X(1, 2, 3, context)                \
    X(1, 3, 7, context) X(2, 1, 0, context) X(2, 1, 1, context) X(2, 2, 0, context)                \
    X(2, 2, 1, context) X(2, 2, 2, context) X(1, 2, 1, context) X(3, 0, 0, context)                \
    X(3, 1, 0, context) X(3, 1, 1, context) X(3, 2, 1, context) X(3, 2, 3, context)                \
    X(3, 3, 7, context) X(3, 4, 3, context) X(3, 4, 15, context)
// clang-format on

#define IR_SHAPE(head, count, id_mask) IR_SHAPE_##head##_##count##_##id_mask
#define IR_LIST_SHAPE(head, count, id_mask, context) IR_SHAPE(head, count, id_mask),
typedef enum { IR_OTHER_SHAPE, IR_FOREACH_SHAPE(IR_LIST_SHAPE, ) } IrShape;

/* An opcode, and the operands that may be values. Checks take it beside the instruction, so that
 * the compiler can leave out most of them where it is a constant. */
typedef struct {
    unsigned op, count, id_mask;
} IrForm;

static IR_INLINE IrForm ir_form_of(const IrInst *inst)
{
    return (IrForm){inst->op, ir_values_end(inst), inst->id_mask};
}

enum { IR_SHAPED_OPCODES = 512, IR_SHAPED_COUNTS = 8 };

/* By opcode, and by the number of words or of operands. */
extern const uint8_t ir_shapes_by_length[IR_SHAPED_OPCODES][IR_SHAPED_COUNTS];
extern const uint8_t ir_shapes_by_count[IR_SHAPED_OPCODES][IR_SHAPED_COUNTS];
extern const uint16_t ir_shaped_id_masks[IR_SHAPED_OPCODES];

#endif
