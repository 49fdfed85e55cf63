/* What cannot be repaired. */

#include "tests/passes/legalize/shaders.h"

#define DEBUG "%file = OpString \"water.hlsl\" OpName %array \"layers\" OpName %use \"shade\""

Test(legalize_errors, local_array_sized_by_a_specialization_constant)
{
    Module module = raw_module(
        &TEXTURE, .debug = DEBUG, .annotations = "OpDecorate %length SpecId 0",
        .declarations = "%length = OpSpecConstant %uint 2 %open = OpTypeArray %handle %length\n"
                        "%open_ptr = OpTypePointer Function %open",
        .functions = format_text(
            "%%use = OpFunction %%void None %%action %%start = OpLabel\n"
            "%%array = OpVariable %%open_ptr Function OpLine %%file 7 1\n"
            "%%a = ~ %%r0 %%first = OpAccessChain %%local %%array %%u0 OpStore %%first %%a\n"
            "%%b = ~ %%r1 %%second = OpAccessChain %%local %%array %%u1 OpStore %%second %%b\n"
            "%%me = OpLoad %%uint %%lane %%slot = OpAccessChain %%local %%array %%me %s\n"
            "%%out = OpAccessChain %%io_word %%dst %%u0 %%u0 OpStore %%out %%result\n"
            "OpReturn OpFunctionEnd",
            consume(find_consumer("fetch"), "%slot", "", "")),
        .body = "%call = OpFunctionCall %void %use");
    foreach_recipe (flags) {
        const char *error = optimize_error(module, flags);
        assert_contains(error, "layers");
        assert_contains(error, "function shade (water.hlsl:7)");
        assert_contains(error, "fixed length");
    }
}

Test(legalize_errors, choice_returned_from_an_exported_function)
{
    Module module = raw_module(
        &TEXTURE, .env = "spv1.3", .capabilities = "OpCapability Linkage",
        .debug = "%file = OpString \"water.hlsl\" OpName %use \"pick\"",
        .annotations = "OpDecorate %use LinkageAttributes \"pick\" Export",
        .declarations = "%picker = OpTypeFunction %handle %bool",
        .functions = "%use = OpFunction %handle None %picker %is = OpFunctionParameter %bool\n"
                     "%start = OpLabel %a = ~ %r0 %b = ~ %r2 %h = OpSelect %handle %is %a %b\n"
                     "OpLine %file 12 1 OpReturnValue %h OpFunctionEnd",
        .body = "");
    foreach_recipe (flags) {
        const char *error = optimize_error(module, flags);
        assert_contains(error, "r0, r2");
        assert_contains(error, "function pick (water.hlsl:12)");
    }
}
