#include "ir/built_ins.h"

#include "ir/spirv.h"

static bool is_ray_stage(uint32_t model)
{
    return model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR;
}

bool ir_built_in_is_volatile(uint32_t built_in, uint32_t model)
{
    switch (built_in) {
    case SpvBuiltInRayTmaxKHR:
        return model == SpvExecutionModelIntersectionKHR;
    case SpvBuiltInSMIDNV:
    case SpvBuiltInWarpIDNV:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return is_ray_stage(model) && model != SpvExecutionModelAnyHitKHR;
    default:
        return false;
    }
}

bool ir_stage_has_workgroups(uint32_t model)
{
    return model > SpvExecutionModelFragment && !is_ray_stage(model);
}

bool ir_stage_may_read(uint32_t built_in, uint32_t model)
{
    bool is_hit_stage =
        model >= SpvExecutionModelIntersectionKHR && model <= SpvExecutionModelClosestHitKHR;
    switch (built_in) {
    case SpvBuiltInLaunchIdKHR:
    case SpvBuiltInLaunchSizeKHR:
        return is_ray_stage(model);
    case SpvBuiltInWorldRayOriginKHR:
    case SpvBuiltInWorldRayDirectionKHR:
    case SpvBuiltInRayTminKHR:
    case SpvBuiltInRayTmaxKHR:
    case SpvBuiltInIncomingRayFlagsKHR:
        return is_hit_stage || model == SpvExecutionModelMissKHR;
    case SpvBuiltInObjectRayOriginKHR:
    case SpvBuiltInObjectRayDirectionKHR:
    case SpvBuiltInObjectToWorldKHR:
    case SpvBuiltInWorldToObjectKHR:
    case SpvBuiltInInstanceCustomIndexKHR:
    case SpvBuiltInRayGeometryIndexKHR:
        return is_hit_stage;
    case SpvBuiltInHitKindKHR:
        return is_hit_stage && model != SpvExecutionModelIntersectionKHR;
    case SpvBuiltInInstanceId:
        return is_hit_stage || model == SpvExecutionModelVertex;
    case SpvBuiltInPrimitiveId:
        return is_hit_stage || (model >= SpvExecutionModelTessellationControl &&
                                model <= SpvExecutionModelFragment);
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex:
        return model == SpvExecutionModelVertex;
    case SpvBuiltInFragCoord:
    case SpvBuiltInFrontFacing:
    case SpvBuiltInSampleId:
    case SpvBuiltInSamplePosition:
    case SpvBuiltInHelperInvocation:
        return model == SpvExecutionModelFragment;
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInLocalInvocationIndex:
        return ir_stage_has_workgroups(model);
    default:
        return true;
    }
}
