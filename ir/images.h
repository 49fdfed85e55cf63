/* The operands of image instructions. */
#ifndef IR_IMAGES_H
#define IR_IMAGES_H

#include "ir/module.h"

enum { IR_IMAGE_OPERAND_BITS = 17 };

/* The operands of ImageOperands, by bit. Only Grad has two. */
typedef struct {
    uint32_t mask;
    IrInst *values[IR_IMAGE_OPERAND_BITS], *second_gradient;
} IrImageOperands;

/* The operands of OpTypeImage. */
enum { IR_IMAGE_DIM = 1, IR_IMAGE_ARRAYED = 3, IR_IMAGE_SAMPLED = 5, IR_IMAGE_FORMAT = 6 };

/* Where the ImageOperands mask stands or would stand; 0 for an opcode that takes none. */
unsigned ir_image_mask_index(unsigned op);

IrImageOperands ir_image_operands(const IrInst *inst);
void ir_set_image_operands(IrModule *module, IrInst *inst, const IrImageOperands *operands);

/* The image type of an image or a sampled image; null for any other type. */
IrInst *ir_image_type(IrInst *type);

#endif
