/* Runs compiler.cpp, as built against the C++ layer and against spirv-opt. */
#include "tests/support/support.h"

static ShellResult try_compiler(const char *library, Module module, const char *words)
{
    save_module(module, "in.spv");
    return shell(format_text("compiler-on-%s %s in.spv out.spv %s", library, module.env, words));
}

static Module compile_on(const char *library, Module module, const char *words)
{
    ShellResult result = try_compiler(library, module, words);
    cr_assert_eq(result.status, 0, "%s", result.err);
    Module output = load_module(module.env, scratch_path("out.spv"));
    assert_valid(output);
    return output;
}

static Module compile(Module module, const char *words)
{
    return compile_on("spvopt", module, words);
}

Test(cxx_layer, behaves_like_spirv_opt_on_the_list_of_dxc)
{
    skip_without_current_packages();
    Module raw = load_module("vulkan1.1", "dxc/engine/histogram.gather.raw.spv");
    const char *lists[] = {"", "split-interface flatten-arrays reduce-loads fix-calls"};
    for (size_t i = 0; i < 2; i++)
        assert_same_behaviour(compile_on("spirv-opt", raw, lists[i]), compile(raw, lists[i]));
}

static const char VERTEX[] = "#version 450\n"
                             "layout(location = 0) in vec4 position;\n"
                             "layout(location = 1) in mat2x4 pair;\n"
                             "layout(location = 0) out mat2x4 grid[2];\n"
                             "layout(location = 4) out vec4 unread;\n"
                             "layout(location = 5) out float weights[2];\n"
                             "void main() {\n"
                             "    gl_Position = vec4(position.xy, 0.5, 1);\n"
                             "    grid[0] = pair; grid[1][0] = position; grid[1][1] = -pair[1];\n"
                             "    unread = sin(position);\n"
                             "    weights = float[](position.z, pair[0].w);\n"
                             "}\n";
static const char FRAGMENT[] = "#version 450\n"
                               "layout(location = 0) in mat2x4 grid[2];\n"
                               "layout(location = 4) in vec4 unread;\n"
                               "layout(location = 5) in float weights[2];\n"
                               "layout(location = 0) out vec4 colour;\n"
                               "void main() {\n"
                               "    colour = grid[0] * vec2(weights[0], weights[1]) +\n"
                               "             grid[1][0] * grid[1][1].y;\n"
                               "}\n";

Test(cxx_layer, splits_arrays_and_matrices_of_the_interface)
{
    Module vertex = compile_glsl("vulkan1.1", "vert", VERTEX);
    Module fragment = compile_glsl("vulkan1.1", "frag", FRAGMENT);
    Module split_vertex = compile(vertex, "split-interface");
    Module split_fragment = compile(fragment, "split-interface");
    assert_interface(split_fragment, "main",
                     "%colour %grid_0 %grid_1 %grid_2 %grid_3 %weights_0 %weights_1");
    assert_matches(split_vertex, "OpDecorate %pair_1 Location 2");
    assert_matches(split_vertex, "OpDecorate %weights_1 Location 6");
    cr_assert(is_same_picture(draw(vertex, fragment), draw(split_vertex, split_fragment)));
}

Test(cxx_layer, keeps_the_array_over_vertices)
{
    Module control = compile_glsl("vulkan1.1", "tesc",
                                  "#version 450\nlayout(vertices = 3) out;\n"
                                  "layout(location = 0) in vec2 a[][2];\n"
                                  "layout(location = 0) out vec2 b[][2];\n"
                                  "void main() { b[gl_InvocationID] = a[gl_InvocationID]; }\n");
    Module split = compile(control, "split-interface");
    assert_matches(split, "%b_1 = OpVariable %_ptr_Output__arr_v2float_uint_3");
    assert_opcode_count(split, SpvOpStore, 2);
}

Test(cxx_layer, names_an_array_that_it_cannot_split)
{
    Module fragment = compile_glsl("vulkan1.1", "frag",
                                   "#version 450\nlayout(location = 0) in vec4 a[2];\n"
                                   "layout(location = 0) out vec4 colour;\n"
                                   "void main() { colour = a[int(gl_FragCoord.x) & 1]; }\n");
    assert_contains(try_compiler("spvopt", fragment, "split-interface").err,
                    "error: cannot split a: an index");
}

Test(cxx_layer, removes_the_outputs_that_are_not_live)
{
    Module vertex = compile_glsl("vulkan1.1", "vert", VERTEX);
    Module fragment = compile_glsl("vulkan1.1", "frag", FRAGMENT);
    save_module(fragment, "next.spv");
    Module trimmed = compile(vertex, "next=next.spv");
    assert_no_match(trimmed, "unread| Sin ");
    cr_assert(is_same_picture(draw(vertex, fragment), draw(trimmed, optimize(fragment, "-O"))));
}

Test(cxx_layer, preserves_what_it_is_asked_to)
{
    Module fragment = compile_glsl("vulkan1.1", "frag", FRAGMENT);
    assert_matches(compile(fragment, "preserve-interface"), "%unread = ");
    assert_no_match(compile(fragment, ""), "%unread = ");
    Module kernel = compute_glsl("void main() { dst[0] = 1; }");
    assert_matches(compile(kernel, "preserve-bindings"), "Binding 1");
    assert_matches(compile(kernel, "preserve-bindings run-before"), "Binding 1");
    assert_no_match(compile(kernel, "run-before"), "Binding 1");
}

Test(cxx_layer, validates_with_the_options_of_the_caller)
{
    Module packed = compile_glsl("vulkan1.1", "comp",
                                 "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
                                 "layout(scalar, binding = 0) buffer B { vec3 v[]; };\n"
                                 "void main() { v[1] = v[0]; }\n");
    assert_contains(try_compiler("spvopt", packed, "validate").err, "error: the module is invalid");
    cr_assert_eq(try_compiler("spvopt", packed, "validate scalar-layout").status, 0);
    cr_assert_eq(try_compiler("spvopt", packed, "").status, 0);
}

Test(cxx_layer, sets_a_default_by_its_bits)
{
    Module kernel = compute_glsl("layout(constant_id = 3) const float scale = 1;\n"
                                 "void main() { dst[0] = int(src[0] * scale); }");
    assert_output(compile(kernel, "default-bits"), "10", .input = "4");
}

Test(cxx_layer, tells_the_consumer_about_flags)
{
    Module kernel = compute_glsl("void main() { dst[0] = 1; }");
    ShellResult unknown = try_compiler("spvopt", kernel, "flag=--no-such-pass");
    cr_assert_eq(unknown.status, 1);
    assert_contains(unknown.err, "error: unknown flag --no-such-pass");
    assert_contains(try_compiler("spvopt", kernel, "flag=--loop-unswitch").err, "warning: ");
}
