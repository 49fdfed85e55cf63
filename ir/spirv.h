/* SPIR-V's enumerations, and the opcodes that exist only inside the IR. */
#ifndef IR_SPIRV_H
#define IR_SPIRV_H

#include <stdint.h>

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.h>

enum {
    IR_GLSL_BASE = 0x4000, /* Plus the number of a GLSL.std.450 instruction. */
    IR_DEBUG = 0x4100,     /* OpExtInst of a debug-information set. It keeps nothing alive. */
    IR_FORWARD,            /* A replaced value. */
    IR_PICK,               /* Exists only while resources are legalized; see passes/legalize. */
    IR_OPCODE_LIMIT,
};

#define IR_GLSL(name) (IR_GLSL_BASE + GLSLstd450##name)
#define IR_DEBUG_NUMBER(name) NonSemanticShaderDebugInfo100Debug##name

/* Newer than the oldest headers that the project builds with. */
enum {
    IR_OP_UNTYPED_POINTER = 4417,
    IR_OP_UNTYPED_VARIABLE = 4418,
    IR_OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    IR_OP_MEMBER_DECORATE_ID = 5127,
    IR_OP_CONSTANT_FUNCTION_POINTER = 5600,
    IR_OP_CONDITIONAL_EXTENSION = 6248,
    IR_OP_CONDITIONAL_ENTRY_POINT = 6249,
    IR_OP_CONDITIONAL_CAPABILITY = 6250,
    IR_MODE_FP_FAST_MATH_DEFAULT = 6028,
};

enum {
    IR_VERSION_1_3 = 0x10300,
    IR_VERSION_1_4 = 0x10400,
    IR_VERSION_1_5 = 0x10500,
    IR_VERSION_1_6 = 0x10600,
    IR_HEADER_WORDS = 5,
    IR_FIRST_EXTENSION_OPCODE = 4096,
    IR_MAX_ID_BOUND = 0x3FFFFF,
    IR_MAX_WORD_COUNT = 0xFFFF,
};

static inline bool ir_is_known_version(uint32_t version)
{
    return !(version & 0xFF0000FF) && version >= 0x10000 && version <= IR_VERSION_1_6;
}

/* A string's first byte is the low byte of its word, whatever the host's order. */
static inline uint32_t ir_string_word(uint32_t word)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap32(word);
}

#endif
