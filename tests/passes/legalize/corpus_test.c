/* DXC's own output: tests/data/dxc, and the cases about chosen resources. */

#include <glob.h>
#include <math.h>
#include <string.h>

#include "tests/passes/legalize/shaders.h"

static Module load_sibling(const char *raw_path, const char *suffix)
{
    int stem = (int)(strlen(raw_path) - strlen("raw.spv"));
    return load_dxc_module(format_text("%.*s%s.spv", stem, raw_path, suffix));
}

static size_t count_in_functions(Module module)
{
    size_t count = 0;
    module_foreach (module, words)
        count += count || opcode_of(words) == SpvOpFunction;
    return count;
}

/* Each resource of the reference is still in use. */
static void assert_same_bindings(Module reference, Module module)
{
    assert_match_count(module, " Binding [0-9]+$", count_matches(reference, " Binding [0-9]+$"));
}

TestEachFile(legalize_corpus, opaque_cases_are_repaired, "dxc/opaque/*.raw.spv")
{
    const Module inputs[] = {load_dxc_module(file->path), load_sibling(file->path, "dxc")};
    Module reference = load_sibling(file->path, "ref");
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        assert_same_bindings(reference, repair(inputs[i], "--fix-dxc"));
        assert_same_bindings(reference, repair(inputs[i], "--fix-dxc -O"));
    }
}

/* The compute shaders whose buffers and images the harness can make, whatever they hold. */
TestEachFile(legalize_corpus, opaque_cases_behave_like_their_references,
             "dxc/opaque/{buffer-with-counter,constant-buffer,local-array-of-textures,"
             "loop-carried-rotation,nonuniform-index,static-struct-with-null-initializer,"
             "structured-buffer,switch-five-textures,twelve-choices-in-a-row}.raw.spv")
{
    Module reference = load_sibling(file->path, "ref");
    const char *input = "5 2 7 1 0 3 6 4";
    assert_same_behaviour(reference, repair(load_dxc_module(file->path), "--fix-dxc"),
                          .input = input);
    assert_same_behaviour(reference, repair(load_sibling(file->path, "dxc"), "--fix-dxc -O"),
                          .input = input);
}

Test(legalize_corpus, results_are_about_as_small_as_the_references)
{
    glob_t found;
    cr_assert_eq(glob(data_path("dxc/opaque/*.raw.spv"), 0, nullptr, &found), 0);
    double product = 1;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = strstr(found.gl_pathv[i], "dxc/opaque/");
        product *= (double)count_in_functions(optimize(load_dxc_module(path), "--fix-dxc -O")) /
                   (double)count_in_functions(load_sibling(path, "ref"));
    }
    cr_assert_leq(pow(product, 1 / (double)found.gl_pathc), 1.1);
    globfree(&found);
}

Test(legalize_corpus, twelve_choices_do_not_grow_with_their_paths)
{
    const char *path = "dxc/opaque/twelve-choices-in-a-row.raw.spv";
    size_t limit = count_in_functions(load_sibling(path, "ref")) * 3 / 2;
    foreach_recipe (flags)
        cr_assert_leq(count_in_functions(repair(load_dxc_module(path), flags)), limit);
}

/* No driver at hand takes so many descriptors. */
Test(legalize_corpus, huge_array_is_one_candidate)
{
    const char *path = "dxc/opaque/bindless-70000.raw.spv";
    foreach_recipe (flags) {
        const Module results[] = {repair(load_dxc_module(path), flags),
                                  repair(load_sibling(path, "dxc"), flags)};
        for (size_t i = 0; i < COUNT_OF(results); i++) {
            assert_opcode_count(results[i], SpvOpImageFetch, 6);
            assert_matches(results[i], "OpUMod .* %uint_70000$");
            assert_matches(results[i], "OpAccessChain .* %heap %[0-9]+$");
            assert_matches(results[i], "OpLoad .* %lookup$");
            assert_no_match(results[i], " NonUniform$|OpLoopMerge");
        }
    }
}

TestEachFile(legalize_corpus, every_raw_module_comes_out_valid, "dxc/{engine,interface}/*.raw.spv")
{
    Module raw = load_dxc_module(file->path);
    repair(raw, "--fix-dxc");
    repair(raw, "--preserve-interface --fix-dxc");
}

static Module repair_case(const char *path)
{
    Case loaded = load_case(path);
    /* The driver refuses some of the capabilities that DXC always declares. */
    return repair(loaded.module, format_text("%s --trim-capabilities", loaded.flags));
}

Test(legalize_cases, images_swapped_in_loop)
{
    Module module = repair_case("cases/images-swapped-in-loop.hlsl");
    assert_opcode_count(module, SpvOpLoopMerge, 1);
    assert_opcode_count(module, SpvOpImageWrite, 2);
    assert_output(module, "1000000", .input = "0");
    assert_output(module, "27000005", .input = "3");
    RunResult result = run_shader(module, .input = "3");
    cr_assert_eq(resource_words(result, 1, 0, 0)[0], 9000001);
    cr_assert_eq(resource_words(result, 1, 1, 0)[0], 27000005);
}

Test(legalize_cases, buffer_chosen_by_branch)
{
    Module module = repair_case("cases/buffer-chosen-by-branch.spvasm");
    assert_no_match(module, "VariablePointers");
    assert_output(module, "77", .input = "1 77");
}

Test(legalize_cases, acceleration_structure_returned_from_branch)
{
    Module module = repair_case("cases/acceleration-structure-returned-from-branch.hlsl");
    assert_matches(module, "OpLabel\n.* OpLoad .* %nearScene\nOpRayQueryInitializeKHR");
    assert_matches(module, "OpLabel\n.* OpLoad .* %farScene\nOpRayQueryInitializeKHR");
    assert_opcode_count(module, SpvOpRayQueryProceedKHR, 1);
}
