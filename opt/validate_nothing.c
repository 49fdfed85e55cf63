/* Stands in for validate.c under `make VALIDATOR=0`. Only the validator tells target environments
 * apart, so their names are just checked for form. */
#include "opt/validate.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool parse_environment(const char *name, int *environment)
{
    static const char *const FAMILIES[] = {"spv1.", "vulkan1.", "opengl4.", "opencl1.", "opencl2."};
    *environment = 0;
    for (size_t i = 0; i < IR_LENGTH(FAMILIES); i++) {
        size_t length = strlen(FAMILIES[i]);
        if (!strncmp(name, FAMILIES[i], length))
            return name[length] >= '0' && name[length] <= '9';
    }
    return false;
}

const char *find_invalidity(Validator *validator, IrArena *arena, spvopt_module module,
                            int environment, unsigned switches, uint32_t max_id_bound)
{
    return NULL;
}

void validator_free(Validator *validator)
{
}
