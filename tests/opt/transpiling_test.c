/* --for=, held to what SPIRV-Cross prints and what glslang makes of that. */

#include <string.h>

#include "tests/support/support.h"

typedef struct {
    const char *name, *cross_flags, *glslang_flags;
} Language;

static const Language GLSL = {"glsl", "-V --version 460", ""};
static const Language HLSL = {"hlsl", "--hlsl --shader-model 62", "-D -e main -Od"};
static const Language MSL = {"msl", "--msl --msl-version 20300", nullptr};
static const Language *const LANGUAGES[] = {&GLSL, &HLSL, &MSL};

/* Null if SPIRV-Cross refuses. */
static const char *translate(Module module, const Language *language)
{
    save_module(module, "translated.spv");
    ShellResult result = shell(format_text("spirv-cross %s translated.spv", language->cross_flags));
    return result.status ? nullptr : result.out;
}

static Module prepare(Module module, const Language *language)
{
    return optimize(module, format_text("--for=%s", language->name));
}

static const char *source_of(Module module, const Language *language)
{
    const char *source = translate(module, language);
    cr_assert_not_null(source, "SPIRV-Cross refuses %s", module.name);
    return source;
}

static size_t occurrences(const char *text, const char *fragment)
{
    size_t count = 0;
    for (; (text = strstr(text, fragment)); text++)
        count++;
    return count;
}

TestEachFile(transpiling, keeps_the_loops_of_the_engine_shaders,
             "dxc/engine/{gpu-culling,prefix-sum.*,skinning,soft-shadows,taa,tonemap}.raw.spv")
{
    Module raw = load_dxc_module(file->path);
    for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++) {
        const char *after = source_of(prepare(raw, LANGUAGES[i]), LANGUAGES[i]);
        const char *before = translate(raw, LANGUAGES[i]);
        if (before) {
            cr_assert_geq(occurrences(after, "for (") - occurrences(after, "for (;;)"),
                          occurrences(before, "for (") - occurrences(before, "for (;;)"));
        }
        assert_lacks(after, "switch (0");
        assert_lacks(after, "while(false)");
    }
}

TestEachFile(transpiling, translates_what_the_reference_does, "dxc/opaque/*.raw.spv")
{
    Module raw = load_dxc_module(file->path);
    int stem_length = (int)(strlen(file->path) - strlen("raw.spv"));
    Module reference = load_dxc_module(format_text("%.*sref.spv", stem_length, file->path));
    for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++)
        cr_assert(translate(prepare(raw, LANGUAGES[i]), LANGUAGES[i]) ||
                      !translate(reference, LANGUAGES[i]),
                  "%s does not translate to %s", file->path, LANGUAGES[i]->name);
}

static Module through_source(Module module, const Language *language)
{
    return compile_glsl(module.env, format_text("comp %s", language->glslang_flags),
                        source_of(module, language));
}

static Module summing_kernel(void)
{
    return compute_glsl("layout(binding = 5) buffer Idle { int idle; };\n"
                        "int written_only;\n"
                        "int never_called() { return idle; }\n"
                        "int weigh(int value) { if (value < 0) return 0; return 3 * value; }\n"
                        "void main() {\n"
                        "    int total = 0, wasted = src[7] * 11;\n"
                        "    for (int index = 0; index < src[0]; index++)\n"
                        "        total += weigh(src[1 + index]);\n"
                        "    if (false) total = never_called();\n"
                        "    written_only = total;\n"
                        "    dst[0] = total;\n"
                        "}");
}

Test(transpiling, keeps_names_functions_and_loops_but_nothing_dead)
{
    Module module = summing_kernel();
    for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++) {
        const char *source = source_of(prepare(module, LANGUAGES[i]), LANGUAGES[i]);
        assert_contains(source, "int weigh(");
        assert_contains(source, "int total = 0;");
        assert_contains(source, "for (int index = 0; index < ");
        const char *dead[] = {"never_called", "wasted", "Idle", "written_only"};
        for (size_t k = 0; k < COUNT_OF(dead); k++)
            assert_lacks(source, dead[k]);
    }
    assert_output(through_source(prepare(module, &GLSL), &GLSL), "21", .input = "3 2 -1 5");
}

Test(transpiling, keeps_a_for_loop_under_optimization)
{
    const char *goals[] = {"-O --for=glsl", "--for=glsl -Os"};
    Module module = summing_kernel();
    for (size_t i = 0; i < COUNT_OF(goals); i++) {
        Module optimized = optimize(module, goals[i]);
        assert_contains(source_of(optimized, &GLSL), "for (int ");
        assert_output(through_source(optimized, &GLSL), "21", .input = "3 2 -1 5");
    }
}

Test(transpiling, keeps_unused_inputs_even_under_optimization)
{
    Module module = load_case("cases/unused-inputs-kept-through-legalization.frag").module;
    assert_interface(optimize(module, "-O --for=hlsl"), "main", "%first %last %result %skipped");
}

Test(transpiling, leaves_no_value_of_a_block_type)
{
    Module raw = load_dxc_module("dxc/opaque/constant-buffer.raw.spv");
    Module prepared = prepare(raw, &GLSL);
    Module reference = load_dxc_module("dxc/opaque/constant-buffer.ref.spv");
    assert_same_behaviour(reference, prepared, .input = "1.0 2.0 0.5 1.0 3.0 0.25 2.0 1.0");
    assert_same_behaviour(reference, through_source(prepared, &GLSL),
                          .input = "1.0 2.0 0.5 1.0 3.0 0.25 2.0 1.0");
}

Test(transpiling, copies_no_whole_array_of_a_task_payload_for_msl)
{
    Module raw = load_dxc_module("dxc/engine/meshlets.build.raw.spv");
    Module optimized = optimize(raw, "-O --for=msl");
    assert_no_match(optimized, "OpLoad %_arr_");
    cr_assert_not_null(translate(optimized, &MSL));
}

Test(transpiling, takes_one_known_language)
{
    Module module = compute_glsl("void main() {}");
    assert_contains(optimize_error(module, "--for=wgsl"), "hlsl, msl or glsl");
    assert_contains(optimize_error(module, "--for=msl --for=hlsl"), "different languages");
}
