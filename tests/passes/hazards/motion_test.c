/* What must not move, merge or vanish, although the validator would accept it. */
#include "tests/support/snippet.h"

#define FRAGMENT_IO                                                                                \
    "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 o;\n"                          \
    "layout(binding = 0) uniform sampler2D t;\n"
#define COMPUTE_IO "layout(local_size_x = 4) in; layout(binding = 0) buffer Dst { uint dst[]; };\n"

static Module optimize_glsl(const char *stage, const char *extensions, const char *source)
{
    return optimize(stage_glsl(stage, extensions, source), "-O --code-sink -Os");
}

Test(motion, derivatives_stay_outside_a_branch_and_go_when_unused)
{
    Module after = optimize_glsl(
        "frag", "",
        FRAGMENT_IO "void main() { vec2 unused = dFdy(uv), slope = dFdx(uv);\n"
                    "vec4 texel = texture(t, uv); vec2 level = textureQueryLod(t, uv);\n"
                    "if (uv.x > 0) o = texel + vec4(slope, level); }\n");
    assert_matches(after, "OpDPdx" THEN "ImplicitLod" THEN "OpImageQueryLod" THEN "OpBranchCond");
    assert_opcode_count(after, SpvOpDPdy, 0);
}

Test(motion, subgroup_operations_merge_only_within_a_block)
{
    Module after = optimize_glsl(
        "comp", "KHR_shader_subgroup_arithmetic",
        COMPUTE_IO "void main() { uint i = gl_LocalInvocationIndex, r = subgroupAdd(i) * 100 + "
                   "subgroupAdd(i);\n"
                   "if (i < 2) r += subgroupAdd(i) * 10; else r += subgroupAdd(i) * 10;\n"
                   "dst[i] = r; }\n");
    assert_opcode_count(after, SpvOpGroupNonUniformIAdd, 3);
    assert_output(after, "616 616 656 656");
}

Test(motion, demote_separates_subgroup_operations_and_helper_tests)
{
    Module after = optimize_glsl(
        "frag", "KHR_shader_subgroup_arithmetic EXT_demote_to_helper_invocation",
        FRAGMENT_IO
        "void main() { float a = subgroupAdd(uv.x); bool before = helperInvocationEXT();\n"
        "demote;\n"
        "o = vec4(a, subgroupAdd(uv.x), before, helperInvocationEXT()); }\n");
    assert_matches(after, "FAdd" THEN "IsHelper" THEN "OpDemote" THEN "FAdd" THEN "IsHelper");
}

Test(motion, barriers_and_atomics_keep_their_order_without_users)
{
    Module after = optimize_glsl("comp", "",
                                 COMPUTE_IO "shared uint s;\n"
                                            "void main() { atomicAdd(dst[0], 0); barrier(); "
                                            "atomicOr(s, 0); memoryBarrier(); barrier();\n"
                                            "atomicAdd(dst[0], 0); }\n");
    assert_matches(after, "AtomicIAdd" THEN "ControlBarrier" THEN "AtomicOr" THEN
                          "MemoryBarrier" THEN "ControlBarrier" THEN "AtomicIAdd");
}

Test(motion, a_barrier_ends_what_is_known_of_shared_memory)
{
    Module after = optimize_glsl("comp", "",
                                 COMPUTE_IO "shared uint s;\n"
                                            "void main() { s = 1; barrier(); uint a = s; "
                                            "barrier(); dst[0] = a + s; barrier(); s = 2; }\n");
    assert_matches(after, "OpStore %s " THEN "Barrier" THEN "OpLoad %uint %s$" THEN "Barrier" THEN
                          "OpLoad %uint %s$");
}

Test(motion, clocks_are_read_each_time)
{
    Module after = optimize_glsl("comp", "ARB_shader_clock",
                                 COMPUTE_IO "void main() { uint start = clock2x32ARB().x; dst[1] = "
                                            "1; dst[0] = clock2x32ARB().x - start; }");
    assert_matches(after, "OpReadClock" THEN "OpStore" THEN "OpReadClock");
}

Test(motion, no_access_crosses_an_interlock)
{
    Module after = optimize_glsl(
        "frag", "ARB_fragment_shader_interlock",
        "layout(pixel_interlock_ordered) in;\n"
        "layout(binding = 0) buffer B { int count; }; layout(location = 0) out int o;\n"
        "void main() { o = count; beginInvocationInterlockARB(); count++;\n"
        "endInvocationInterlockARB(); o += count; }\n");
    assert_matches(after,
                   "OpLoad" THEN "OpBegin" THEN "OpLoad" THEN "OpStore" THEN "OpEnd" THEN "OpLoad");
}

Test(motion, a_loop_that_polls_shared_memory_stays)
{
    Module after = optimize_glsl(
        "comp", "",
        COMPUTE_IO "shared uint flag;\n"
                   "void main() { flag = 0; while (flag == 0) {} while (dst[1] == 0) {} }\n");
    assert_matches(after, "OpLoad %uint %flag" THEN "OpLoad");
    assert_opcode_count(after, SpvOpLoopMerge, 2);
}

Test(motion, ray_queries_have_state)
{
    Module after = optimize_glsl(
        "comp", "EXT_ray_query",
        COMPUTE_IO
        "layout(binding = 1) uniform accelerationStructureEXT scene;\n"
        "void main() { rayQueryEXT q;\n"
        "rayQueryInitializeEXT(q, scene, 0, 255, vec3(0), 0, vec3(1), 9);\n"
        "rayQueryProceedEXT(q); uint first = rayQueryGetIntersectionTypeEXT(q, true);\n"
        "rayQueryProceedEXT(q); dst[0] = first + rayQueryGetIntersectionTypeEXT(q, true); }\n");
    assert_matches(after, "Initialize" THEN "Proceed" THEN "IntersectionType" THEN "Proceed" THEN
                          "IntersectionType");
    assert_no_match(after, "OpLoad .* %q$|OpStore %q |OpCopyMemory");
}

Test(motion, tracing_reads_and_writes_the_payload)
{
    Module after = optimize_glsl(
        "rgen", "EXT_ray_tracing",
        "layout(binding = 0) buffer Dst { int dst[]; };\n"
        "layout(binding = 1) uniform accelerationStructureEXT scene;\n"
        "layout(location = 0) rayPayloadEXT int load; layout(location = 1) callableDataEXT int "
        "data;\n"
        "void main() { load = 1; traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0);\n"
        "data = load; load = 2; executeCallableEXT(0, 1); dst[0] = data; }\n");
    assert_matches(after, "OpStore %load" THEN "OpTraceRay" THEN "OpLoad %int %load" THEN
                          "OpStore %data" THEN "OpExecuteCallable" THEN "OpLoad %int %data");
}

Test(motion, reporting_a_hit_reads_attributes_and_changes_the_ray)
{
    Module after = optimize_glsl("rint", "EXT_ray_tracing",
                                 "hitAttributeEXT float hit;\n"
                                 "void main() { hit = 1; reportIntersectionEXT(gl_RayTmaxEXT, 0);\n"
                                 "hit = 2; reportIntersectionEXT(gl_RayTmaxEXT, 0); }\n");
    assert_match_count(after, "OpStore %hit", 2);
    assert_match_count(after, "OpLoad %float %gl_RayTmax", 2);
}

Test(motion, each_emitted_vertex_gets_its_outputs_anew)
{
    Module after = optimize_glsl(
        "geom", "",
        "layout(points) in; layout(points, max_vertices = 3) out;\n"
        "layout(location = 0) out int o;\n"
        "void main() { o = 1; EmitVertex(); o = 1; EmitVertex(); o = 2; EmitVertex(); }\n");
    assert_match_count(after, "OpStore %o .*\nOpEmitVertex", 3);
}

Test(motion, a_resource_is_not_read_before_the_branch_that_guards_it)
{
    Module after = optimize_glsl("frag", "",
                                 FRAGMENT_IO "layout(binding = 1) uniform U { float u; };\n"
                                             "void main() { float r = 0;\n"
                                             "if (uv.x > 0) r = u;\n"
                                             "o.x = r;\n"
                                             "if (uv.y > 0) r = texelFetch(t, ivec2(0), 0).x;\n"
                                             "o.y = r;\n"
                                             "if (uv.x > 5) o.z = u; }\n");
    assert_match_count(after, "OpBranchConditional", 3);
    assert_no_match(after, "OpLoad .* %t$" THEN "OpBranchConditional" THEN "OpImageFetch");
    assert_match_count(after, "OpLabel\n(.*OpAccessChain .*\n)*.*OpLoad %float ", 2);
}

Test(motion, maximal_reconvergence_keeps_equal_tails_apart)
{
    skip_without_current_packages();
    Module after = optimize_glsl(
        "comp", "KHR_shader_subgroup_arithmetic EXT_maximal_reconvergence",
        COMPUTE_IO
        "uint sum(uint i) { if (i == 0) return subgroupAdd(1); if (i == 1) return subgroupAdd(1);\n"
        "return subgroupAdd(1); }\n"
        "void main() [[maximally_reconverges]] { uint i = gl_LocalInvocationIndex;\n"
        "dst[i] = sum(i) * 10 + subgroupAdd(1); }\n");
    assert_output(after, "14 14 24 24");
}
