/* --report. Python's parser reads the JSON. */

#include "tests/support/support.h"

/* Prints a Python expression over the report `r` and its first entry point `e`. */
static const char *query(Module module, const char *flags, const char *expression)
{
    save_module(module, "in.spv");
    return shell_output(
        format_text("spvopt --report=json %s in.spv | python3 -c 'import json, sys\n"
                    "r = json.loads(sys.stdin.buffer.read().decode()); e = r[\"entry_points\"][0]\n"
                    "print(json.dumps(%s), end=\"\")' | tr -d '\"'",
                    flags, expression));
}

static Module kernel(void)
{
    return compile_glsl(
        "vulkan1.1", "comp",
        "#version 450\nlayout(local_size_x_id = 7, local_size_y = 2) in;\n"
        "layout(constant_id = 1) const int bias = -3;\n"
        "layout(constant_id = 2) const float gain = 0.5;\n"
        "layout(set = 1, binding = 2) buffer Out { float values[]; };\n"
        "layout(binding = 3) uniform sampler2D maps[4];\n"
        "layout(binding = 4) uniform texture2D idle;\n"
        "layout(push_constant) uniform Push { layout(offset = 16) vec3 uv; int at; } push;\n"
        "float fetch() { return textureLod(maps[1], push.uv.xy, 0).x * gain; }\n"
        "void main() { values[gl_LocalInvocationIndex + bias] = fetch(); }");
}

Test(report, describes_an_entry_point)
{
    Module module = kernel();
    cr_assert_str_eq(query(module, "",
                           "[e[key] for key in \"name stage workgroup_size functions inputs "
                           "push_constants\".split()]"),
                     "[main, compute, [1, 2, 1], [main, fetch(], [{name: gl_LocalInvocationIndex, "
                     "type: uint, location: null, component: null, built_in: "
                     "LocalInvocationIndex}], {name: push, offset: 16, size: 16}]");
    cr_assert_str_eq(query(module, "", "e[\"descriptors\"]"),
                     "[{name: Out, set: 1, binding: 2, kind: storage-buffer, count: 1}, "
                     "{name: maps, set: 0, binding: 3, kind: combined-image-sampler, count: 4}]");
    cr_assert_str_eq(query(module, "",
                           "sorted((c[\"id\"], c[\"type\"], c[\"default\"]) "
                           "for c in e[\"specialization_constants\"])"),
                     "[[1, int, -3], [2, float, 0.5], [7, uint, 1]]");
    cr_assert_str_eq(query(module, "", "any(e[\"removed\"].values())"), "false");
}

Test(report, tells_what_was_removed_and_the_sizes)
{
    Module module = kernel(), optimized = optimize(module, "-O");
    cr_assert_str_eq(query(module, "-O -o out.spv",
                           "[r[\"size_before\"], r[\"size_after\"], e[\"removed\"][\"functions\"], "
                           "[d[\"name\"] for d in e[\"removed\"][\"descriptors\"]]]"),
                     format_text("[%zu, %zu, [fetch(], [idle]]", module.word_count * 4,
                                 optimized.word_count * 4));
    shell_output("spvopt -O in.spv -o plain.spv && cmp plain.spv out.spv");
}

Test(report, tells_what_was_repaired)
{
    Module raw = load_dxc_module("dxc/opaque/texture-and-sampler.raw.spv");
    cr_assert_str_eq(query(raw, "--fix-dxc", "e[\"repaired\"]"), "[resource-in-variable]");
    cr_assert_str_eq(query(raw, "--skip-validation", "e[\"repaired\"]"), "[]");
    assert_contains(query(raw, "--fix-dxc", "e[\"removed\"][\"capabilities\"]"), "RayQueryKHR");
}

Test(report, is_one_document_for_all_parts)
{
    Module raw = load_dxc_module("dxc/interface/library-compute-kernels.raw.spv");
    const char *answer =
        query(raw, "-O --entry-point=sum --entry-point=mirror --split-entry-points --out-dir out",
              "[sorted(p[\"name\"] for p in r[\"entry_points\"]), r[\"removed_entry_points\"], "
              "r[\"size_after\"]]");
    cr_assert_str_eq(answer, format_text("[[mirror, sum], [{name: weightedMean, stage: compute}], "
                                         "%s]",
                                         shell_output("cat out/* | wc -c | tr -d '\\n'")));
}

Test(report, stays_valid_whatever_a_name_holds)
{
    const char *flag =
        "$'--rename-entry-point=main:q\"\\\\\\n\\x01\\xff\\xc3\\xa9\\xed\\xa0\\x80\\xc3'";
    cr_assert_str_eq(query(kernel(), flag, "[ord(c) for c in e[\"name\"]]"),
                     "[113, 34, 92, 10, 1, 65533, 233, 65533, 65533, 65533, 65533]");
}

Test(report, as_text)
{
    save_module(kernel(), "in.spv");
    const char *text = shell_output("spvopt -O --report=text in.spv");
    assert_contains(text, "  workgroup size: 1, 2, 1\n");
    assert_contains(text, "  push constants: push, offset 16, size 16\n");
    assert_contains(text, "  removed:\n    functions: fetch(\n");
    cr_assert_str_eq(shell_output("ls -I 'shader.*'"), "in.spv\n");
    assert_contains(shell("spvopt --report=text in.spv -o -").err, "standard output");
    assert_contains(shell("spvopt --report=xml in.spv").err, "json or text");
}
