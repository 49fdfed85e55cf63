/* Lets the worker drive spvopt through the C++ layer. */
#include <spirv-tools/optimizer.hpp>

extern "C" {
#include "tools/bench/optimizer.h"
}

struct Optimizer {
    spvtools::Optimizer handle{SPV_ENV_UNIVERSAL_1_6};
    spvtools::OptimizerOptions options;
    std::vector<uint32_t> output;
    std::string error;
};

const char *optimizer_version()
{
    return spvopt_version();
}

Optimizer *optimizer_create()
{
    return new Optimizer;
}

void optimizer_destroy(Optimizer *optimizer)
{
    delete optimizer;
}

bool optimizer_configure(Optimizer *optimizer, char **flags, size_t flag_count)
{
    optimizer->handle.SetMessageConsumer(
        [optimizer](spv_message_level_t, const char *, const spv_position_t &, const char *text) {
            optimizer->error = text;
        });
    optimizer->options.set_run_validator(false);
    return optimizer->handle.RegisterPassesFromFlags(
        std::vector<std::string>(flags, flags + flag_count));
}

bool optimizer_prepare(Optimizer *, Words)
{
    return true;
}

bool optimizer_run(Optimizer *optimizer, Words input, Words *output)
{
    bool succeeded =
        optimizer->handle.Run(input.words, input.count, &optimizer->output, optimizer->options);
    *output = {optimizer->output.data(), optimizer->output.size()};
    return succeeded;
}

const char *optimizer_error(const Optimizer *optimizer)
{
    return optimizer->error.c_str();
}
