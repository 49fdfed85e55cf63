/* The one header that a test needs. Every C file one or two folders below tests/ joins the one
 * Criterion program.
 *
 *   Test(simplify, folds_a_sum_of_constants)
 *   {
 *       Module before = compute_glsl("void main() { int a = 2; dst[0] = src[0] * (a + 3); }");
 *       Module after = optimize_keeping_behaviour(before, "-O", .input = "7");
 *       assert_opcode_count(after, SpvOpIAdd, 0);
 *       assert_output(after, "35", .input = "7");
 *   }
 *
 * Run some with `make check TEST_FLAGS='--filter=simplify/folds*'`.
 *
 * A helper that cannot do its job fails the test and says why, so there is nothing to check after
 * a call. Each test is a process, and what helpers return lasts until it ends: free nothing. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include <criterion/criterion.h>

#include "tests/support/cases.h"
#include "tests/support/draw.h"
#include "tests/support/inspect.h"
#include "tests/support/module.h"
#include "tests/support/optimize.h"
#include "tests/support/run.h"
#include "tests/support/shell.h"
#include "tests/support/text.h"

#endif
