"""Takes all measurements against spirv-opt, and writes OUT/tables.md and OUT/time-by-size.svg.

Each SET is NAME=FOLDER, optionally followed by a comma and flags that both tools get before those
under test: 'DXC engine=dxc,--before-hlsl-legalization --legalize-hlsl'. The table of other
flags has a second column without the passes among them.

A row covers the modules that both tools got through, and the others are listed at the end. The exit
status is 1 if spvopt failed on one.
"""

import argparse
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from bench import add_shared_options, make_tools, module_folder, positive
from growth import FACTOR
from measurements import Metric, Results, measure_in_process, measure_whole_process
from pipelines import PIPELINES, SPECIALIZING, single_passes
from plot import scatter_plot
from processes import time_against_validator, time_many_files
from runners import Failure, SetupError, Tool, WorkerRun
from shapes import SHAPES
from spec_constants import has_spec_constants, unify_defaults

OTHER_FLAGS = (
    "-Os --legalize-hlsl --inline-entry-points-exhaustive --ssa-rewrite "
    "--eliminate-dead-code-aggressive --strip-debug"
)
LARGE_SIZE = 100_000
HEAVY_SIZE = 20_000  # The mean size of a module in a heavy set.
SLOWEST_COUNT = 6
CLOSE_ROUNDS = 20  # A difference of a percent is far below the noise of one round.

Row = Sequence[str | int]


@dataclass(frozen=True)
class ModuleSet:
    name: str
    folder: Path
    flags: list[str]


def module_set(text: str) -> ModuleSet:
    name, _, rest = text.partition("=")
    folder, _, flags = rest.partition(",")
    return ModuleSet(name, module_folder(folder).absolute(), flags.split())


def sample(modules: list[Path], count: int | None) -> list[Path]:
    if count is None or len(modules) <= count:
        return modules
    return [modules[(2 * i + 1) * len(modules) // (2 * count)] for i in range(count)]


class Suite:
    """Each method that yields rows takes the measurements of one table."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.sets: list[ModuleSet] = options.sets
        self.rounds: int = options.rounds
        self.usable: dict[str, list[Path]] = {}
        self.points: dict[str, list[tuple[float, float]]] = {}
        self.failures: list[tuple[str, str, str, str]] = []

    def tools(self, *flags: str) -> list[Tool]:
        both = [f"--target-env={self.options.target_env}", *flags]
        return make_tools(self.options, both, both)

    def compare(self, modules: ModuleSet, flag: str, paths: list[Path]) -> Results:
        """spvopt's own program runs too, so that only valid results count."""
        tools = self.tools(*modules.flags, *flag.split())
        results = Results(modules.folder)
        results.modules = paths
        measure_whole_process(results, tools[:1], 1)
        measure_in_process(results, tools, self.rounds, timed=True)
        for (tool, module), message in results.failures.items():
            self.failures.append((tool, flag, module.name, message))
        results.modules = results.surviving_modules(*tools)
        if not results.modules:
            raise SetupError(f"{flag} fails on all of {modules.name}: {self.failures[-1][-1]}")
        return results

    def totals(self, results: Results, metric: Metric) -> list[float]:
        return [
            math.fsum(results.values[tool.name, module][metric] for module in results.modules)
            for tool in self.tools()
        ]

    def in_process(self) -> Iterator[Row]:
        yield (
            "Set",
            "Modules",
            "kB",
            "spvopt ms",
            "spirv-opt ms",
            "Speed-up",
            "Instructions",
            "Bytes",
        )
        for modules in self.sets:
            paths = sample(Results(modules.folder).modules, self.options.sample)
            results = self.compare(modules, "-O", paths)
            self.usable[modules.name] = results.modules
            for tool in self.tools():
                self.points.setdefault(tool.name, []).extend(
                    (
                        module.stat().st_size,
                        results.values[tool.name, module][Metric.IN_PROCESS_TIME],
                    )
                    for module in results.modules
                )
            size = sum(module.stat().st_size for module in results.modules)
            ours, peer = self.totals(results, Metric.IN_PROCESS_TIME)
            sizes = [self.totals(results, metric) for metric in (Metric.INSTRUCTIONS, Metric.BYTES)]
            yield (
                modules.name,
                len(results.modules),
                round(size / 1e3),
                *_milliseconds(ours, peer),
                f"{peer / ours:.1f}",
                *(f"{mine / theirs:.3f}" for mine, theirs in sizes),
            )

    def flag_sample(self, modules: ModuleSet) -> tuple[ModuleSet, list[Path]]:
        """A sample of the modules that are valid after the set's own flags."""
        results = Results(modules.folder)
        paths = self.usable[modules.name.removesuffix(", raw")]
        share = 1e3 * self.options.flag_kb / sum(path.stat().st_size for path in paths)
        results.modules = sample(paths, math.ceil(len(paths) * share))
        tools = self.tools(*modules.flags)[:1]
        measure_whole_process(results, tools, 1)
        return modules, results.surviving_modules(*tools)

    def with_and_without_passes(self) -> Iterator[ModuleSet]:
        for modules in self.sets:
            yield modules
            switches = [flag for flag in modules.flags if flag.startswith("--before-")]
            if switches != modules.flags:
                yield replace(modules, name=f"{modules.name}, raw", flags=switches)

    def speed_up(self, modules: ModuleSet, flags: str, paths: list[Path]) -> str:
        ours, peer = self.totals(self.compare(modules, flags, paths), Metric.IN_PROCESS_TIME)
        return f"{peer / ours:.1f}"

    def other_flags(self) -> Iterator[Row]:
        samples = list(map(self.flag_sample, self.with_and_without_passes()))
        yield "Flags", *(modules.name for modules, _ in samples)
        rows = {f"`{flag}`": flag for flag in self.options.other_flags} | PIPELINES
        for name, flags in rows.items():
            yield name, *(self.speed_up(modules, flags, paths) for modules, paths in samples)

    def slowest_passes(self) -> Iterator[Row]:
        yield "Set", "Passes", "Median", "The lowest"
        passes = single_passes(self.tools()[0].program)
        for modules in self.sets:
            sizes = [path.stat().st_size for path in self.usable[modules.name]]
            if sum(sizes) < HEAVY_SIZE * len(sizes):
                continue
            paths = self.flag_sample(modules)[1]
            speed_ups = sorted(
                (ratio, flag) for flag in passes if (ratio := self.pass_speed_up(flag, paths))
            )
            lowest = ", ".join(f"`{flag}` {ratio:.1f}" for ratio, flag in speed_ups[:SLOWEST_COUNT])
            middle = median(ratio for ratio, _ in speed_ups)
            yield modules.name, len(speed_ups), f"{middle:.1f}", lowest

    def pass_speed_up(self, flag: str, paths: list[Path]) -> float | None:
        """None if no module gets through both tools."""
        results, tools = Results(paths[0].parent), self.tools(flag)
        results.modules = paths
        measure_in_process(results, tools, self.rounds, timed=True)
        results.modules = results.surviving_modules(*tools)
        ours, peer = self.totals(results, Metric.IN_PROCESS_TIME)
        return peer / ours if ours else None

    def time_pair(self, folder: Path, tools: Sequence[Tool], rounds: int) -> Results:
        results = Results(folder)
        measure_in_process(results, tools, rounds, timed=True)
        results.modules = results.surviving_modules(*tools)
        return results

    def specializing(self) -> Iterator[Row]:
        yield "Set", "Call", "Modules", "spvopt ms", "spirv-opt ms", "Speed-up", "Instructions"
        for modules in self.sets:
            paths = [path for path in self.usable[modules.name] if has_spec_constants(path)]
            if len(paths) < len(self.usable[modules.name]) / 2:
                continue
            optimizer = self.tools(*modules.flags, "-O")[0]
            with tempfile.TemporaryDirectory() as folder:
                for path in paths:
                    module = Path(shutil.copy(path, folder))
                    unify_defaults(module)
                    command = [optimizer.program, *optimizer.flags, module, "-o", module]
                    subprocess.run(list(map(str, command)), check=True)
                peer_tool = self.tools(*SPECIALIZING.split())[1]
                for call, flag in ("first", "--prepared"), ("second", "--prepared-and-used"):
                    tools = self.tools(flag)[0], peer_tool
                    results = self.time_pair(Path(folder), tools, self.rounds)
                    ours, peer = self.totals(results, Metric.IN_PROCESS_TIME)
                    mine, theirs = self.totals(results, Metric.INSTRUCTIONS)
                    ratios = f"{peer / ours:.1f}", f"{mine / theirs:.3f}"
                    times = _milliseconds(ours, peer)
                    yield modules.name, call, len(results.modules), *times, *ratios

    def cxx_layer(self) -> Iterator[Row]:
        yield "Set", "C++ layer ms", "C API ms", "Ratio"
        for modules in self.sets:
            plain, peer = self.tools()
            layer = replace(peer, worker=self.options.build / "bench-cxx-layer", flags=["-O"])
            tools = [replace(plain, flags=["-O"]), layer]
            results = self.time_pair(modules.folder, tools, CLOSE_ROUNDS)
            in_c, in_cxx = self.totals(results, Metric.IN_PROCESS_TIME)
            yield modules.name, *_milliseconds(in_cxx, in_c), f"{in_cxx / in_c:.3f}"

    def against_validator(self) -> Iterator[Row]:
        yield "Set", "Modules", "spvopt ms", "Validator ms", "Ratio"
        for modules in self.sets:
            paths = self.usable[modules.name]
            tool = self.tools(*modules.flags, "-O")[0]
            validator = self.options.build / "bench-validator"
            ours, floor = time_against_validator(tool, validator, paths, self.rounds)
            yield modules.name, len(paths), *_milliseconds(ours, floor), f"{ours / floor:.2f}"

    def many_files(self) -> Iterator[Row]:
        yield "Set", "Modules", "spvopt ms", "spirv-opt ms", "Speed-up"
        for modules in self.sets:
            paths = self.usable[modules.name]
            tool, peer_tool = self.tools(*modules.flags, "-O")
            ours, peer, timed = time_many_files(tool, peer_tool, paths, self.rounds)
            for module in set(paths) - set(timed):
                self.failures.append((peer_tool.name, "-O", module.name, "its program fails"))
            yield modules.name, len(timed), *_milliseconds(ours, peer), f"{peer / ours:.1f}"

    def run_alone(self, module: Path, flags: Sequence[str]) -> WorkerRun | None:
        """In a new process, whose peak is then that of this module."""
        tool = self.tools(*flags, "-O")[0]
        (run,) = tool.run_in_process([module])
        if isinstance(run, Failure):
            self.failures.append((tool.name, "-O", module.name, run.message))
            return None
        return run

    def best_alone(self, modules: list[Path]) -> Iterator[WorkerRun | None]:
        """In turns, so that a slow spell of the machine meets all of them."""
        rounds = [[self.run_alone(module, []) for module in modules] for _ in range(CLOSE_ROUNDS)]
        for index in range(len(modules)):
            runs = [run for runs in rounds if (run := runs[index])]
            yield min(runs, key=lambda run: run.cpu_seconds) if len(runs) == len(rounds) else None

    def growth(self, divisor: int) -> Iterator[Row]:
        yield "What grows", "From", "Larger kB", "Larger ms", "Time", "Memory", "Memory / size"
        with tempfile.TemporaryDirectory() as folder:
            for shape in SHAPES:
                start = shape.count // divisor
                paths = [
                    shape.build(count, self.options.spirv_opt.parent, Path(folder))
                    for count in (start, FACTOR * start)
                ]
                small, large = self.best_alone(paths)
                if small and large:
                    yield (
                        shape.source.__doc__ or shape.name,
                        start,
                        round(_larger_size(paths[1], large) / 1e3),
                        *_milliseconds(large.cpu_seconds),
                        f"{large.cpu_seconds / small.cpu_seconds:.1f}",
                        f"{_net_bytes(large) / _net_bytes(small):.1f}",
                        f"{_net_bytes(large) / _larger_size(paths[1], large):.1f}",
                    )

    def memory(self) -> Iterator[Row]:
        yield "Set", "Modules", "Median", "Worst"
        for modules in self.sets:
            ratios = sorted(
                _net_bytes(run) / _larger_size(module, run)
                for module in modules.folder.glob("*.spv")
                if module.stat().st_size > LARGE_SIZE
                and (run := self.run_alone(module, modules.flags))
            )
            if ratios:
                yield modules.name, len(ratios), f"{median(ratios):.1f}", f"{ratios[-1]:.1f}"

    def failed(self) -> Iterator[Row]:
        yield "Tool", "Flag", "Module", "Message"
        yield from sorted(set(self.failures))


def _milliseconds(*seconds: float) -> list[str]:
    return [f"{1000 * value:.1f}" for value in seconds]


def _net_bytes(run: WorkerRun) -> int:
    return 1024 * (run.peak_kib - run.idle_kib)


def _larger_size(module: Path, run: WorkerRun) -> int:
    return max(module.stat().st_size, run.size)


def markdown_table(rows: Iterable[Row]) -> str:
    head, *body = rows
    lines = [head, ["---"] * len(head), *body]
    text = "".join(f"| {' | '.join(str(cell) for cell in line)} |\n" for line in lines)
    return text if body else "None.\n"


def sections(suite: Suite) -> Iterator[tuple[str, str, Iterator[Row]]]:
    yield (
        "`-O` in process",
        "CPU time of the library call, without validation. Instructions and bytes are those of "
        "spvopt's output over spirv-opt's.",
        suite.in_process(),
    )
    yield (
        "Other flags in process",
        f"Speed-ups, on an even sample of about {suite.options.flag_kb} kB of each set.",
        suite.other_flags(),
    )
    yield (
        "Every pass on the heavy sets",
        "Speed-ups of each pass by itself, on the same samples.",
        suite.slowest_passes(),
    )
    yield (
        "Specializing",
        "spvopt_specialize on prepared modules, against spirv-opt's passes for the same result. "
        "Both start from spvopt's `-O` output, and give each constant its default. The first "
        "call follows spvopt_prepare, which leaves the processor's caches cold for it.",
        suite.specializing(),
    )
    yield "The C++ layer", "`-O` in process, without validation.", suite.cxx_layer()
    yield (
        "The command line against validation alone",
        "CPU time of one `spvopt -O` process for each module, over that of a process that only "
        "validates the result, with the same library and settings.",
        suite.against_validator(),
    )
    yield (
        "Many files",
        "Wall time on two cores with validation: one `spvopt -O --out-dir -j2`, against one "
        "spirv-opt process for each file, two at a time.",
        suite.many_files(),
    )
    yield (
        "Ten times the input",
        "How many times the CPU time and the peak memory of `-O` grow, in a new process without "
        "validation. Memory is the peak resident size above the idle process, without the pages of "
        "the program's own files. Size is the larger of input and output.",
        suite.growth(5),
    )
    yield "Beyond the caches", "The same, from five times the size.", suite.growth(1)
    yield (
        "Peak memory",
        "Memory over size, as above, for all inputs over 100 kB.",
        suite.memory(),
    )
    yield "Failures", "These modules are left out of the rows in which they fail.", suite.failed()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench-all", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sets", nargs="+", type=module_set, metavar="SET")
    add("--out", type=Path, required=True, help="the folder to write to")
    add("--sample", type=positive, metavar="N", help="modules of each set, evenly; default: all")
    add("--other-flags", type=str.split, default=OTHER_FLAGS, help="each is timed by itself")
    add("--flag-kb", type=positive, default=3000, metavar="N", help="their sample; default: 3000")
    add("--target-env", default="vulkan1.3", metavar="ENV", help="default: vulkan1.3")
    add_shared_options(parser)
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    suite = Suite(options)
    ours, peer = suite.tools()
    options.out.mkdir(parents=True, exist_ok=True)
    with (options.out / "tables.md").open("w") as file:
        file.write(
            f"{ours.name} {ours.version()} against {peer.name} {peer.version()}, "
            f"the best of {suite.rounds} rounds.\n"
        )
        for title, method, rows in sections(suite):
            text = f"\n## {title}\n\n{method}\n\n{markdown_table(rows)}"
            for stream in (file, sys.stdout):
                print(text, end="", file=stream, flush=True)
    plot = scatter_plot("CPU time of -O in process, without validation", suite.points)
    (options.out / "time-by-size.svg").write_text(plot, encoding="utf-8")
    return int(any(tool == ours.name for tool, *_ in suite.failures))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"bench-all: {error}")
