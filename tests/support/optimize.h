/* Runs the product through its C API.
 *
 * `flags` are separated by spaces: "--preserve-interface -O". They follow a --target-env for the
 * module's environment. Text in double quotes is the value of the flag before it. */
#ifndef TESTS_SUPPORT_OPTIMIZE_H
#define TESTS_SUPPORT_OPTIMIZE_H

#include "tests/support/module.h"

/* The run must succeed, and the validator must accept the result. */
Module optimize(Module module, const char *flags);

/* The run must succeed, but the result may be invalid. */
Module optimize_unchecked(Module module, const char *flags);

/* A flag or the run must fail. Returns the message. */
const char *optimize_error(Module module, const char *flags);

/* The run must succeed. Returns what it logged. */
const char *optimize_log(Module module, const char *flags);

#endif
