/* Assembles, optimizes and runs shaders for campaign.py, which outlives a crash here.
 *
 * A request is a line "COMMAND SIZE ARGUMENTS", then SIZE bytes. An answer is a line "ok SIZE" or
 * "error SIZE", then SIZE bytes of result or message.
 *
 *   assemble ENVIRONMENT   text to a valid module
 *   optimize FLAGS...      module to module; with --prepared, through spvopt_specialize
 *   disassemble            module to text
 *   run                    module to the content of the buffers
 *   compile                module to nothing, once the driver has made a pipeline of it
 *   flags                  the optimizer's flags, one a line; "=" follows those with a value */
#include <spirv-tools/libspirv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/text.h"
#include "tools/random/device.h"

enum { SECONDS_FOR_A_REQUEST = 20 };

static void answer(const char *status, const void *bytes, size_t size)
{
    printf("%s %zu\n", status, size);
    fwrite(bytes, 1, size, stdout);
    fflush(stdout);
}

/* The harness's device code reports through this. */
void fail_test(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

spvopt_module assemble_text(const char *environment, const char *text, size_t size)
{
    static spv_binary binary;
    spv_target_env target;
    spv_diagnostic problem = nullptr;
    if (!spvParseTargetEnv(environment, &target))
        fail_test("unknown environment %s", environment);
    spv_context context = spvContextCreate(target);
    spvBinaryDestroy(binary);
    if (spvTextToBinary(context, text, size, &binary, &problem) ||
        spvValidateBinary(context, binary->code, binary->wordCount, &problem))
        fail_test("the program is invalid: %s", problem->error);
    spvContextDestroy(context);
    return (spvopt_module){binary->code, binary->wordCount};
}

/* Sets the constants that the module has, which are those whose id is not refused. */
static bool specialize(spvopt_optimizer *optimizer, const void *bytes, size_t size,
                       spvopt_module *result)
{
    spvopt_prepared *prepared;
    if (!spvopt_prepare(optimizer, bytes, size, &prepared))
        return false;
    spvopt_map_entry entries[SPECIALIZATION_IDS];
    spvopt_specialization values = {0, entries, sizeof SPECIALIZED_VALUES, SPECIALIZED_VALUES};
    for (uint32_t id = 0; id < SPECIALIZATION_IDS; id++) {
        entries[values.entry_count++] =
            (spvopt_map_entry){id, id * sizeof(uint32_t), sizeof(uint32_t)};
        if (!spvopt_specialize(optimizer, prepared, &values, result) &&
            strstr(spvopt_error(optimizer), "there is no specialization constant"))
            values.entry_count--;
    }
    bool is_fine = spvopt_specialize(optimizer, prepared, &values, result);
    spvopt_prepared_destroy(prepared);
    return is_fine;
}

static void optimize(char *flags, const void *bytes, size_t size)
{
    spvopt_optimizer *optimizer = spvopt_create();
    if (!optimizer)
        fail_test("out of memory");
    bool is_fine = true, is_prepared = strstr(flags, "--prepared");
    for (char *flag; is_fine && (flag = strsep(&flags, " "));)
        is_fine = !strcmp(flag, "--prepared") || spvopt_add_flag(optimizer, flag);
    spvopt_module result;
    if (is_fine && (is_prepared ? specialize : spvopt_run)(optimizer, bytes, size, &result))
        answer("ok", result.words, result.word_count * sizeof(uint32_t));
    else
        answer("error", spvopt_error(optimizer), strlen(spvopt_error(optimizer)));
    spvopt_destroy(optimizer);
}

static void disassemble(const uint32_t *words, size_t count)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text;
    if (spvBinaryToText(context, words, count, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, nullptr))
        fail_test("cannot disassemble the module");
    answer("ok", text->str, text->length);
    spvTextDestroy(text);
    spvContextDestroy(context);
}

static void list_flags(void)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = 0; spvopt_flag(i); i++)
        fprintf(stream, "%s%s\n", spvopt_flag(i)->name, spvopt_flag(i)->argument ? "=" : "");
    fclose(stream);
    answer("ok", text, size);
    free(text);
}

static void serve(const char *command, char *arguments, void *bytes, size_t size)
{
    if (!strcmp(command, "assemble")) {
        spvopt_module module = assemble_text(arguments, bytes, size);
        answer("ok", module.words, module.word_count * sizeof(uint32_t));
    } else if (!strcmp(command, "optimize")) {
        optimize(arguments, bytes, size);
    } else if (!strcmp(command, "disassemble")) {
        disassemble(bytes, size / sizeof(uint32_t));
    } else if (!strcmp(command, "run")) {
        Memory memory = execute((spvopt_module){bytes, size / sizeof(uint32_t)});
        answer("ok", &memory, sizeof memory);
    } else if (!strcmp(command, "compile")) {
        compile((spvopt_module){bytes, size / sizeof(uint32_t)});
        answer("ok", "", 0);
    } else {
        list_flags();
    }
}

int main(void)
{
    /* Compiling takes nearly all of lavapipe's time. */
    setenv("GALLIVM_PERF", "nopt", 0);
    setenv("LP_NUM_THREADS", "0", 0);
    start_device();
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        char *rest = line;
        const char *command = strsep(&rest, " ");
        size_t size = strtoul(strsep(&rest, " "), nullptr, 10);
        void *bytes = malloc(size + 1);
        if (!bytes || fread(bytes, 1, size, stdin) != size)
            fail_test("cannot read the request");
        alarm(SECONDS_FOR_A_REQUEST);
        serve(command, strsep(&rest, "\n"), bytes, size);
        alarm(0);
        free(bytes);
    }
    return 0;
}
