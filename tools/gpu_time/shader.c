#include "tools/gpu_time/shader.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <sys/stat.h>

#include "tools/gpu_time/fail.h"

/* The padding keeps the operands and the name of a truncated last instruction readable. */
enum { HEADER_WORDS = 5, BOUND_WORD = 3, PADDING_WORDS = 4 };

typedef struct {
    uint32_t set, binding, pointee;
    bool is_struct, is_buffer_block;
} Facts;

static Shader read_words(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        err(EXIT_FAILURE, "%s", path);
    size_t count = status.st_size / sizeof(uint32_t);
    uint32_t *words = allocate(count + PADDING_WORDS, sizeof *words);
    if (count < HEADER_WORDS || fread(words, sizeof *words, count, file) != count ||
        words[0] != SpvMagicNumber)
        FAIL("%s: not a SPIR-V module", path);
    fclose(file);
    return (Shader){.path = path, .words = words, .word_count = count};
}

static Facts *facts_of(const Shader *shader, Facts *facts, uint32_t id)
{
    if (id >= shader->words[BOUND_WORD])
        FAIL("%s: id %u is out of bounds", shader->path, id);
    return &facts[id];
}

static int compare_bindings(const void *left, const void *right)
{
    const Binding *a = left, *b = right;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

static void add_binding(Bindings *bindings, Binding binding)
{
    const Binding *known =
        bsearch(&binding, bindings->items, bindings->count, sizeof binding, compare_bindings);
    if (known && known->type != binding.type)
        FAIL("set %u, binding %u is both a uniform and a storage buffer", binding.set,
             binding.binding);
    if (known)
        return;
    if (binding.set >= MAX_SETS || bindings->count == MAX_BINDINGS)
        FAIL("at most %d sets and %d bindings are supported", MAX_SETS, MAX_BINDINGS);
    bindings->items[bindings->count++] = binding;
    qsort(bindings->items, bindings->count, sizeof binding, compare_bindings);
}

static void note_variable(const Shader *shader, Facts *facts, const uint32_t *inst,
                          Bindings *bindings)
{
    uint32_t pointer = inst[1], id = inst[2], storage = inst[3];
    if (storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassUniform &&
        storage != SpvStorageClassUniformConstant)
        return;
    const Facts *variable = facts_of(shader, facts, id);
    const Facts *type = facts_of(shader, facts, facts_of(shader, facts, pointer)->pointee);
    if (!type->is_struct)
        FAIL("%s: set %u, binding %u is not a single buffer", shader->path, variable->set,
             variable->binding);
    bool uniform = storage == SpvStorageClassUniform && !type->is_buffer_block;
    add_binding(bindings, (Binding){variable->set, variable->binding,
                                    uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                            : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
}

static void note_decoration(Facts *target, uint32_t decoration, uint32_t value)
{
    if (decoration == SpvDecorationDescriptorSet)
        target->set = value;
    else if (decoration == SpvDecorationBinding)
        target->binding = value;
    else if (decoration == SpvDecorationBufferBlock)
        target->is_buffer_block = true;
}

Shader read_shader(const char *path, Bindings *bindings)
{
    Shader shader = read_words(path);
    Facts *facts = allocate((size_t)shader.words[BOUND_WORD] + 1, sizeof *facts);
    for (size_t at = HEADER_WORDS, length; at < shader.word_count; at += length) {
        const uint32_t *inst = &shader.words[at];
        uint32_t opcode = inst[0] & SpvOpCodeMask;
        length = inst[0] >> SpvWordCountShift;
        if (length == 0 || length > shader.word_count - at)
            FAIL("%s: the instruction at word %zu has a wrong length", path, at);
        if (opcode == SpvOpEntryPoint && inst[1] == SpvExecutionModelGLCompute &&
            !shader.entry_point)
            shader.entry_point = (const char *)&inst[3];
        else if (opcode == SpvOpDecorate)
            note_decoration(facts_of(&shader, facts, inst[1]), inst[2], inst[3]);
        else if (opcode == SpvOpTypeStruct)
            facts_of(&shader, facts, inst[1])->is_struct = true;
        else if (opcode == SpvOpTypePointer)
            facts_of(&shader, facts, inst[1])->pointee = inst[3];
        else if (opcode == SpvOpVariable)
            note_variable(&shader, facts, inst, bindings);
    }
    free(facts);
    if (!shader.entry_point)
        FAIL("%s: no compute entry point", path);
    return shader;
}
