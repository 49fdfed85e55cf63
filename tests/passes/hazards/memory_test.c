/* Accesses that must stay, since others may see or change the memory. */
#include "tests/support/snippet.h"

static void assert_accesses(Module module, size_t loads, size_t stores)
{
    assert_opcode_count(module, SpvOpLoad, loads);
    assert_opcode_count(module, SpvOpStore, stores);
}

Test(memory, volatile_operands_keep_every_access)
{
    Module before = compute_assembly(.variables = "%v = OpVariable %local Function",
                                     .body = "OpStore %v %c1 Volatile OpStore %v %c1 Volatile\n"
                                             "%a = OpLoad %int %v Volatile %b = OpLoad %int %in0 "
                                             "Volatile %c = OpLoad %int %in0 Volatile\n");
    assert_match_count(optimize(before, "-O"), "Volatile", 5);
}

Test(memory, volatile_and_coherent_buffers_keep_their_accesses)
{
    const char *source = "layout(binding = 2) %s buffer B { int shared_; };\n"
                         "void main() { shared_ = 1; shared_ = 1; dst[0] = shared_ + shared_; }\n";
    assert_accesses(optimize(compute_glsl(format_text(source, "volatile")), "-O"), 2, 3);
    assert_accesses(optimize(compute_glsl(format_text(source, "coherent")), "-O"), 2, 3);
}

Test(memory, availability_and_visibility_operands_stay)
{
    Module before = stage_glsl("comp", "KHR_memory_scope_semantics",
                               "#pragma use_vulkan_memory_model\n"
                               "layout(binding = 0) devicecoherent buffer B { int a, b; };\n"
                               "layout(binding = 1, r32i) volatile uniform iimage2D image;\n"
                               "void main() { a = 1; b = a + a; imageLoad(image, ivec2(0)); }\n");
    Module after = optimize(before, "-O");
    assert_match_count(after, "OpLoad .*MakePointerVisible", 2);
    assert_match_count(after, "OpStore .*MakePointerAvailable", 2);
    assert_match_count(after, "OpImageRead .*VolatileTexel", 1);
}

Test(memory, a_store_to_one_aliased_buffer_may_change_another)
{
    Module before = compute_assembly(
            .notes = "OpDecorate %dst Aliased OpDecorate %src Aliased OpDecorate %src NonWritable",
            .body = "OpStore %out0 %x %again = OpLoad %int %in0 OpStore %out1 %again");
    assert_accesses(optimize(before, "-O"), 2, 2);
}

Test(memory, an_image_write_may_change_a_buffer_or_an_image)
{
    Module before = compute_glsl(
        "layout(binding = 2, r32i) uniform iimageBuffer view;\n"
        "void main() { int a = src[0] + imageLoad(view, 0).x; imageStore(view, 0, ivec4(7));\n"
        "dst[0] = a + src[0] + imageLoad(view, 0).x; }\n");
    Module after = optimize_keeping_behaviour(before, "-O", .input = "1");
    assert_match_count(after, "OpLoad %int ", 2);
    assert_opcode_count(after, SpvOpImageRead, 2);
}

Test(memory, a_uniform_buffer_block_is_writable)
{
    Module before =
        compile_glsl("vulkan1.0", "comp",
                     "#version 450\n"
                     "layout(binding = 0) buffer Dst { int dst[]; };\n"
                     "void main() { int old = dst[0]; dst[old] = 6; dst[1] = dst[0]; }\n");
    assert_matches(before, "BufferBlock");
    assert_output(optimize(before, "-O"), "6 6");
}

Test(memory, physical_pointers_may_overlap_anything_and_keep_their_alignment)
{
    Module before = stage_glsl("comp", "EXT_buffer_reference",
                               "layout(buffer_reference) buffer P { int v; };\n"
                               "layout(binding = 0) buffer B { P p, q; int plain, result; };\n"
                               "void main() { P a = p, b = q; int first = a.v + plain; b.v = 1;\n"
                               "result = first + a.v + plain; }\n");
    Module after = optimize(before, "-O");
    assert_match_count(after, "OpLoad %int ", 4);
    assert_match_count(after, "Aligned 16", 3);
}

Test(memory, workgroup_blocks_overlay_one_another)
{
    Module before = stage_glsl("comp", "EXT_shared_memory_block",
                               "shared A { int a; }; shared B { int b; };\n"
                               "layout(binding = 0) buffer Dst { int dst[]; };\n"
                               "void main() { a = 1; b = 2; dst[0] = a; }\n");
    assert_accesses(optimize(before, "-O"), 1, 3);
}

Test(memory, tessellation_outputs_are_shared)
{
    Module before =
        stage_glsl("tesc", "",
                   "layout(vertices = 3) out;\n"
                   "layout(location = 0) patch out int p; layout(location = 1) out int o[];\n"
                   "void main() { p = 1; barrier(); o[gl_InvocationID] = p; barrier(); p = 2; }\n");
    Module after = optimize(before, "-O");
    assert_match_count(after, "OpStore %p ", 2);
    assert_match_count(after, "OpLoad %int %p$", 1);
}

Test(memory, pointer_parameters_may_coincide)
{
    Module before = compute_assembly(
            .globals = "%binary = OpTypeFunction %int %local %local",
            .functions =
                "%f = OpFunction %int DontInline %binary\n"
                "%p = OpFunctionParameter %local %q = OpFunctionParameter %local %start = OpLabel\n"
                "OpStore %p %c1 OpStore %q %c2 %seen = OpLoad %int %p OpReturnValue %seen "
                "OpFunctionEnd\n",
            .variables = "%v = OpVariable %local Function",
            .body = "%r = OpFunctionCall %int %f %v %v OpStore %out0 %r");
    assert_output(optimize(before, "-O"), "2");
    assert_output(optimize(before, "-Os"), "2");
}

Test(memory, a_variable_pointer_may_name_either_place)
{
    Module before = compute_assembly(
            .capabilities = "OpCapability VariablePointersStorageBuffer",
            .body =
                "OpStore %out0 %c1 %c = OpIEqual %bool %x %c0 %p = OpSelect %word %c %out0 %out1\n"
                "OpStore %p %c2 %seen = OpLoad %int %out0 OpStore %out1 %seen\n");
    assert_output(optimize(before, "-O --trim-capabilities"), "2 2");
}
