/* --entry-point, --rename-entry-point and --split-entry-points. */

#include <string.h>

#include "opt/spvopt.h"
#include "tests/support/support.h"

static const char KERNELS[] = "dxc/interface/library-compute-kernels.raw.spv";

/* Each entry point is given as "MODEL NAME", where NAME is spelled as spirv-as reads it. */
static Module library_of(const char *const *entries, size_t count)
{
    const char *heads = "", *modes = "", *bodies = "";
    for (size_t i = 0; i < count; i++) {
        const char *name = strchr(entries[i], ' ') + 1;
        heads = format_text("%sOpEntryPoint %.*s%%f%zu \"%s\"\n", heads, (int)(name - entries[i]),
                            entries[i], i, name);
        if (entries[i][0] == 'G')
            modes = format_text("%sOpExecutionMode %%f%zu LocalSize %zu 1 1\n", modes, i, i + 1);
        bodies = format_text("%s%%f%zu = OpFunction %%void None %%type\n%%l%zu = OpLabel\n"
                             "OpReturn\nOpFunctionEnd\n",
                             bodies, i, i);
    }
    return assemble("vulkan1.1",
                    format_text("OpCapability Shader\nOpMemoryModel Logical GLSL450\n%s%s"
                                "%%void = OpTypeVoid\n%%type = OpTypeFunction %%void\n%s",
                                heads, modes, bodies));
}

#define LIBRARY_OF(...)                                                                            \
    library_of((const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

TestEachFile(entry_points, split_into_valid_modules_that_run_alike,
             "dxc/{interface/library-*,engine/path-tracer}.raw.spv")
{
    Module raw = load_dxc_module(file->path), whole = optimize(raw, "--fix-dxc");
    save_module(raw, "lib.spv");
    shell_output(format_text(
        "spvopt --target-env=%s --fix-dxc lib.spv --split-entry-points --out-dir a/b", raw.env));
    cr_assert_str_eq(shell_output("ls a/b | wc -l"),
                     format_text("%zu\n", count_opcode(raw, SpvOpEntryPoint)));
    module_foreach (raw, words) {
        if (opcode_of(words) != SpvOpEntryPoint)
            continue;
        const char *name = (const char *)&words[3];
        Module part = load_module(raw.env, scratch_path(format_text("a/b/lib.%s.spv", name)));
        assert_valid(part);
        assert_opcode_count(part, SpvOpEntryPoint, 1);
        assert_equivalent(part, optimize(raw, format_text("--fix-dxc --entry-point=%s", name)));
        if (words[1] == SpvExecutionModelGLCompute)
            assert_same_behaviour(whole, part, .entry = name, .input = "3.0 1.0 4.0 1.5 9.0 2.6",
                                  .push_constants = "8 2");
    }
}

Test(entry_points, take_along_only_what_they_need)
{
    Module library = assemble(
        "vulkan1.2",
        "OpCapability Shader\nOpCapability Geometry\nOpCapability Float64\n"
        "OpCapability ShaderClockKHR\n"
        "OpExtension \"SPV_KHR_shader_clock\"\nOpExtension \"SPV_KHR_non_semantic_info\"\n"
        "%printf = OpExtInstImport \"NonSemantic.DebugPrintf\"\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Vertex %a \"a\" %unused %only_b\nOpEntryPoint Geometry %b \"b\" %only_b\n"
        "OpExecutionMode %b InputPoints\nOpExecutionMode %b OutputPoints\n"
        "OpExecutionMode %b OutputVertices 1\n%text = OpString \"hello\"\n"
        "OpName %unused \"unused\"\nOpName %only_b \"only_b\"\nOpDecorate %unused Location 0\n"
        "%void = OpTypeVoid\n%type = OpTypeFunction %void\n%float = OpTypeFloat 32\n"
        "%double = OpTypeFloat 64\n%uint = OpTypeInt 32 0\n%time = OpTypeVector %uint 2\n"
        "%subgroup = OpConstant %uint 3\n"
        "%input = OpTypePointer Input %float\n%unused = OpVariable %input Input\n"
        "%private = OpTypePointer Private %double\n%only_b = OpVariable %private Private\n"
        "%a = OpFunction %void None %type\n%1 = OpLabel\nOpReturn\nOpFunctionEnd\n"
        "%b = OpFunction %void None %type\n%2 = OpLabel\n%3 = OpLoad %double %only_b\n"
        "%4 = OpReadClockKHR %time %subgroup\n%5 = OpExtInst %void %printf 1 %text\n"
        "OpReturn\nOpFunctionEnd\n");
    Module a = optimize(library, "--entry-point=a");
    assert_interface(a, "a", "%unused");
    assert_opcode_count(a, SpvOpCapability, 1);
    assert_opcode_count(a, SpvOpFunction, 1);
    assert_no_match(a, "OpExtension|OpExtInstImport|OpExecutionMode|OpString|only_b|Float 64");
    Module b = optimize(library, "--entry-point=b");
    assert_opcode_count(b, SpvOpExecutionMode, 3);
    assert_opcode_count(b, SpvOpExtension, 2);
    assert_no_match(b, "unused");
}

TestEachFile(entry_points, keep_their_debug_information, "dxc/engine/*.debug-*.raw.spv")
{
    Module raw = load_dxc_module(file->path), whole = optimize(raw, "--fix-dxc");
    Module part = optimize(raw, "--fix-dxc --entry-point=main");
    const char *pattern = "OpLine|Debug(Line|Scope|Declare|EntryPoint|CompilationUnit) ";
    cr_assert_gt(count_matches(whole, pattern), 0);
    assert_match_count(part, pattern, count_matches(whole, pattern));
}

Test(entry_points, can_be_kept_several_at_a_time)
{
    Module raw = load_dxc_module(KERNELS);
    Module two = optimize(raw, "-O --entry-point=sum --entry-point=mirror");
    assert_opcode_count(two, SpvOpEntryPoint, 2);
    assert_no_match(two, "weightedMean");
    Module bound = optimize(raw, "-O --entry-point=mirror --preserve-bindings");
    assert_match_count(bound, " Binding ", count_matches(raw, " Binding "));
}

Test(entry_points, take_flags_that_name_what_another_one_uses)
{
    Module blocks =
        optimize(load_dxc_module("dxc/interface/library-block-per-entry-point.raw.spv"), "-O");
    Module fill = optimize(blocks, "--entry-point=fill --uniform-to-push-constant=1:0 "
                                   "--uniform-to-push-constant=1:1");
    assert_match_count(fill, "OpVariable .* PushConstant$", 1);
    assert_output(fill, "7.0", .push_constants = "7 1");
    Module kernels = load_dxc_module(KERNELS);
    assert_no_match(optimize(kernels, "--entry-point=sum --specialize=0=4"), "SpecId");
    assert_contains(optimize_error(kernels, "--entry-point=sum --specialize=9=4"),
                    "no specialization constant 9");
}

Test(entry_points, are_told_apart_by_their_stage)
{
    Module library = LIBRARY_OF("Vertex main", "GLCompute main", "GLCompute main:vertex2");
    assert_no_match(optimize(library, "--entry-point=main:vertex"), "GLCompute");
    assert_matches(optimize(library, "--entry-point=main:comp"), "LocalSize 2 ");
    assert_matches(optimize(library, "--entry-point=main:vertex2"), "LocalSize 3 ");
    assert_opcode_count(optimize(library, "--entry-point=main"), SpvOpEntryPoint, 2);
    assert_contains(optimize_error(library, "--entry-point=main:fragment"),
                    "no entry point \"main:fragment\". The entry points are:\n"
                    "  main:vertex\n  main:compute\n");
}

Test(entry_points, are_renamed_all_at_once)
{
    Module library = LIBRARY_OF("GLCompute a", "GLCompute b", "Vertex a");
    Module swapped = optimize(library, "--rename-entry-point=a:compute:b --rename-entry-point=b:a");
    assert_matches(swapped, "\"b\"\n.*GLCompute .* \"a\"\n.*Vertex .* \"a\"");
    assert_matches(optimize(library, "--entry-point=b --rename-entry-point=b:a"), "\"a\"");
    assert_contains(optimize_error(library, "--rename-entry-point=b:a"),
                    "two compute entry points would be named \"a\"");
    assert_contains(optimize_error(library, "--rename-entry-point=c:d"), "b:compute");
    assert_contains(optimize_error(library, "--rename-entry-point=a"), "OLD:NEW");
    assert_contains(optimize_error(library, "--rename-entry-point=b:c --rename-entry-point=b:d"),
                    "renamed twice");
}

Test(entry_points, get_file_names_that_stay_inside_and_apart)
{
    save_module(LIBRARY_OF("GLCompute ../up", "GLCompute ___up", "GLCompute main", "Vertex main",
                           "GLCompute MAIN", "GLCompute main.vertex", "GLCompute ",
                           format_text("GLCompute %0400d", 0)),
                "lib.spv");
    cr_assert_str_eq(
        shell_output("spvopt lib.spv --split-entry-points --out-dir=out && "
                     "find . -type f | sed -E 's/0{100}/LONG/' | LC_ALL=C sort"),
        "./lib.spv\n./out/lib.LONG.spv\n./out/lib.MAIN.compute.2.spv\n./out/lib._.spv\n"
        "./out/lib.___up.compute.2.spv\n./out/lib.___up.compute.spv\n./out/lib.main.compute.spv\n"
        "./out/lib.main.vertex.spv\n./out/lib.main_vertex.spv\n");
}

Test(entry_points, are_split_from_a_pipe_under_their_new_names)
{
    save_module(LIBRARY_OF("GLCompute a", "GLCompute b", "GLCompute c"), "lib.spv");
    cr_assert_str_eq(
        shell_output("cat lib.spv | spvopt --split-entry-points --out-dir out "
                     "--entry-point=a --entry-point=c --rename-entry-point=c:d; ls out"),
        "stdin.a.spv\nstdin.d.spv\n");
}

Test(entry_points, write_nothing_if_one_part_fails)
{
    /* A fragment stage needs an origin. */
    save_module(LIBRARY_OF("GLCompute good", "Fragment bad"), "lib.spv");
    ShellResult result = shell("spvopt lib.spv --split-entry-points --out-dir out");
    cr_assert_eq(result.status, 1);
    assert_contains(result.err, "entry point bad:fragment: ");
    cr_assert_str_eq(shell_output("ls"), "lib.spv\n");
    assert_contains(shell("spvopt lib.spv --split-entry-points").err, "--out-dir");
    assert_contains(shell("spvopt lib.spv --split-entry-points --out-dir").err, "needs a path");
    assert_contains(shell("spvopt lib.spv --split-entry-points --out-dir d -o x").err, "no -o");
}

Test(entry_points, are_split_through_the_api)
{
    Module library = LIBRARY_OF("GLCompute a", "Vertex b");
    spvopt_optimizer *optimizer = spvopt_create();
    spvopt_parts parts;
    cr_assert(spvopt_split(optimizer, library.words, library.word_count * 4, &parts));
    cr_assert_eq(parts.count, 2);
    cr_assert_str_eq(parts.items[1].name, "b");
    cr_assert_str_eq(parts.items[1].stage, "vertex");
    spvopt_module first = parts.items[0].module, whole;
    assert_equivalent((Module){first.words, first.word_count, library.env, "a"},
                      LIBRARY_OF("GLCompute a"));
    cr_assert(spvopt_run(optimizer, library.words, library.word_count * 4, &whole));
    cr_assert_eq(whole.word_count, library.word_count);
    cr_assert_null(spvopt_report(optimizer));
    spvopt_destroy(optimizer);
}
