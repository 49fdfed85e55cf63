#include "ir/foreign.h"

#include "ir/arena.h"

enum { SEARCHED_SIZE = 1 << 16 };

typedef struct {
    const char *marks[12]; /* Any one of them tells. */
    const char *message;
} Kind;

/* By how they start. */
static const Kind BINARIES[] = {
    {{"DXBC", "BC\xC0\xDE"}, "this is DXIL or DXBC, not SPIR-V; compile with `dxc -spirv`"},
    {{"version https://git-lfs"}, "this is a Git LFS pointer, not a module; run `git lfs pull`"},
    {{"\x1F\x8B", "PK\3\4", "\x28\xB5\x2F\xFD"},
     "this is a compressed file, not SPIR-V; unpack it first"},
    {{"\xFF\xFE", "\xFE\xFF"},
     "this is UTF-16 text, not a binary SPIR-V module; if PowerShell's > wrote it, use the "
     "compiler's own flag for the output file"},
};

/* By what they hold. Assembly comes first, since it may quote source. */
static const Kind TEXTS[] = {
    {{"; SPIR-V", "OpCapability ", "OpMemoryModel "},
     "this is SPIR-V assembly, not a binary module; assemble it with spirv-as"},
    {{"0x07230203"},
     "this is a module as source code or hexadecimal text; give the binary, or on the command line "
     "nothing but the numbers"},
    {{"#version", "gl_Position", "layout(", "layout ("},
     "this is GLSL source, not SPIR-V; compile it with `glslang -V` or glslc"},
    {{"SV_", "numthreads", "cbuffer", "register(", "[[vk::", "[shader(", "float4"},
     "this is HLSL source, not SPIR-V; compile it with `dxc -spirv`"},
};

static bool has_mark(const Kind *kind, const char *bytes, size_t size, size_t last_start)
{
    for (const char *const *mark = kind->marks; *mark; mark++) {
        size_t length = strlen(*mark);
        for (size_t at = 0; at <= last_start && at + length <= size; at++)
            if (memcmp(bytes + at, *mark, length) == 0)
                return true;
    }
    return false;
}

const char *ir_describe_foreign_file(const char *bytes, size_t size)
{
    for (size_t i = 0; i < IR_LENGTH(BINARIES); i++)
        if (has_mark(&BINARIES[i], bytes, size, 0))
            return BINARIES[i].message;
    for (size_t i = 0; i < size && i < 256; i++)
        if ((unsigned char)bytes[i] < '\t')
            return "this is not a SPIR-V module: it does not start with SPIR-V's magic number";
    for (size_t i = 0; i < IR_LENGTH(TEXTS); i++)
        if (has_mark(&TEXTS[i], bytes, size, SEARCHED_SIZE))
            return TEXTS[i].message;
    return "this is text, not a binary SPIR-V module; compile shader source first, or assemble "
           "SPIR-V text with spirv-as";
}
