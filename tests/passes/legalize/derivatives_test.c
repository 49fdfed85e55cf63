/* Implicit derivatives under a choice that may differ between neighbouring pixels. */

#include "tests/passes/legalize/shaders.h"

#define BY_PIXEL "%word = OpLoad %uint %lane\n"
#define BY_DRAW                                                                                    \
    "%pushed_word = OpAccessChain %push_word %push %u0 %word = OpLoad %uint %pushed_word\n"
#define TWO_TEXTURES                                                                               \
    "%is = OpIEqual %bool %word %u1 %a = ~ %r0 %b = ~ %r1 %h = OpSelect %handle %is %a %b\n"
#define ONE_SAMPLER "%s = OpLoad %sampler %s0\n"

#define SAMPLE "%v = OpImageSampleImplicitLod %vec4 %c %uv"
#define QUERY "%v = OpImageQueryLod %vec2 %c %uv"
#define COMPARE                                                                                    \
    "%d = OpImageSampleDrefImplicitLod %float %c %uv %x %v = OpCompositeConstruct %vec2 %d %d"

/* `choice` makes %h and %s. `use` makes the vector %v from %c, with %x, %uv, %uvw and %uvwq. */
static Module fragment(const char *dimensions, const char *choice, const char *use)
{
    ResourceKind kind = {"UniformConstant",
                         .types = format_text("%%object = OpTypeImage %%float %s 0 1 Unknown\n"
                                              "%%combined = OpTypeSampledImage %%object\n",
                                              dimensions),
                         .capabilities = "OpCapability ImageQuery OpCapability MinLod\n"};
    return raw_module(
        &kind, .model = "Fragment", .debug = "%file = OpString \"water.hlsl\"",
        .declarations = "%vec3 = OpTypeVector %float 3 %vec4 = OpTypeVector %float 4",
        .body = format_text(
            "%s %%c = OpSampledImage %%combined %%h %%s\n"
            "%%me = OpLoad %%uint %%lane %%x = OpConvertUToF %%float %%me\n"
            "%%uv = OpCompositeConstruct %%vec2 %%x %%near\n"
            "%%uvw = OpCompositeConstruct %%vec3 %%x %%near %%x\n"
            "%%uvwq = OpCompositeConstruct %%vec4 %%x %%near %%x %%far OpLine %%file 42 1 %s "
            "OpNoLine\n"
            "%%first = OpCompositeExtract %%float %%v 0 %%bits = OpBitcast %%uint %%first\n"
            "%%out = OpAccessChain %%io_word %%dst %%u0 %%me OpStore %%out %%bits",
            choice, use));
}

static void assert_gradients_before_the_branch(Module module, const char *type)
{
    assert_no_match(module, "ImplicitLod");
    assert_match_count(module, "ExplicitLod .* Grad", 2);
    assert_opcode_count(module, SpvOpDPdxCoarse, 1);
    assert_matches(
        module,
        format_text("OpDPdxCoarse %s (.*\n)+OpSelectionMerge(.*\n)+.* Grad(.*\n)+.* Grad", type));
}

Test(legalize_derivatives, uniform_choice_keeps_the_implicit_sample)
{
    foreach_recipe (flags) {
        Module module = repair(fragment("2D 2 0", BY_DRAW TWO_TEXTURES ONE_SAMPLER, SAMPLE), flags);
        assert_opcode_count(module, SpvOpImageSampleImplicitLod, 2);
        assert_no_match(module, "OpDPd|DerivativeControl|FragCoord");
    }
}

Test(legalize_derivatives, uniform_values_that_a_divergent_branch_picks_diverge)
{
    const char *choice =
        BY_PIXEL "%go = OpIEqual %bool %word %u2 %a = ~ %r0 %b = ~ %r1\n"
                 "OpSelectionMerge %end None OpBranchConditional %go %then %end\n"
                 "%then = OpLabel OpBranch %end %end = OpLabel\n"
                 "%k = OpPhi %uint %u1 %then %u0 %entry %is = OpIEqual %bool %k %u1\n"
                 "%h = OpSelect %handle %is %a %b\n" ONE_SAMPLER;
    foreach_recipe (flags)
        assert_gradients_before_the_branch(repair(fragment("2D 2 0", choice, SAMPLE), flags),
                                           "%v2float");
}

Test(legalize_derivatives, gradients_fit_the_image)
{
    const struct {
        const char *dimensions, *use, *gradient_type, *pattern;
    } cases[] = {
        {"2D 2 0", SAMPLE, "%v2float", "BuiltIn FragCoord"},
        {"2D 2 0", SAMPLE " Bias %x", "%v2float", " Exp2 "},
        {"2D 2 0", SAMPLE " MinLod %x", "%v2float", "Grad\\|MinLod"},
        {"2D 2 0", COMPARE, "%v2float", "OpImageSampleDrefExplicitLod"},
        {"2D 2 0", "%v = OpImageSampleProjImplicitLod %vec4 %c %uvw", "%v2float",
         "OpFDiv %v2float"},
        {"2D 2 1", "%v = OpImageSampleImplicitLod %vec4 %c %uvw", "%v2float", "Grad"},
        {"3D 2 0", "%v = OpImageSampleImplicitLod %vec4 %c %uvwq", "%v3float", "Grad"},
        {"Cube 2 0", "%v = OpImageSampleImplicitLod %vec4 %c %uvw", "%v3float", "Grad"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Module raw = fragment(cases[i].dimensions, BY_PIXEL TWO_TEXTURES ONE_SAMPLER, cases[i].use);
        foreach_recipe (flags) {
            Module module = repair(raw, flags);
            assert_gradients_before_the_branch(module, cases[i].gradient_type);
            assert_matches(module, cases[i].pattern);
        }
    }
}

Test(legalize_derivatives, level_query_runs_for_every_candidate)
{
    foreach_recipe (flags) {
        Module module = repair(fragment("2D 2 0", BY_PIXEL TWO_TEXTURES ONE_SAMPLER, QUERY), flags);
        assert_opcode_count(module, SpvOpImageQueryLod, 2);
        assert_opcode_count(module, SpvOpLabel, 1);
    }
}

/* No valid module has one, but the repair must still come to an end. */
Test(legalize_derivatives, a_choice_in_a_later_operand_of_a_query_is_an_error)
{
    Module module =
        fragment("2D 2 0", BY_PIXEL TWO_TEXTURES ONE_SAMPLER, "%v = OpImageQueryLod %vec2 %c %c");
    assert_contains(optimize_error(module, "-O"), "the module is invalid");
}

#define ELEMENT                                                                                    \
    "%pushed_word = OpAccessChain %push_word %push %u0 %index = OpLoad %uint %pushed_word\n"       \
    "%element = OpAccessChain %descriptor %heap %index %is = OpIEqual %bool %word %u1\n"

Test(legalize_derivatives, level_query_of_a_candidate_with_a_run_time_index_is_an_error)
{
    const char *choice =
        BY_PIXEL ELEMENT "%a = ~ %element %b = ~ %r1 %h = OpSelect %handle %is %a %b\n" ONE_SAMPLER;
    foreach_recipe (flags) {
        const char *error = optimize_error(fragment("2D 2 0", choice, QUERY), flags);
        assert_contains(error, "heap");
        assert_contains(error, "r1");
        assert_contains(error, "function main (water.hlsl:42)");
        assert_contains(error, "run-time index");
    }
}

Test(legalize_derivatives, level_query_may_have_a_run_time_index_outside_the_choice)
{
    const char *choice =
        BY_PIXEL ELEMENT "%h = ~ %element %a = OpLoad %sampler %s0\n"
                         "%b = OpLoad %sampler %s1 %s = OpSelect %sampler %is %a %b";
    foreach_recipe (flags)
        assert_opcode_count(repair(fragment("2D 2 0", choice, QUERY), flags), SpvOpImageQueryLod,
                            2);
}

/* SPIRV-Cross has no depth comparison with gradients, and GLSL ES no coarse derivatives. */
Test(legalize_derivatives, transpilers_get_only_what_they_can_express)
{
    const char *choice = BY_PIXEL TWO_TEXTURES ONE_SAMPLER;
    Module compared = repair(fragment("2D 2 0", choice, COMPARE), "--for=hlsl --fix-dxc");
    assert_opcode_count(compared, SpvOpImageSampleDrefImplicitLod, 2);
    assert_opcode_count(compared, SpvOpLabel, 1);
    Module sampled = repair(fragment("2D 2 0", choice, SAMPLE), "--for=glsl --fix-dxc");
    assert_opcode_count(sampled, SpvOpDPdx, 1);
    assert_no_match(sampled, "DerivativeControl|Coarse");
}
