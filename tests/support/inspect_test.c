/* The comparison of modules must see through new ids, and see everything else. */

#include "tests/support/support.h"

#define HEADER                                                                                     \
    "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"                   \
    "%%file = OpString \"a\"\n"

static Module module_with(const char *declarations, const char *body)
{
    return assemble("spv1.3", format_text(HEADER "%%int = OpTypeInt 32 1\n%s\n"
                                                 "%%type = OpTypeFunction %%int\n"
                                                 "%%f = OpFunction %%int None %%type\n"
                                                 "%%entry = OpLabel\n%s\n"
                                                 "OpReturnValue %%x\nOpFunctionEnd",
                                          declarations, body));
}

static const char *const CONSTANTS = "%a = OpConstant %int 1\n%b = OpConstant %int 2";
static const char *const BODY = "OpLine %file 1 1\n%x = OpISub %int %a %b\n%y = OpSNegate %int %a";

static bool matches_original(const char *declarations, const char *body)
{
    return !find_difference(module_with(CONSTANTS, BODY), module_with(declarations, body));
}

Test(equivalence, allows_new_ids_and_duplicates)
{
    cr_assert(matches_original(
        "%b = OpConstant %int 2\n%a = OpConstant %int 1\n%c = OpConstant %int 1",
        "OpLine %file 1 1\n%x = OpISub %int %a %b\nOpLine %file 1 1\n%y = OpSNegate %int %c"));
}

Test(equivalence, sees_operands_order_lines_and_losses)
{
    const char *const bodies[] = {
        "OpLine %file 1 1\n%x = OpISub %int %b %a\n%y = OpSNegate %int %a",
        "OpLine %file 1 1\n%y = OpSNegate %int %a\n%x = OpISub %int %a %b",
        "OpLine %file 2 1\n%x = OpISub %int %a %b\n%y = OpSNegate %int %a",
        "OpLine %file 1 1\n%x = OpISub %int %a %b",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        cr_assert_not(matches_original(CONSTANTS, bodies[i]), "%s", bodies[i]);
}
