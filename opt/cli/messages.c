#include "opt/cli/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ERROR_SIZE = 3 * 4096 }; /* Two paths and a message of the library. */

static bool make_room(Messages *held, size_t size)
{
    if (held->size + size <= held->capacity)
        return true;
    size_t capacity = 2 * (held->size + size);
    char *grown = realloc(held->text, capacity);
    if (grown)
        *held = (Messages){grown, held->size, capacity};
    return grown;
}

void add_message(void *held, const char *text)
{
    Messages *messages = held;
    size_t length = strlen(text);
    /* Out of turn is better than lost. */
    if (!messages || !make_room(messages, length + 1)) {
        fputs(text, stderr);
        return;
    }
    memcpy(messages->text + messages->size, text, length + 1);
    messages->size += length;
}

bool fail(Messages *held, const char *format, ...)
{
    /* In one piece, so that the lines of a parallel build do not mix. */
    char line[MAX_ERROR_SIZE] = "spvopt: error: ";
    size_t start = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + start, sizeof line - start - 1, format, arguments);
    va_end(arguments);
    memcpy(line + strlen(line), "\n", 2);
    add_message(held, line);
    return false;
}

void print_messages(Messages *held)
{
    if (held->text)
        fputs(held->text, stderr);
    free(held->text);
    *held = (Messages){};
}
