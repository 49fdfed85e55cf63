"""Times splitting on libraries of growing size, and --for= on folders of modules.

Each figure is the user and system time of spvopt's own program, the best of the rounds, with and
without validation. spirv-opt has no such flags, so there is no peer. Splitting is in step with its
output if the last column stays level.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench import module_folder, positive
from runners import cpu_seconds_of_children

STEPS_OF_KERNEL = 40
LANGUAGES = ("hlsl", "msl", "glsl")

_DECLARATIONS = """\
%void = OpTypeVoid
%main_type = OpTypeFunction %void
%uint = OpTypeInt 32 0
%mix_type = OpTypeFunction %uint %uint
%block = OpTypeStruct %uint
%block_pointer = OpTypePointer StorageBuffer %block
%word_pointer = OpTypePointer StorageBuffer %uint
%zero = OpConstant %uint 0
"""

_SHARED_FUNCTION = """\
%mix = OpFunction %uint None %mix_type
%value = OpFunctionParameter %uint
%mix_entry = OpLabel
%square = OpIMul %uint %value %value
OpReturnValue %square
OpFunctionEnd
"""


def kernel_text(k: int) -> str:
    steps = "".join(
        f"%mixed{k}_{i} = OpFunctionCall %uint %mix %value{k}_{i}\n"
        f"%value{k}_{i + 1} = OpBitwiseXor %uint %mixed{k}_{i} %key{k}\n"
        for i in range(STEPS_OF_KERNEL)
    )
    return (
        f"%kernel{k} = OpFunction %void None %main_type\n%entry{k} = OpLabel\n"
        f"%word{k} = OpAccessChain %word_pointer %buffer{k} %zero\n"
        f"%value{k}_0 = OpLoad %uint %word{k}\n{steps}"
        f"OpStore %word{k} %value{k}_{STEPS_OF_KERNEL}\nOpReturn\nOpFunctionEnd\n"
    )


def library_text(count: int) -> str:
    """Kernels that share a function, and each have a buffer and a constant of their own."""

    def each(line: str) -> str:
        return "".join(f"{line.format(k=k)}\n" for k in range(count))

    return (
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        + each('OpEntryPoint GLCompute %kernel{k} "kernel{k}" %buffer{k}')
        + each("OpExecutionMode %kernel{k} LocalSize 1 1 1")
        + "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\n"
        + each("OpDecorate %buffer{k} DescriptorSet 0\nOpDecorate %buffer{k} Binding {k}")
        + _DECLARATIONS
        + each("%key{k} = OpConstant %uint 1{k}")
        + each("%buffer{k} = OpVariable %block_pointer StorageBuffer")
        + _SHARED_FUNCTION
        + "".join(kernel_text(k) for k in range(count))
    )


def milliseconds(commands: Sequence[Sequence[str | Path]], rounds: int) -> tuple[float, float]:
    """For all the commands together: with validation, and without."""

    def once(*flags: str) -> float:
        start = cpu_seconds_of_children()
        for command in commands:
            subprocess.run([*command, *flags], check=True)
        return 1000 * (cpu_seconds_of_children() - start)

    return (
        min(once() for _ in range(rounds)),
        min(once("--skip-validation") for _ in range(rounds)),
    )


def time_splitting(options: argparse.Namespace, folder: Path) -> None:
    print("-O --split-entry-points")
    print("  entry points   output kB     CPU ms  unvalidated  CPU ms per output MB")
    for count in options.entry_points:
        library, parts = folder / "library.spv", folder / f"parts{count}"
        subprocess.run(
            [options.spirv_as, "--target-env", "vulkan1.2", "-", "-o", library],
            input=library_text(count).encode(),
            check=True,
        )
        command = [options.spvopt, "-O", library, "--split-entry-points", "--out-dir", parts]
        validated, unvalidated = milliseconds([command], options.rounds)
        size = sum(part.stat().st_size for part in parts.iterdir())
        print(
            f"{count:14}{size / 1e3:12.0f}{validated:11.1f}{unvalidated:13.1f}"
            f"{validated / size * 1e6:22.0f}",
            flush=True,
        )


def time_transpiling(options: argparse.Namespace, modules_folder: Path, output: Path) -> None:
    modules = sorted(modules_folder.glob("*.spv"))
    size = sum(module.stat().st_size for module in modules)
    print(f"\n{modules_folder}: {len(modules)} modules, {size / 1e3:.0f} kB")
    print(f"{'CPU ms':>25}{'unvalidated':>13}")
    for flag in ("--fix-dxc", *(f"--for={language}" for language in LANGUAGES)):
        commands = [[options.spvopt, flag, module, "-o", output] for module in modules]
        validated, unvalidated = milliseconds(commands, options.rounds)
        print(f"  {flag:<12}{validated:11.1f}{unvalidated:13.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench-libraries", description=__doc__)
    add = parser.add_argument
    add("folders", nargs="*", type=module_folder, metavar="FOLDER", help="modules for --for=")
    add(
        "--entry-points",
        type=lambda text: [positive(count) for count in text.split(",")],
        default=[50, 200, 800, 3200],
        metavar="N,M",
        help="the sizes of the libraries; default: 50,200,800,3200",
    )
    add("--rounds", type=positive, default=3, metavar="N", help="of each timing; default: 3")
    add("--spvopt", type=Path, required=True, help="set by make")
    add("--spirv-as", type=Path, required=True, help="set by make")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_splitting(options, Path(folder))
        for modules in options.folders:
            time_transpiling(options, modules, Path(folder, "out.spv"))


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"bench-libraries: {error}")
