/* Compares folding with execution.
 *
 * A formula is in postfix notation: "x a IAdd b ISub". A name that starts with a dot belongs to
 * GLSL.std.450, and "UConvert:u8" names the result type. Numbers are constants, as are most
 * letters:
 *
 *              integers            floats
 *   a b c      any                 any
 *   d e        positive            positive
 *   s t        below the width     between 0 and 1
 *   f g        up to half of it
 *   x y z      any, and unknown until run time
 *   p          the same, but not negative
 *
 * Each formula runs twice for each of several draws of the letters: unoptimized with every operand
 * read from a buffer, so that the driver cannot fold it either, and then optimized. */
#ifndef TESTS_IR_FOLD_FORMULAS_H
#define TESTS_IR_FOLD_FORMULAS_H

#include "tests/support/support.h"

typedef struct {
    const char *formula;
    const char *simpler; /* It folds to no more instructions than this has. Null for no claim. */
} Rule;

typedef enum {
    FREE,    /* Moderate values, compared with a tolerance. */
    PRECISE, /* NoContraction: finite values, compared by bits apart from the sign of zero. */
    STRICT,  /* Also SignedZeroInfNanPreserve: infinities and NaN too, compared by bits. */
} FloatMode;

/* `type` is u8 to u64, i8 to i64, or f16 to f64. */
void assert_folds_like_execution(const char *type, FloatMode mode, const Rule *rules, size_t count);
void assert_rules_apply(const char *type, const Rule *rules, size_t count);

/* The formula after -O, with these execution modes: "RoundingModeRTZ 32". */
Module fold_formula(const char *type, const char *formula, const char *execution_mode);

#endif
