/* Modules as hexadecimal text, in either byte order. Commas count as white space.
 *
 *   03022307 00000100            pairs of digits, as `xxd -p` prints them
 *   0x03, 0x02, 0x23, 0x07       bytes
 *   0x07230203, 0x00010000       words
 *
 * The first number tells which. "x" may stand for "0x". */
#ifndef OPT_CLI_HEXADECIMAL_H
#define OPT_CLI_HEXADECIMAL_H

#include <stddef.h>

typedef struct {
    size_t size;         /* Of the binary module. */
    const char *problem; /* Null, or what is wrong with the line: "has ...". */
    size_t line;
} Decoding;

/* Whether the text starts by spelling SPIR-V's magic number. */
bool is_hexadecimal_module(const char *text, size_t size);

/* Only measures if `bytes` is null. */
Decoding decode_hexadecimal(const char *text, size_t size, char *bytes);

#endif
