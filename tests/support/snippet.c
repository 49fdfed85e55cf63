#include "tests/support/snippet.h"

#include <string.h>

static const char FRAME[] =
    "OpCapability Shader %s\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %%main \"main\" %s %s\n"
    "OpExecutionMode %%main LocalSize 1 1 1 %s\n%s\n"
    "OpDecorate %%ints ArrayStride 4 OpDecorate %%block Block OpMemberDecorate %%block 0 Offset 0\n"
    "OpDecorate %%dst DescriptorSet 0 OpDecorate %%dst Binding 0\n"
    "OpDecorate %%src DescriptorSet 0 OpDecorate %%src Binding 1\n"
    "%%void = OpTypeVoid %%bool = OpTypeBool %%int = OpTypeInt 32 1 %%float = OpTypeFloat 32\n"
    "%%true = OpConstantTrue %%bool %%false = OpConstantFalse %%bool\n"
    "%%c0 = OpConstant %%int 0 %%c1 = OpConstant %%int 1 %%c2 = OpConstant %%int 2\n"
    "%%c3 = OpConstant %%int 3 %%c4 = OpConstant %%int 4\n"
    "%%ints = OpTypeRuntimeArray %%int %%block = OpTypeStruct %%ints\n"
    "%%buffer = OpTypePointer StorageBuffer %%block %%word = OpTypePointer StorageBuffer %%int\n"
    "%%local = OpTypePointer Function %%int %%action = OpTypeFunction %%void\n"
    "%%dst = OpVariable %%buffer StorageBuffer %%src = OpVariable %%buffer StorageBuffer\n%s\n%s\n"
    "%%main = OpFunction %%void None %%action %%entry = OpLabel %s\n"
    "%%in0 = OpAccessChain %%word %%src %%c0 %%c0 %%x = OpLoad %%int %%in0\n"
    "%%in1 = OpAccessChain %%word %%src %%c0 %%c1 %%y = OpLoad %%int %%in1\n"
    "%%out0 = OpAccessChain %%word %%dst %%c0 %%c0 %%out1 = OpAccessChain %%word %%dst %%c0 %%c1\n"
    "%s\nOpReturn OpFunctionEnd\n";

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

Module assemble_snippet(Snippet snippet)
{
    const char *env = snippet.env ? snippet.env : "vulkan1.1";
    const char *buffers = strcmp(env, "vulkan1.1") == 0 ? "" : "%dst %src";
    return assemble(env, format_text(FRAME, or_empty(snippet.capabilities), buffers,
                                     or_empty(snippet.interface), or_empty(snippet.modes),
                                     or_empty(snippet.notes), or_empty(snippet.globals),
                                     or_empty(snippet.functions), or_empty(snippet.variables),
                                     or_empty(snippet.body)));
}

Module stage_glsl(const char *stage, const char *extensions, const char *source)
{
    const char *text = "#version 460\n";
    for (char *rest = format_text("%s", extensions), *name; (name = strsep(&rest, " ")) && *name;)
        text = format_text("%s#extension GL_%s : require\n", text, name);
    return compile_glsl("vulkan1.2", stage, format_text("%s%s\n", text, source));
}
