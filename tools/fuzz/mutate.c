/* Changes that leave a module readable, so that most inputs get as far as the passes. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, GENERATOR_WORD = 2, MAGIC = 0x07230203, NEARBY = 48 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* The start of the instruction that holds word `at`, or 0. */
static size_t instruction_around(const uint32_t *words, size_t count, size_t at)
{
    for (size_t start = HEADER_WORDS; start < count && words[start] >> 16;) {
        size_t end = start + (words[start] >> 16);
        if (at < end)
            return end <= count ? start : 0;
        start = end;
    }
    return 0;
}

static size_t mutate_words(uint32_t *words, size_t count, unsigned *seed)
{
    size_t at = HEADER_WORDS + rand_r(seed) % (count - HEADER_WORDS);
    size_t near = (at + count - NEARBY / 2 + rand_r(seed) % NEARBY) % count;
    size_t start = instruction_around(words, count, at), length = words[start] >> 16;
    unsigned kind = rand_r(seed) % 8;
    if (!start || kind == 0) {
        words[GENERATOR_WORD] = (uint32_t)rand_r(seed) << 1 ^ (uint32_t)rand_r(seed);
    } else if (kind == 1) {
        memmove(words + start, words + start + length, (count - start - length) * sizeof *words);
        return count - length;
    } else if (at == start) {
        words[at] = (words[at] & 0xFFFF0000) | (rand_r(seed) % (kind < 7 ? 404 : 6500));
    } else if (kind < 5) {
        words[at] = words[near];
    } else {
        words[at] = kind == 5 ? rand_r(seed) % (words[3] | 1) : words[at] + rand_r(seed) % 5 - 2;
    }
    return count;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint32_t *words = (uint32_t *)data;
    if (size / 4 < NEARBY || words[0] != MAGIC || rand_r(&seed) % 8 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    return 4 * mutate_words(words, size / 4, &seed);
}
