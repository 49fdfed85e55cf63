/* Holds the shader runner to what run.h promises. The product plays no part. */

#include "tests/support/support.h"

Test(runner, passes_input_push_constants_and_specialization)
{
    Module module = compute_glsl("layout(push_constant) uniform Push { int a; float b; };"
                                 "layout(constant_id = 7) const int c = 1;"
                                 "void main() {"
                                 "  dst[0] = src[1]; dst[1] = a; dst[2] = int(b * 2); dst[3] = c;"
                                 "}");
    assert_output(module, "0 0 0 1");
    assert_output(module, "-2 255 3 9", .input = "1 -2", .push_constants = "0xff 1.5",
                  .specialization = "7:9");
}

Test(runner, fills_buffers_with_their_place)
{
    Module module = compute_glsl("layout(set = 1, binding = 2) buffer A { int a[]; } pool[4];"
                                 "layout(set = 3, binding = 1) uniform B { vec4 b; };"
                                 "void main() { dst[0] = pool[3].a[4]; dst[1] = int(b.z); }");
    assert_output(module, "1020304 3010002");
}

Test(runner, fills_images_with_their_place)
{
    Module module = compute_glsl("layout(set = 1, binding = 0) uniform sampler2D flat_[3];"
                                 "layout(set = 1, binding = 1) uniform isampler3D solid;"
                                 "layout(set = 1, binding = 2) uniform samplerCube cube;"
                                 "layout(set = 1, binding = 3) uniform usamplerBuffer row;"
                                 "layout(set = 1, binding = 4) uniform sampler2DArray stack;"
                                 "void main() {"
                                 "  dst[0] = int(texelFetch(flat_[2], ivec2(1, 2), 0).w);"
                                 "  dst[1] = texelFetch(solid, ivec3(1, 0, 2), 0).x;"
                                 "  dst[2] = int(textureLod(cube, vec3(-1, 0.9, -0.9), 0).x);"
                                 "  dst[3] = int(texelFetch(row, 50).x);"
                                 "  dst[4] = int(texelFetch(stack, ivec3(0, 0, 3), 0).x);"
                                 "}");
    assert_output(module, "1000209 1010033 1020016 1030050 1040048");
}

Test(runner, gives_samplers_different_address_modes)
{
    Module module =
        compute_glsl("layout(set = 1, binding = 0) uniform sampler modes[3];"
                     "layout(set = 2, binding = 0) uniform texture2D image;\n"
                     "#define READ(i) textureLod(sampler2D(image, modes[i]), vec2(1.375, 0.1), 0)\n"
                     "void main() {"
                     "  dst[0] = int(READ(0).x); dst[1] = int(READ(1).x); dst[2] = int(READ(2).x);"
                     "}");
    assert_output(module, "2000001 2000002 2000003");
}

Test(runner, fills_runtime_and_huge_descriptor_arrays)
{
    skip_without_current_packages();
    Module module = compute_glsl("#extension GL_EXT_nonuniform_qualifier : require\n"
                                 "layout(set = 1, binding = 0) uniform isampler2D open[];"
                                 "layout(set = 2, binding = 0) uniform isampler2D huge[70000];"
                                 "void main() {"
                                 "  dst[0] = texelFetch(open[src[0]], ivec2(0), 0).x;"
                                 "  dst[1] = texelFetch(huge[src[1]], ivec2(0), 0).x;"
                                 "}");
    assert_output(module, "1000700 2004200", .input = "7 69942");
}

Test(runner, reads_back_storage_images)
{
    Module module = compute_glsl("layout(set = 1, binding = 0, r32i) uniform iimage2D images[2];"
                                 "void main() { imageAtomicAdd(images[1], ivec2(1, 1), 30); }");
    cr_assert_eq(resource_words(run_shader(module), 1, 0, 1)[5], 1000135);
}
