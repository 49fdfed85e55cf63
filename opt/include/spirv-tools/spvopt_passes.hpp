/* Part of optimizer.hpp: the Create...Pass functions. */
#ifndef SPVOPT_SPIRV_TOOLS_PASSES_HPP
#define SPVOPT_SPIRV_TOOLS_PASSES_HPP

#include <cmath>

#include "optimizer.hpp"

namespace spvtools
{

namespace opt
{
/* SPIRV-Tools defines it in a private header, which callers include or copy. */
struct DescriptorSetAndBinding;
} // namespace opt

inline namespace spvopt_layer
{

#define SPVOPT_PASS(function, flag)                                                                \
    inline Optimizer::PassToken function()                                                         \
    {                                                                                              \
        return Optimizer::FromFlag(flag);                                                          \
    }

SPVOPT_PASS(CreateBlockMergePass, "--merge-blocks")
SPVOPT_PASS(CreateCCPPass, "--ccp")
SPVOPT_PASS(CreateCFGCleanupPass, "--cfg-cleanup")
SPVOPT_PASS(CreateCanonicalizeIdsPass, "--canonicalize-ids")
SPVOPT_PASS(CreateCombineAccessChainsPass, "--combine-access-chains")
SPVOPT_PASS(CreateCompactIdsPass, "--compact-ids")
SPVOPT_PASS(CreateConvertRelaxedToHalfPass, "--convert-relaxed-to-half")
SPVOPT_PASS(CreateCopyPropagateArraysPass, "--copy-propagate-arrays")
SPVOPT_PASS(CreateDeadBranchElimPass, "--eliminate-dead-branches")
SPVOPT_PASS(CreateDeadInsertElimPass, "--eliminate-dead-inserts")
SPVOPT_PASS(CreateDeadVariableEliminationPass, "--eliminate-dead-variables")
SPVOPT_PASS(CreateDescriptorArrayScalarReplacementPass, "--descriptor-array-scalar-replacement")
SPVOPT_PASS(CreateDescriptorCompositeScalarReplacementPass,
            "--descriptor-composite-scalar-replacement")
SPVOPT_PASS(CreateDescriptorScalarReplacementPass, "--descriptor-scalar-replacement")
SPVOPT_PASS(CreateEliminateDeadConstantPass, "--eliminate-dead-const")
SPVOPT_PASS(CreateEliminateDeadFunctionsPass, "--eliminate-dead-functions")
SPVOPT_PASS(CreateEliminateDeadMembersPass, "--eliminate-dead-members")
SPVOPT_PASS(CreateFixFuncCallArgumentsPass, "--fix-func-call-param")
SPVOPT_PASS(CreateFixStorageClassPass, "--fix-storage-class")
SPVOPT_PASS(CreateFlattenDecorationPass, "--flatten-decorations")
SPVOPT_PASS(CreateFoldSpecConstantOpAndCompositePass, "--fold-spec-const-op-composite")
SPVOPT_PASS(CreateFreezeSpecConstantValuePass, "--freeze-spec-const")
SPVOPT_PASS(CreateGraphicsRobustAccessPass, "--graphics-robust-access")
SPVOPT_PASS(CreateIfConversionPass, "--if-conversion")
SPVOPT_PASS(CreateInlineExhaustivePass, "--inline-entry-points-exhaustive")
SPVOPT_PASS(CreateInlineOpaquePass, "--inline-entry-points-opaque")
SPVOPT_PASS(CreateInsertExtractElimPass, "--eliminate-insert-extract")
SPVOPT_PASS(CreateInterpolateFixupPass, "--interpolate-fixup")
SPVOPT_PASS(CreateLegalizeMultidimArrayPass, "--legalize-multidim-array")
SPVOPT_PASS(CreateLocalAccessChainConvertPass, "--convert-local-access-chains")
SPVOPT_PASS(CreateLocalMultiStoreElimPass, "--eliminate-local-multi-store")
SPVOPT_PASS(CreateLocalRedundancyEliminationPass, "--local-redundancy-elimination")
SPVOPT_PASS(CreateLocalSingleBlockLoadStoreElimPass, "--eliminate-local-single-block")
SPVOPT_PASS(CreateLocalSingleStoreElimPass, "--eliminate-local-single-store")
SPVOPT_PASS(CreateLoopInvariantCodeMotionPass, "--loop-invariant-code-motion")
SPVOPT_PASS(CreateMergeReturnPass, "--merge-return")
SPVOPT_PASS(CreateOpExtInstWithForwardReferenceFixupPass, "--fix-opextinst-opcodes")
SPVOPT_PASS(CreatePrivateToLocalPass, "--private-to-local")
SPVOPT_PASS(CreateRedundancyEliminationPass, "--redundancy-elimination")
SPVOPT_PASS(CreateRelaxFloatOpsPass, "--relax-float-ops")
SPVOPT_PASS(CreateRemoveDontInlinePass, "--remove-dont-inline")
SPVOPT_PASS(CreateRemoveDuplicatesPass, "--remove-duplicates")
SPVOPT_PASS(CreateReplaceDescArrayAccessUsingVarIndexPass,
            "--replace-desc-array-access-using-var-index")
SPVOPT_PASS(CreateResolveBindingConflictsPass, "--resolve-binding-conflicts")
SPVOPT_PASS(CreateSSARewritePass, "--ssa-rewrite")
SPVOPT_PASS(CreateSimplificationPass, "--simplify-instructions")
SPVOPT_PASS(CreateSplitCombinedImageSamplerPass, "--split-combined-image-sampler")
SPVOPT_PASS(CreateSpreadVolatileSemanticsPass, "--spread-volatile-semantics")
SPVOPT_PASS(CreateStrengthReductionPass, "--strength-reduction")
SPVOPT_PASS(CreateStripDebugInfoPass, "--strip-debug")
SPVOPT_PASS(CreateStripNonSemanticInfoPass, "--strip-nonsemantic")
SPVOPT_PASS(CreateStripReflectInfoPass, "--strip-reflect")
SPVOPT_PASS(CreateTrimCapabilitiesPass, "--trim-capabilities")
SPVOPT_PASS(CreateUnifyConstantPass, "--unify-const")
SPVOPT_PASS(CreateUpgradeMemoryModelPass, "--upgrade-memory-model")
SPVOPT_PASS(CreateVectorDCEPass, "--vector-dce")
SPVOPT_PASS(CreateWrapOpKillPass, "--wrap-opkill")

#undef SPVOPT_PASS

inline Optimizer::PassToken CreateNullPass()
{
    return {"null", nullptr};
}

/* Outputs stay even where they may go: CreateEliminateDeadOutputStoresPass removes dead ones. */
inline Optimizer::PassToken CreateAggressiveDCEPass(bool preserve_interface = false,
                                                    bool /* remove_outputs */ = false)
{
    return Optimizer::FromFlag("--eliminate-dead-code-aggressive",
                               Optimizer::Preserving(preserve_interface));
}

inline Optimizer::PassToken CreateRemoveUnusedInterfaceVariablesPass()
{
    return Optimizer::FromFlag("--remove-unused-interface-variables", Optimizer::Preserving(false));
}

inline Optimizer::PassToken CreateEliminateDeadInputComponentsSafePass()
{
    return Optimizer::FromFlag("--eliminate-dead-input-components", Optimizer::Preserving(false));
}

inline Optimizer::PassToken CreateScalarReplacementPass(uint32_t size_limit = 0)
{
    return Optimizer::FromFlag("--scalar-replacement=" + std::to_string(size_limit));
}

/* Partial unrolling is not implemented, and is known only at run time: Run then fails. */
inline Optimizer::PassToken CreateLoopUnrollPass(bool fully_unroll, int /* factor */ = 0)
{
    Optimizer::PassToken pass = Optimizer::FromFlag("--loop-unroll");
    if (!fully_unroll)
        pass.missing = "partial loop unrolling is not implemented";
    return pass;
}

inline Optimizer::PassToken CreateReduceLoadSizePass(double load_replacement_threshold = 0.9)
{
    /* Spelled without a decimal point, which depends on the locale. */
    double share = load_replacement_threshold < 2 ? load_replacement_threshold : 2;
    return Optimizer::FromFlag("--reduce-load-size=" + std::to_string(std::llround(share * 1e9)) +
                               "e-9");
}

inline Optimizer::PassToken CreateSwitchDescriptorSetPass(uint32_t from, uint32_t to)
{
    return Optimizer::FromFlag("--switch-descriptorset=" + std::to_string(from) + ":" +
                               std::to_string(to));
}

inline Optimizer::PassToken CreateModifyMaximalReconvergencePass(bool add)
{
    return Optimizer::FromFlag(add ? "--modify-maximal-reconvergence=add"
                                   : "--modify-maximal-reconvergence=remove");
}

template <typename Binding = opt::DescriptorSetAndBinding>
Optimizer::PassToken CreateConvertToSampledImagePass(const std::vector<Binding> &bindings)
{
    std::string flag = "--convert-to-sampled-image=";
    for (const Binding &pair : bindings)
        flag += std::to_string(pair.descriptor_set) + ":" + std::to_string(pair.binding) + " ";
    return bindings.empty() ? CreateNullPass() : Optimizer::FromFlag(flag);
}

inline Optimizer::PassToken
CreateSetSpecConstantDefaultValuePass(const std::unordered_map<uint32_t, std::string> &values)
{
    std::string flag = "--set-spec-const-default-value=";
    for (const auto &value : values)
        flag += std::to_string(value.first) + ":" + value.second + " ";
    return values.empty() ? CreateNullPass() : Optimizer::FromFlag(flag);
}

inline Optimizer::PassToken CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::vector<uint32_t>> &values)
{
    auto add = [values](spvopt_optimizer *to) {
        for (const auto &value : values) {
            const std::vector<uint32_t> &words = value.second;
            uint64_t high = words.size() > 1 ? words[1] : 0;
            if (!words.empty() && !spvopt_add_spec_default(to, value.first, high << 32 | words[0]))
                return false;
        }
        return true;
    };
    return {"set-spec-const-default-value", add};
}

inline Optimizer::PassToken CreateInterfaceVariableScalarReplacementPass()
{
    return {"interface-variable-scalar-replacement", spvopt_add_interface_splitting};
}

/* An input is live if the entry point lists it, so remove dead code first. */
inline Optimizer::PassToken CreateAnalyzeLiveInputPass(std::unordered_set<uint32_t> *locations,
                                                       std::unordered_set<uint32_t> *built_ins)
{
    auto analyze = [=](spvopt_optimizer *handle, const std::vector<uint32_t> &module) {
        spvopt_inputs inputs;
        if (!spvopt_list_inputs(handle, module.data(), module.size() * sizeof module[0], &inputs))
            return false;
        locations->insert(inputs.locations, inputs.locations + inputs.location_count);
        built_ins->insert(inputs.built_ins, inputs.built_ins + inputs.built_in_count);
        return true;
    };
    Optimizer::PassToken pass("analyze-live-input", nullptr);
    pass.analyze = analyze;
    return pass;
}

/* Built-in outputs always stay. The set is read when the pass runs. */
inline Optimizer::PassToken
CreateEliminateDeadOutputStoresPass(std::unordered_set<uint32_t> *locations,
                                    std::unordered_set<uint32_t> * /* built_ins */)
{
    auto add = [locations](spvopt_optimizer *to) {
        std::vector<uint32_t> live(locations->begin(), locations->end());
        return spvopt_add_output_removal(to, live.data(), live.size());
    };
    Optimizer::PassToken pass("eliminate-dead-output-stores", add);
    pass.varies = true;
    return pass;
}

} // namespace spvopt_layer
} // namespace spvtools

#endif
