/* What Vulkan says about built-in variables in each stage. */
#ifndef IR_BUILT_INS_H
#define IR_BUILT_INS_H

#include <stdint.h>

/* Whether it can change during an invocation, so that Vulkan wants its loads volatile. */
bool ir_built_in_is_volatile(uint32_t built_in, uint32_t model);

bool ir_stage_has_workgroups(uint32_t model);

/* False only for a built-in input that Vulkan does not offer in this stage. */
bool ir_stage_may_read(uint32_t built_in, uint32_t model);

#endif
