/* Questions about the shape of a module. A failed assertion prints the disassembly. */
#ifndef TESTS_SUPPORT_INSPECT_H
#define TESTS_SUPPORT_INSPECT_H

#include <spirv/unified1/spirv.h>

#include "tests/support/module.h"

size_t count_instructions(Module module);
size_t count_opcode(Module module, SpvOp opcode);
void assert_opcode_count(Module module, SpvOp opcode, size_t expected);

/* `pattern` is a POSIX extended regular expression that is sought in the text of disassemble().
 * ^ and $ hold at each line, and only a written \n crosses lines: "OpFMul .*\n.*OpStore". */
size_t count_matches(Module module, const char *pattern);
void assert_match_count(Module module, const char *pattern, size_t expected);
void assert_matches(Module module, const char *pattern);
void assert_no_match(Module module, const char *pattern);

/* `expected` has the friendly names that the entry point lists, sorted: "%colour %normal". */
void assert_interface(Module module, const char *entry, const char *expected);

/* No phi, select, undef, Function variable or Private variable is or holds an image, sampler,
 * acceleration structure or logical pointer. The validator lets some of these pass. */
void assert_no_opaque_values(Module module);

/* The modules differ at most in ids, the order of declarations and blocks, duplicate constants,
 * and line or scope instructions that change nothing. */
void assert_equivalent(Module before, Module after);
const char *find_difference(Module before, Module after); /* Null if they are equivalent. */

/* For walking the words: `instruction` points at the first word of each instruction in turn. */
#define MODULE_HEADER_WORDS 5
#define module_foreach(module, instruction)                                                        \
    for (const uint32_t *instruction = (module).words + MODULE_HEADER_WORDS;                       \
         instruction < (module).words + (module).word_count;                                       \
         instruction += length_of(instruction))

static inline SpvOp opcode_of(const uint32_t *instruction)
{
    return (SpvOp)(instruction[0] & SpvOpCodeMask);
}

static inline uint32_t length_of(const uint32_t *instruction)
{
    return instruction[0] >> SpvWordCountShift;
}

static inline uint32_t id_bound_of(Module module)
{
    return module.words[3];
}

#endif
