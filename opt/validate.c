#include "opt/validate.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>

bool parse_environment(const char *name, int *environment)
{
    spv_target_env parsed;
    if (!spvParseTargetEnv(name, &parsed))
        return false;
    *environment = (int)parsed;
    return true;
}

static spv_validator_options make_options(unsigned switches)
{
    spv_validator_options options = spvValidatorOptionsCreate();
    /* This one first: it also sets the next. */
    spvValidatorOptionsSetBeforeHlslLegalization(options, switches & BEFORE_HLSL_LEGALIZATION);
    if (switches & RELAX_LOGICAL_POINTER)
        spvValidatorOptionsSetRelaxLogicalPointer(options, true);
    spvValidatorOptionsSetRelaxBlockLayout(options, switches & RELAX_BLOCK_LAYOUT);
    spvValidatorOptionsSetRelaxStoreStruct(options, switches & RELAX_STRUCT_STORE);
    spvValidatorOptionsSetScalarBlockLayout(options, switches & SCALAR_BLOCK_LAYOUT);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options,
                                                     switches & WORKGROUP_SCALAR_BLOCK_LAYOUT);
    spvValidatorOptionsSetSkipBlockLayout(options, switches & SKIP_BLOCK_LAYOUT);
    return options;
}

const char *find_invalidity(Validator *validator, IrArena *arena, spvopt_module module,
                            int environment, unsigned switches, uint32_t max_id_bound)
{
    if (!validator->context || validator->environment != environment) {
        validator_free(validator);
        *validator = (Validator){spvContextCreate((spv_target_env)environment), environment};
    }
    if (!validator->context)
        ir_raise(arena->failure, "the validator does not support this target environment");
    spv_validator_options options = make_options(switches);
    spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_id_bound, max_id_bound);
    spv_const_binary_t binary = {module.words, module.word_count};
    spv_diagnostic diagnostic = nullptr;
    /* Friendly names cost up to half the time, and only a message needs them. */
    spvValidatorOptionsSetFriendlyNames(options, false);
    bool is_valid =
        spvValidateWithOptions(validator->context, options, &binary, nullptr) == SPV_SUCCESS;
    if (!is_valid) {
        spvValidatorOptionsSetFriendlyNames(options, true);
        spvValidateWithOptions(validator->context, options, &binary, &diagnostic);
    }
    /* The arena may jump away, so nothing of the validator's may be held while it is used. */
    char message[2048];
    snprintf(message, sizeof message, "%s", diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    if (is_valid)
        return nullptr;
    size_t length = strlen(message);
    while (length && message[length - 1] == '\n')
        message[--length] = '\0';
    for (char *at = message; *at; at++)
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == 0x7F)
            *at = '?';
    return ir_format(arena, "%s", message);
}

void validator_free(Validator *validator)
{
    spvContextDestroy(validator->context);
    validator->context = nullptr;
}
