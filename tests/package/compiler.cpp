/* Uses spvtools::Optimizer as a shader compiler does. It builds against either header.
 *
 *   compiler ENV INPUT OUTPUT [WORD...]
 *
 * It runs DXC's list, and the words turn on its optional steps. With next=FILE or flag=FLAG or
 * default-bits, it does just that. */
#include <spirv-tools/optimizer.hpp>

#include <cstdio>
#include <fstream>
#include <set>

namespace spvtools
{
namespace opt
{
struct DescriptorSetAndBinding {
    uint32_t descriptor_set, binding;
};
} // namespace opt
} // namespace spvtools

using namespace spvtools;
using Words = std::vector<uint32_t>;

static std::set<std::string> words;

static bool wants(const char *word)
{
    return words.count(word);
}

static std::string value_of(const std::string &prefix)
{
    auto at = words.lower_bound(prefix);
    return at != words.end() && at->find(prefix) == 0 ? at->substr(prefix.size()) : "";
}

static Words read_module(const std::string &path)
{
    std::ifstream file(path, std::ios::binary);
    Words module;
    for (uint32_t word; file.read(reinterpret_cast<char *>(&word), sizeof word);)
        module.push_back(word);
    return module;
}

static void print(spv_message_level_t level, const char *, const spv_position_t &, const char *text)
{
    std::fprintf(stderr, "%s: %s\n", level == SPV_MSG_WARNING ? "warning" : "error", text);
}

static bool run(spv_target_env env, Words *module, const std::function<bool(Optimizer &)> &fill)
{
    Optimizer optimizer(env);
    optimizer.SetMessageConsumer(print);
    ValidatorOptions validator;
    validator.SetScalarBlockLayout(wants("scalar-layout"));
    OptimizerOptions options;
    options.set_run_validator(wants("validate"));
    options.set_validator_options(validator);
    options.set_preserve_bindings(wants("preserve-bindings"));
    Words discarded;
    if (!fill(optimizer) ||
        (wants("run-before") && !optimizer.Run(module->data(), module->size(), &discarded)))
        return false;
    return optimizer.Run(module->data(), module->size(), module, options);
}

static bool legalize(Optimizer &optimizer)
{
    bool preserves = wants("preserve-interface");
    if (wants("memory-model"))
        optimizer.RegisterPass(CreateUpgradeMemoryModelPass());
    if (wants("split-interface"))
        optimizer.RegisterPass(CreateInterfaceVariableScalarReplacementPass());
    optimizer.RegisterLegalizationPasses(preserves);
    if (wants("flatten-arrays")) {
        optimizer.RegisterPass(CreateReplaceDescArrayAccessUsingVarIndexPass())
            .RegisterPass(CreateAggressiveDCEPass(preserves))
            .RegisterPass(CreateDescriptorArrayScalarReplacementPass())
            .RegisterPass(CreateAggressiveDCEPass(preserves));
    }
    optimizer.RegisterPass(CreateDescriptorCompositeScalarReplacementPass())
        .RegisterPass(CreateAggressiveDCEPass(preserves));
    if (wants("combine")) {
        optimizer.RegisterPass(CreateConvertToSampledImagePass({{0, 2}}))
            .RegisterPass(CreateAggressiveDCEPass(preserves));
    }
    if (wants("reduce-loads")) {
        optimizer.RegisterPass(CreateReduceLoadSizePass(1.1))
            .RegisterPass(CreateAggressiveDCEPass(preserves));
    }
    optimizer.RegisterPass(CreateCompactIdsPass())
        .RegisterPass(CreateSpreadVolatileSemanticsPass());
    if (wants("fix-calls"))
        optimizer.RegisterPass(CreateFixFuncCallArgumentsPass());
    return true;
}

static bool optimize(Optimizer &optimizer)
{
    optimizer.RegisterPerformancePasses(wants("preserve-interface"))
        .RegisterPass(CreateSpreadVolatileSemanticsPass())
        .RegisterPass(CreateCompactIdsPass());
    return true;
}

static bool trim(Optimizer &optimizer)
{
    optimizer.RegisterPass(CreateOpExtInstWithForwardReferenceFixupPass())
        .RegisterPass(CreateTrimCapabilitiesPass());
    return true;
}

static bool remove_dead_outputs(spv_target_env env, Words *module, Words next)
{
    std::unordered_set<uint32_t> locations, built_ins;
    auto analyze = [&](Optimizer &optimizer) {
        optimizer.RegisterPass(CreateAggressiveDCEPass())
            .RegisterPass(CreateAnalyzeLiveInputPass(&locations, &built_ins));
        return true;
    };
    auto remove = [&](Optimizer &optimizer) {
        optimizer.RegisterPass(CreateEliminateDeadOutputStoresPass(&locations, &built_ins))
            .RegisterPass(CreateAggressiveDCEPass(false, true));
        return true;
    };
    return run(env, &next, analyze) && run(env, module, remove);
}

static bool set_default_bits(Optimizer &optimizer)
{
    std::unordered_map<uint32_t, Words> bits = {{3, {0x40200000}}};
    optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(bits));
    return true;
}

static bool compile(spv_target_env env, Words *module)
{
    if (!value_of("next=").empty())
        return remove_dead_outputs(env, module, read_module(value_of("next=")));
    if (!value_of("flag=").empty())
        return run(env, module, [](Optimizer &optimizer) {
            return optimizer.RegisterPassesFromFlags({value_of("flag=")});
        });
    if (wants("default-bits"))
        return run(env, module, set_default_bits);
    return run(env, module, legalize) && run(env, module, optimize) && run(env, module, trim);
}

int main(int argc, char **argv)
{
    spv_target_env env;
    if (argc < 4 || !spvParseTargetEnv(argv[1], &env))
        return 2;
    words.insert(argv + 4, argv + argc);
    Words module = read_module(argv[2]);
    if (!compile(env, &module))
        return 1;
    std::ofstream file(argv[3], std::ios::binary);
    file.write(reinterpret_cast<const char *>(module.data()), module.size() * sizeof module[0]);
    return !file.flush();
}
