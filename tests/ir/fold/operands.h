/* Seeded boundary and random values for the letters of formulas.h. */
#ifndef TESTS_IR_FOLD_OPERANDS_H
#define TESTS_IR_FOLD_OPERANDS_H

#include "tests/ir/fold/formulas.h"

typedef struct {
    char kind; /* 'u', 'i', 'f', or 'b' for Boolean. */
    unsigned width;
} Scalar;

uint64_t draw_operand(Scalar type, FloatMode mode, char letter);
uint64_t bits_of_number(Scalar type, double number);
bool results_agree(Scalar type, FloatMode mode, uint64_t a, uint64_t b);

#endif
