/* --previous-stage and --next-stage. */

#include <string.h>

#include "tests/support/support.h"

static Module fit(Module module, const char *flags, const char *side, Module neighbour)
{
    save_module(module, "in.spv");
    save_module(neighbour, "neighbour.spv");
    shell_output(format_text("spvopt --target-env=%s --%s-stage=neighbour.spv %s in.spv -o out.spv",
                             module.env, side, flags));
    Module result = load_module(module.env, scratch_path("out.spv"));
    assert_valid(result);
    return result;
}

static const char *error_of_fit(Module module, const char *side, Module neighbour)
{
    save_module(module, "in.spv");
    save_module(neighbour, "neighbour.spv");
    ShellResult result =
        shell(format_text("spvopt --%s-stage=neighbour.spv in.spv -o out.spv", side));
    cr_assert_eq(result.status, 1);
    return result.err;
}

static Module strip_with_spirv_opt(const char *path)
{
    Module raw = load_dxc_module(path);
    shell_output(format_text("spirv-opt --before-hlsl-legalization --legalize-hlsl -O "
                             "--trim-capabilities %s -o stripped.spv",
                             data_path(path)));
    return load_module(raw.env, scratch_path("stripped.spv"));
}

/* The members of SPIRV-Cross's struct of inputs or outputs that have a location. */
static const char *hlsl_varyings(Module module, const char *direction)
{
    save_module(module, "varyings.spv");
    return shell_output(format_text("spirv-cross --hlsl --shader-model 50 varyings.spv | "
                                    "sed -n '/^struct SPIRV_Cross_%s/,/^}/p' | grep ': TEXCOORD' | "
                                    "sed -E 's/ (in|out)_var_/ /'",
                                    direction));
}

static Module pixel_stage_of(const char *vertex_path)
{
    int stem_length = (int)(strlen(vertex_path) - strlen("vs.raw.spv"));
    return strip_with_spirv_opt(format_text("%.*sps.raw.spv", stem_length, vertex_path));
}

TestEachFile(stage_pairs, line_up_in_hlsl_and_draw_the_same, "dxc/interface/*.vs.raw.spv")
{
    Module vertex = strip_with_spirv_opt(file->path), pixel = pixel_stage_of(file->path);
    const char *outputs = hlsl_varyings(vertex, "Output"), *inputs = hlsl_varyings(pixel, "Input");
    cr_assert_str_neq(inputs, outputs);
    const Picture *picture = draw(vertex, pixel);

    Module padded = fit(pixel, "", "previous", vertex);
    cr_assert_str_eq(hlsl_varyings(padded, "Input"), outputs);
    cr_assert(is_same_picture(draw(vertex, padded), picture));
    cr_assert_str_eq(hlsl_varyings(fit(pixel, "-O", "previous", vertex), "Input"), outputs);

    Module trimmed = fit(vertex, "-O", "next", pixel);
    cr_assert_str_eq(hlsl_varyings(trimmed, "Output"), inputs);
    const char *fixed_function = "BuiltIn (Position|ClipDistance|CullDistance)$";
    assert_match_count(trimmed, fixed_function, count_matches(vertex, fixed_function));
    cr_assert(is_same_picture(draw(trimmed, pixel), picture));
}

Test(stage_pairs, remove_the_code_and_resources_behind_an_output)
{
    const char *path = "dxc/interface/costly-unread-outputs.vs.raw.spv";
    Module pixel = pixel_stage_of(path);
    Module results[] = {fit(strip_with_spirv_opt(path), "", "next", pixel),
                        fit(load_dxc_module(path), "-O", "next", pixel)};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_opcode_count(results[i], SpvOpLoopMerge, 0);
        assert_match_count(results[i], " Binding ", 1);
    }
}

static Module stage(const char *kind, const char *source)
{
    return compile_glsl(
        "vulkan1.2", kind,
        format_text("#version 460\n"
                    "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n%s",
                    source));
}

static Module fragment_showing(const char *declarations, const char *colour)
{
    return stage("frag", format_text("%s\nlayout(location = 0) out vec4 colour;\n"
                                     "void main() { colour = vec4(%s); }",
                                     declarations, colour));
}

static Module vertex_writing(const char *declarations, const char *statements)
{
    return stage("vert", format_text("layout(location = 0) in vec4 p;\n%s\n"
                                     "void main() { gl_Position = vec4(p.xy, 0, 1); %s }",
                                     declarations, statements));
}

Test(stage_pairs, the_picture_shows_a_wrong_varying)
{
    Module vertex = vertex_writing(
        "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;", "a = p; b = p.wzyx;");
    cr_assert_not(
        is_same_picture(draw(vertex, fragment_showing("layout(location = 0) in vec4 a;", "a")),
                        draw(vertex, fragment_showing("layout(location = 1) in vec4 b;", "b"))));
}

Test(stage_pairs, handle_components_blocks_and_wide_types)
{
    Module vertex = vertex_writing(
        "layout(location = 0) out vec2 low; layout(location = 0, component = 2) out float high;\n"
        "layout(location = 1) out Wide { dvec3 twice; int count; mat2 turn; } wide;\n"
        "layout(location = 6) out f16vec2 small; layout(location = 7) out int64_t large;\n"
        "layout(location = 8) out vec3 last[2];",
        "low = p.xy; high = p.z; wide.twice = p.xyz; wide.count = 1; wide.turn = mat2(p);\n"
        "small = f16vec2(p); large = 1; last[0] = p.xyz; last[1] = p.wzy;");
    Module fragment = fragment_showing("layout(location = 0, component = 2) in float high;\n"
                                       "layout(location = 8) in vec3 last[2];",
                                       "last[1], high");
    Module padded = fit(fragment, "-O", "previous", vertex);
    assert_interface(padded, "main", "%colour %high %large %last %low %small %wide");
    assert_matches(padded, "%Wide = OpTypeStruct %v3double %int %mat2v2float$");
    assert_matches(padded, "OpDecorate %wide Location 1$");
    assert_matches(padded, "OpDecorate %large Flat$");
    assert_no_match(padded, "OpDecorate %(low|small) Flat$");
    /* Each side now matches the other in full. */
    assert_interface(fit(vertex, "", "next", padded), "main",
                     "%_ %high %large %last %low %p %small %wide");
    Module trimmed = fit(vertex, "-O", "next", fragment);
    assert_interface(trimmed, "main", "%_ %high %last %p");
    assert_matches(trimmed, "OpDecorate %last Location 8$");
    /* Lavapipe's compiler aborts on the whole vertex stage, so a shorter one stands in. */
    Module reference = vertex_writing("layout(location = 0, component = 2) out float high;\n"
                                      "layout(location = 8) out vec3 last[2];",
                                      "high = p.z; last[1] = p.wzy;");
    cr_assert(is_same_picture(draw(trimmed, fragment), draw(reference, fragment)));
}

Test(stage_pairs, complete_a_block_of_which_one_member_is_declared)
{
    Module vertex = vertex_writing(
        "layout(location = 3) out Data { flat dvec4 a; vec4 b; layout(location = 1) vec2 c; } d;",
        "d.a = p; d.b = p; d.c = p.xy;");
    Module fragment = fragment_showing("layout(location = 5) in vec4 b;", "b");
    Module padded = fit(fragment, "", "previous", vertex);
    assert_interface(padded, "main", "%a %b %c %colour");
    assert_matches(padded, "OpDecorate %a Location 3$");
    assert_matches(padded, "OpDecorate %c Location 1$");
    assert_interface(fit(vertex, "-O", "next", fragment), "main", "%_ %d %p");
}

Test(stage_pairs, keep_captured_outputs_and_those_read_back)
{
    Module vertex = vertex_writing("layout(location = 0) out vec4 shown;\n"
                                   "layout(location = 1, xfb_offset = 0) out vec4 captured;\n"
                                   "layout(location = 2) out vec4 reread;\n"
                                   "layout(location = 3) out vec4 unread;",
                                   "captured = p; reread = p; unread.x = 1; shown = reread;");
    Module fragment = fragment_showing("layout(location = 0) in vec4 shown;", "shown");
    assert_interface(fit(vertex, "-O", "next", fragment), "main", "%_ %captured %p %reread %shown");
}

Test(stage_pairs, work_through_tessellation_and_geometry)
{
    const Module stages[] = {
        vertex_writing("layout(location = 0) out mat2 lost; layout(location = 2) out vec4 kept;",
                       "lost = mat2(p); kept = p;"),
        stage("tesc",
              "layout(vertices = 3) out; layout(location = 2) in vec4 source[];\n"
              "layout(location = 0) out vec2 lost[]; layout(location = 1) out vec4 kept[];\n"
              "layout(location = 2) patch out float lost_patch[2];\n"
              "layout(location = 4) patch out float scale;\n"
              "void main() { lost[gl_InvocationID] = vec2(1); lost_patch[1] = 2;\n"
              "  kept[gl_InvocationID] = source[gl_InvocationID]; scale = 0.75;\n"
              "  gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner[0] = 2; }"),
        stage("tese",
              "layout(triangles) in; layout(location = 1) in vec4 source[];\n"
              "layout(location = 4) patch in float scale;\n"
              "layout(location = 0) out ivec2 lost; layout(location = 1) out vec4 kept;\n"
              "void main() { lost = ivec2(1);\n"
              "  kept = scale * (mat3x4(source[0], source[1], source[2]) * gl_TessCoord); }"),
        stage("geom", "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n"
                      "layout(location = 1) in vec4 source[];\n"
                      "layout(location = 0) out float lost; layout(location = 1) out vec4 kept;\n"
                      "void main() { for (int i = 0; i < 3; i++) { lost = i; kept = source[i];\n"
                      "  gl_Position = vec4(source[i].xy, 0, 1); EmitVertex(); } }"),
        fragment_showing("layout(location = 1) in vec4 source;", "source"),
    };
    enum { COUNT = COUNT_OF(stages) };
    Module padded[COUNT] = {stages[0]}, trimmed[COUNT] = {[COUNT - 1] = stages[COUNT - 1]};
    for (size_t i = 1; i < COUNT; i++) {
        padded[i] = fit(stages[i], "-O", "previous", stages[i - 1]);
        assert_matches(padded[i], "%lost(_0)? = OpVariable .* Input$");
        trimmed[i - 1] = fit(stages[i - 1], "-O", "next", stages[i]);
        assert_no_match(trimmed[i - 1], "%lost");
    }
    assert_matches(padded[1], "OpVariable %_ptr_Input__arr_mat2v2float_uint_32 Input$");
    assert_matches(padded[2], "%lost_patch = OpVariable %_ptr_Input__arr_float_uint_2 Input$");
    assert_matches(padded[2], "OpDecorate %lost_patch Patch$");
    assert_matches(padded[3], "OpVariable %_ptr_Input__arr_v2int_uint_3 Input$");
    const Picture *picture = draw_stages(stages, COUNT);
    cr_assert(is_same_picture(draw_stages(padded, COUNT), picture));
    cr_assert(is_same_picture(draw_stages(trimmed, COUNT), picture));
}

Test(stage_pairs, handle_the_vertices_and_primitives_of_a_mesh)
{
    skip_without_current_packages();
    Module mesh = stage("mesh", "#extension GL_EXT_mesh_shader : enable\n"
                                "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
                                "layout(location = 0) out vec2 lost[];\n"
                                "layout(location = 1) perprimitiveEXT out uint face[];\n"
                                "layout(location = 2) out vec4 kept[];\n"
                                "void main() { SetMeshOutputsEXT(3, 1); lost[0] = vec2(1);\n"
                                "  face[0] = 1; kept[0] = vec4(1);\n"
                                "  gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); }");
    Module fragment = fragment_showing("layout(location = 2) in vec4 kept;", "kept");
    Module padded = fit(fragment, "-O", "previous", mesh);
    assert_matches(padded, "%lost = OpVariable %_ptr_Input_v2float Input$");
    assert_matches(padded, "%face = OpVariable %_ptr_Input_uint Input$");
    assert_matches(padded, "OpDecorate %face PerPrimitive");
    assert_interface(fit(mesh, "-O", "next", fragment), "main",
                     "%gl_PrimitiveTriangleIndicesEXT %kept");
    assert_contains(
        error_of_fit(mesh, "next", fragment_showing("layout(location = 1) flat in uint f;", "f")),
        "face (per-primitive uint at location 1)");
}

Test(stage_pairs, name_both_sides_of_a_mismatch)
{
    Module vertex = vertex_writing("layout(location = 1) out vec3 normal;", "normal = p.xyz;");
    Module mistyped = fragment_showing("layout(location = 1) in vec4 tint;", "tint");
    const char *expected = "input tint (vec4 at location 1) of fragment entry point \"main\" has "
                           "another type than output normal (vec3 at location 1) of vertex";
    assert_contains(error_of_fit(mistyped, "previous", vertex), expected);
    assert_contains(error_of_fit(vertex, "next", mistyped), expected);
    const char *error = error_of_fit(
        vertex, "next", fragment_showing("layout(location = 2) in vec4 tint;", "tint"));
    assert_contains(error,
                    "tint (vec4 at location 2) of fragment entry point \"main\" has no match");
    assert_contains(error, "normal (vec3 at location 1)");
}

Test(stage_pairs, refuse_modules_that_are_no_neighbours)
{
    Module vertex = vertex_writing("", "");
    assert_contains(error_of_fit(vertex, "previous", fragment_showing("", "1")), "main:vertex");
    assert_contains(shell("seq 9 >text; spvopt --next-stage=text in.spv -o o").err,
                    "text: this is");
    assert_contains(shell("spvopt --next-stage=absent in.spv -o o").err, "cannot read absent");
    assert_contains(shell("spvopt --next-stage in.spv -o o").err, "needs a path");
    Module library = load_dxc_module("dxc/interface/library-mixed-stages.raw.spv");
    assert_contains(error_of_fit(vertex, "next", library), "several pairs");
}
