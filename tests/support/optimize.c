#include "tests/support/optimize.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opt/spvopt.h"
#include "tests/support/text.h"

typedef struct {
    Module module;
    const char *error;
    const char *log;
} Outcome;

static void log_to_stream(void *stream, const char *text)
{
    fputs(text, stream);
}

static bool add_flags(spvopt_optimizer *optimizer, char *flags)
{
    while (*(flags += strspn(flags, " "))) {
        char *flag = flags, *end = flag + strcspn(flag, " ");
        if (end[0] && end[1] == '"') {
            *end++ = '=';
            memmove(end, end + 1, strlen(end));
            end += strcspn(end, "\"");
        }
        flags = *end ? end + 1 : end;
        *end = '\0';
        if (!spvopt_add_flag(optimizer, flag))
            return false;
    }
    return true;
}

static Outcome attempt(Module module, const char *flags)
{
    char *log;
    size_t log_size;
    FILE *log_stream = open_memstream(&log, &log_size);
    spvopt_optimizer *optimizer = spvopt_create();
    if (!log_stream || !optimizer)
        fail_test("out of memory");
    spvopt_set_log(optimizer, log_to_stream, log_stream);

    Outcome outcome = {};
    spvopt_module result;
    if (add_flags(optimizer, format_text("--target-env=%s %s", module.env, flags)) &&
        spvopt_run(optimizer, module.words, module.word_count * sizeof(uint32_t), &result)) {
        outcome.module = (Module){copy_words(result.words, result.word_count), result.word_count,
                                  module.env, format_text("%s after \"%s\"", module.name, flags)};
    } else {
        outcome.error = format_text("%s", spvopt_error(optimizer));
    }
    spvopt_destroy(optimizer);
    fclose(log_stream);
    outcome.log = format_text("%s", log);
    free(log);
    return outcome;
}

static Outcome succeed(Module module, const char *flags)
{
    Outcome outcome = attempt(module, flags);
    if (outcome.error)
        fail_test("\"%s\" failed on %s: %s\n%s", flags, module.name, outcome.error, outcome.log);
    return outcome;
}

Module optimize(Module module, const char *flags)
{
    Module result = optimize_unchecked(module, flags);
    const char *error = validation_error(result, flags);
    if (error)
        fail_test("%s is invalid: %s\n%s", result.name, error, disassemble(result));
    return result;
}

Module optimize_unchecked(Module module, const char *flags)
{
    return succeed(module, flags).module;
}

const char *optimize_error(Module module, const char *flags)
{
    Outcome outcome = attempt(module, flags);
    if (!outcome.error)
        fail_test("expected an error, not %s:\n%s", outcome.module.name,
                  disassemble(outcome.module));
    return outcome.error;
}

const char *optimize_log(Module module, const char *flags)
{
    return succeed(module, flags).log;
}
