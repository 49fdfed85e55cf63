#include "opt/arguments.h"

#include <errno.h>
#include <stdlib.h>

#include "opt/validate.h"

void read_environment(Options *options, const char *argument)
{
    if (!parse_environment(argument, &options->environment))
        ir_raise(options->arena->failure,
                 "unknown target environment \"%s\"; examples are vulkan1.3 and spv1.5", argument);
}

const char *read_number(const char *text, uint32_t *number)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, text[0] == '0' && text[1] == 'x' ? 16 : 10);
    *number = (uint32_t)value;
    return *text < '0' || *text > '9' || errno || value > UINT32_MAX ? nullptr : end;
}

const char *localize_number(IrArena *arena, const char *text)
{
    /* localeconv is not safe among threads. */
    char *point = ir_format(arena, "%#.0f", 0.0) + 1;
    int length = (int)strcspn(text, ".");
    if (text[length])
        return ir_format(arena, "%.*s%s%s", length, text, point, text + length + 1);
    return strstr(text, point) ? "?" : text;
}

static const char *read_pair(const char *text, uint32_t *first, uint32_t *second)
{
    const char *rest = read_number(text, first);
    return rest && *rest == ':' ? read_number(rest + 1, second) : nullptr;
}

void read_push_constant_buffer(Options *options, const char *argument)
{
    Binding binding;
    const char *rest = read_pair(argument, &binding.set, &binding.binding);
    if (!rest || *rest)
        ir_raise(options->arena->failure,
                 "--uniform-to-push-constant takes SET:BINDING, such as 0:2, not \"%s\"", argument);
    ir_push(options->arena, options->push_constant_buffers, binding);
}

void read_push_constant_size(Options *options, const char *argument)
{
    uint32_t size;
    const char *rest = read_number(argument, &size);
    if (!rest || *rest)
        ir_raise(options->arena->failure,
                 "--max-push-constant-size takes a number of bytes, not \"%s\"", argument);
    options->max_push_constant_size = size;
}

void read_max_id_bound(Options *options, const char *argument)
{
    uint32_t bound = parse_count(options->arena, "--max-id-bound", argument).number;
    if (bound < IR_MAX_ID_BOUND)
        ir_raise(options->arena->failure, "--max-id-bound must be at least %d", IR_MAX_ID_BOUND);
    options->max_id_bound = bound;
}

void refuse_argument(IrArena *arena, const char *name, const char *wanted, const char *text)
{
    ir_raise(arena->failure, "%s takes %s, not \"%s\"", name, wanted, text);
}

Argument parse_count(IrArena *arena, const char *name, const char *text)
{
    Argument argument = {};
    const char *rest = read_number(text, &argument.number);
    if (!rest || *rest)
        refuse_argument(arena, name, "a whole number", text);
    return argument;
}

Argument parse_share(IrArena *arena, const char *name, const char *text)
{
    char *rest;
    Argument argument = {.share = strtod(localize_number(arena, text), &rest)};
    if (*rest || !(argument.share >= 0))
        refuse_argument(arena, name, "a share, such as 0.5", text);
    return argument;
}

Argument parse_pair(IrArena *arena, const char *name, const char *text)
{
    Argument argument = {};
    const char *rest = read_pair(text, &argument.number, &argument.second_number);
    if (!rest || *rest)
        refuse_argument(arena, name, "two numbers, such as 0:2", text);
    return argument;
}

Argument parse_bindings(IrArena *arena, const char *name, const char *text)
{
    Argument argument = {};
    const char *rest = text + strspn(text, BLANKS);
    do {
        Binding binding;
        if (!(rest = read_pair(rest, &binding.set, &binding.binding)))
            refuse_argument(arena, name, "pairs of a set and a binding, such as \"0:2 1:0\"", text);
        ir_push(arena, argument.bindings, binding);
        rest += strspn(rest, BLANKS);
    } while (*rest);
    return argument;
}

Argument parse_add_or_remove(IrArena *arena, const char *name, const char *text)
{
    if (strcmp(text, "add") != 0 && strcmp(text, "remove") != 0)
        refuse_argument(arena, name, "add or remove", text);
    return (Argument){.number = *text == 'a'};
}
