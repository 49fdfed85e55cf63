/* Stands in for validate.c under `make VALIDATOR=0`. Only the validator tells target environments
 * apart, so their names are just checked for form. */
#include "opt/validate.h"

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

const char *find_invalidity(Validator *, IrArena *, spvopt_module, int, unsigned, uint32_t)
{
    return nullptr;
}

void validator_free(Validator *)
{
}
