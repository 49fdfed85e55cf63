#include "opt/cli/hexadecimal.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "ir/spirv.h"

typedef struct {
    const char *at, *end;
    bool has_prefixes;
    size_t width; /* The bytes that each number stands for. */
    Decoding result;
} Scanner;

static bool is_separator(char character)
{
    return character == ',' || isspace((unsigned char)character);
}

/* Returns whether more text follows. */
static bool skip_separators(Scanner *scanner)
{
    for (; scanner->at < scanner->end && is_separator(*scanner->at); scanner->at++)
        scanner->result.line += *scanner->at == '\n';
    return scanner->at < scanner->end;
}

static bool skip_prefix(Scanner *scanner)
{
    const char *at = scanner->at + (scanner->at < scanner->end && *scanner->at == '0');
    if (at == scanner->end || (*at != 'x' && *at != 'X'))
        return false;
    scanner->at = at + 1;
    return true;
}

/* Returns the problem, or null. */
static const char *scan_number(Scanner *scanner, uint32_t *value)
{
    if (scanner->has_prefixes && !skip_prefix(scanner))
        return "has something other than a number with 0x";
    size_t count = 0;
    for (*value = 0; count < 2 * scanner->width && scanner->at < scanner->end &&
                     isxdigit((unsigned char)*scanner->at);
         count++) {
        int digit = tolower((unsigned char)*scanner->at++);
        *value = *value << 4 | (uint32_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    }
    if (!scanner->has_prefixes && count == 2)
        return nullptr;
    if (scanner->at < scanner->end && !is_separator(*scanner->at))
        return isxdigit((unsigned char)*scanner->at) ? "has a number that is too long"
                                                     : "has a character that is not a digit";
    if (!scanner->has_prefixes)
        return "has an odd number of digits";
    return count ? nullptr : "has 0x without digits";
}

static Scanner start_scanning(const char *text, size_t size)
{
    Scanner scanner = {.at = text, .end = text + size, .width = 1, .result.line = 1};
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        scanner.at += 3;
    skip_separators(&scanner);
    Scanner ahead = scanner;
    scanner.has_prefixes = skip_prefix(&ahead);
    if (scanner.has_prefixes && ahead.end - ahead.at > 2 && isxdigit((unsigned char)ahead.at[1]) &&
        isxdigit((unsigned char)ahead.at[2]))
        scanner.width = sizeof(uint32_t);
    return scanner;
}

static Decoding decode_up_to(size_t limit, Scanner scanner, char *bytes)
{
    Decoding *result = &scanner.result;
    uint32_t value;
    while (result->size < limit && skip_separators(&scanner) &&
           !(result->problem = scan_number(&scanner, &value))) {
        for (size_t i = 0; bytes && i < scanner.width; i++)
            bytes[result->size + i] = (char)(value >> 8 * i);
        result->size += scanner.width;
    }
    return *result;
}

bool is_hexadecimal_module(const char *text, size_t size)
{
    uint32_t magic = 0;
    decode_up_to(sizeof magic, start_scanning(text, size), (char *)&magic);
    return magic == SpvMagicNumber || magic == __builtin_bswap32(SpvMagicNumber);
}

Decoding decode_hexadecimal(const char *text, size_t size, char *bytes)
{
    return decode_up_to(SIZE_MAX, start_scanning(text, size), bytes);
}
