/* Lets the worker drive spvopt. With the flag --prepared, a run is spvopt_specialize, which
 * gives each 32-bit or Boolean constant its default. With --prepared-and-used, it is the second
 * such call. */
#include "opt/spvopt.h"
#include "tools/bench/optimizer.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, MAX_CONSTANTS = 256 };

struct Optimizer {
    spvopt_optimizer *handle;
    bool specializes, times_second_call;
    spvopt_prepared *prepared;
    uint32_t count, results[MAX_CONSTANTS], values[MAX_CONSTANTS];
    spvopt_map_entry entries[MAX_CONSTANTS];
};

const char *optimizer_version(void)
{
    return spvopt_version();
}

Optimizer *optimizer_create(void)
{
    Optimizer *optimizer = calloc(1, sizeof *optimizer);
    if (!optimizer)
        return nullptr;
    optimizer->handle = spvopt_create();
    if (optimizer->handle)
        return optimizer;
    free(optimizer);
    return nullptr;
}

void optimizer_destroy(Optimizer *optimizer)
{
    spvopt_prepared_destroy(optimizer->prepared);
    spvopt_destroy(optimizer->handle);
    free(optimizer);
}

bool optimizer_configure(Optimizer *optimizer, char **flags, size_t flag_count)
{
    for (size_t i = 0; i < flag_count; i++) {
        bool is_used = strcmp(flags[i], "--prepared-and-used") == 0;
        optimizer->times_second_call |= is_used;
        if (is_used || strcmp(flags[i], "--prepared") == 0)
            optimizer->specializes = true;
        else if (!spvopt_add_flag(optimizer->handle, flags[i]))
            return false;
    }
    return spvopt_add_flag(optimizer->handle, "--skip-validation");
}

static void note_default(Optimizer *optimizer, const uint32_t *inst)
{
    uint32_t op = *inst & SpvOpCodeMask, count = optimizer->count;
    if (op == SpvOpDecorate && inst[2] == SpvDecorationSpecId && count < MAX_CONSTANTS) {
        for (uint32_t i = 0; i < count; i++)
            if (optimizer->entries[i].constant_id == inst[3])
                return;
        optimizer->results[count] = inst[1];
        optimizer->entries[count] = (spvopt_map_entry){inst[3], count * 4, 4};
        optimizer->count++;
    }
    for (uint32_t i = 0; op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstant && i < count; i++)
        if (optimizer->results[i] == inst[2])
            optimizer->values[i] = op == SpvOpSpecConstant ? inst[3] : op == SpvOpSpecConstantTrue;
}

bool optimizer_prepare(Optimizer *optimizer, Words input)
{
    if (!optimizer->specializes)
        return true;
    spvopt_prepared_destroy(optimizer->prepared);
    optimizer->prepared = nullptr;
    optimizer->count = 0;
    if (!spvopt_prepare(optimizer->handle, input.words, input.count * sizeof *input.words,
                        &optimizer->prepared))
        return false;
    for (size_t at = HEADER_WORDS; at < input.count; at += input.words[at] >> SpvWordCountShift)
        note_default(optimizer, input.words + at);
    return !optimizer->times_second_call || optimizer_run(optimizer, input, &(Words){});
}

bool optimizer_run(Optimizer *optimizer, Words input, Words *output)
{
    spvopt_module result;
    spvopt_specialization defaults = {optimizer->count, optimizer->entries,
                                      sizeof optimizer->values, optimizer->values};
    if (optimizer->specializes
            ? !spvopt_specialize(optimizer->handle, optimizer->prepared, &defaults, &result)
            : !spvopt_run(optimizer->handle, input.words, input.count * sizeof *input.words,
                          &result))
        return false;
    *output = (Words){result.words, result.word_count};
    return true;
}

const char *optimizer_error(const Optimizer *optimizer)
{
    return spvopt_error(optimizer->handle);
}
