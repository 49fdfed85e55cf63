#include "tests/support/snippet.h"

static Module annotated(void)
{
    return compute_assembly(
            .capabilities = "OpExtension \"SPV_KHR_non_semantic_info\"\n"
                            "OpExtension \"SPV_GOOGLE_hlsl_functionality1\"\n"
                            "%printf = OpExtInstImport \"NonSemantic.DebugPrintf\"\n",
            .notes =
                "%file = OpString \"secret.comp\" %format = OpString \"printed\"\n"
                "OpSource GLSL 450 %file \"secret text\" OpName %x \"secret\" OpMemberName %block "
                "0 \"secret\"\n"
                "OpModuleProcessed \"secret\" OpDecorateString %dst UserSemantic \"reflected\"\n",
            .body = "OpLine %file 3 1 %none = OpExtInst %void %printf 1 %format OpStore %out0 %x");
}

Test(strip, debug_leaves_what_the_shader_prints_and_reflects)
{
    Module after = optimize(annotated(), "--strip-debug");
    assert_no_match(after, "secret|OpLine|OpSource");
    assert_match_count(after, "printed|reflected|OpExtInst ", 3);
}

Test(strip, non_semantic_leaves_names_and_lines)
{
    Module after = optimize(annotated(), "--strip-nonsemantic");
    assert_no_match(after, "OpExtInst|OpExtension|reflected");
    assert_matches(after, "OpName" THEN "OpLine");
    assert_output(after, "4", .input = "4");
}

Test(strip, is_not_part_of_optimizing)
{
    Module after = optimize(annotated(), "-O");
    assert_matches(after, "secret text" THEN "reflected" THEN "OpLine" THEN "OpExtInst ");
}
