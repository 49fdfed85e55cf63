#include "tests/support/module.h"

#include <criterion/criterion.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/shell.h"
#include "tests/support/text.h"

enum { YEAR_OF_CURRENT_PACKAGES = 2026 };

static spv_context create_context(const char *env)
{
    spv_target_env parsed;
    if (!spvParseTargetEnv(env, &parsed))
        fail_test("unknown environment %s", env);
    return spvContextCreate(parsed);
}

uint32_t *copy_words(const uint32_t *words, size_t count)
{
    return memcpy(allocate_for_test(count * sizeof *words), words, count * sizeof *words);
}

Module assemble(const char *env, const char *text)
{
    spv_context context = create_context(env);
    spv_binary binary;
    spv_diagnostic diagnostic = nullptr;
    if (spvTextToBinary(context, text, strlen(text), &binary, &diagnostic) != SPV_SUCCESS)
        fail_test("cannot assemble line %zu: %s", diagnostic->position.line + 1, diagnostic->error);
    Module module = {copy_words(binary->code, binary->wordCount), binary->wordCount, env,
                     "the module"};
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return module;
}

Module compile_glsl(const char *env, const char *stage, const char *source)
{
    write_whole_file(scratch_path("shader.glsl"), source, strlen(source));
    shell_output(format_text("'%s' -V --target-env %s -S %s shader.glsl -o shader.spv",
                             TEST_GLSLANG, env, stage));
    Module module = load_module(env, scratch_path("shader.spv"));
    module.name = "the shader";
    return module;
}

Module compute_glsl(const char *source)
{
    const char *prelude = "#version 450\n"
                          "#extension GL_EXT_control_flow_attributes : require\n"
                          "layout(local_size_x = 1) in;\n"
                          "layout(std430, binding = 0) buffer Dst { int dst[]; };\n"
                          "layout(std430, binding = 1) buffer Src { int src[]; };\n"
                          "#line 1\n";
    return compile_glsl("vulkan1.1", "comp", format_text("%s%s\n", prelude, source));
}

const char *data_path(const char *path)
{
    return path[0] == '/' ? path : format_text("%s/%s", TEST_DATA, path);
}

Module load_module(const char *env, const char *path)
{
    size_t size;
    const void *bytes = read_whole_file(data_path(path), &size);
    return (Module){bytes, size / sizeof(uint32_t), env, path};
}

void save_module(Module module, const char *name)
{
    write_whole_file(scratch_path(name), module.words, module.word_count * sizeof(uint32_t));
}

const char *validation_error(Module module, const char *flags)
{
    spv_context context = create_context(module.env);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetRelaxBlockLayout(options, strstr(flags, "--relax-block-layout"));
    spvValidatorOptionsSetScalarBlockLayout(options, strstr(flags, "--scalar-block-layout"));
    spvValidatorOptionsSetSkipBlockLayout(options, strstr(flags, "--skip-block-layout"));
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(
        options, strstr(flags, "--workgroup-scalar-block-layout"));
    spv_const_binary_t binary = {module.words, module.word_count};
    spv_diagnostic diagnostic = nullptr;
    const char *error = nullptr;
    if (spvValidateWithOptions(context, options, &binary, &diagnostic) != SPV_SUCCESS)
        error = format_text("%s", diagnostic ? diagnostic->error : "no message");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return error;
}

void assert_valid(Module module)
{
    const char *error = validation_error(module, "");
    if (error)
        fail_test("%s is invalid: %s\n%s", module.name, error, disassemble(module));
}

void assert_invalid(Module module)
{
    if (!validation_error(module, ""))
        fail_test("%s should be invalid:\n%s", module.name, disassemble(module));
}

const char *disassemble(Module module)
{
    uint32_t options =
        SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_NO_HEADER;
    spv_context context = create_context(module.env);
    spv_text text;
    spv_diagnostic diagnostic = nullptr;
    if (spvBinaryToText(context, module.words, module.word_count, options, &text, &diagnostic) !=
        SPV_SUCCESS)
        fail_test("cannot disassemble %s: %s", module.name, diagnostic->error);
    const char *copy = format_text("%s", text->str);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

void skip_without_current_packages(void)
{
    const char *version = spvSoftwareVersionString();
    if (strtol(version + (version[0] == 'v'), nullptr, 10) < YEAR_OF_CURRENT_PACKAGES)
        cr_skip_test("needs newer Khronos packages than SPIRV-Tools %s", version);
}
