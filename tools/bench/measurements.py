"""Takes the measurements of one folder of modules."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from pathlib import Path

from runners import Failure, Tool


class Metric(Enum):
    """The values name the columns of the per-module table."""

    IN_PROCESS_TIME = "in_process_seconds"
    WHOLE_PROCESS_TIME = "whole_process_seconds"
    PEAK_MEMORY = "peak_kib"
    NET_MEMORY = "net_kib"
    INSTRUCTIONS = "instructions"
    BYTES = "bytes"


class Results:
    """The least value seen for each tool, module and metric: noise only ever adds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules = sorted(folder.glob("*.spv"))
        self.values: dict[tuple[str, Path], dict[Metric, float]] = defaultdict(dict)
        self.failures: dict[tuple[str, Path], str] = {}

    def record(self, tool: Tool, module: Path, metric: Metric, value: float) -> None:
        values = self.values[tool.name, module]
        values[metric] = min(value, values.get(metric, value))

    def record_failure(self, tool: Tool, module: Path, failure: Failure) -> None:
        self.failures.setdefault((tool.name, module), failure.message)

    def failed_modules(self, tool: Tool) -> list[Path]:
        return [module for module in self.modules if (tool.name, module) in self.failures]

    def surviving_modules(self, *tools: Tool) -> list[Path]:
        return [
            module
            for module in self.modules
            if all((tool.name, module) not in self.failures for tool in tools)
        ]


def measure_in_process(results: Results, tools: Sequence[Tool], rounds: int, timed: bool) -> None:
    """Each round goes through the whole folder, one tool after the other.

    Repeating one module back to back would train the branch predictor on it."""
    for _ in range(rounds if timed else 1):
        for tool in tools:
            modules = results.surviving_modules(tool)
            if timed and modules:
                # The first run of a process also pays for paging its code in.
                modules.insert(0, min(modules, key=_file_size))
            for module, run in zip(modules, tool.run_in_process(modules), strict=True):
                if isinstance(run, Failure):
                    results.record_failure(tool, module, run)
                    continue
                results.record(tool, module, Metric.INSTRUCTIONS, run.instructions)
                results.record(tool, module, Metric.BYTES, run.size)
                if timed:
                    results.record(tool, module, Metric.IN_PROCESS_TIME, run.cpu_seconds)


def measure_whole_process(results: Results, tools: Sequence[Tool], rounds: int) -> None:
    for _ in range(rounds):
        for tool in tools:
            for module in results.surviving_modules(tool):
                seconds = tool.time_whole_process(module)
                if isinstance(seconds, Failure):
                    results.record_failure(tool, module, seconds)
                else:
                    results.record(tool, module, Metric.WHOLE_PROCESS_TIME, seconds)


def measure_memory(results: Results, tools: Sequence[Tool], module_count: int) -> None:
    """A process's peak never falls, so each of the largest modules gets a new worker."""
    by_size = sorted(results.surviving_modules(*tools), key=_file_size, reverse=True)
    for module in by_size[:module_count]:
        for tool in tools:
            (run,) = tool.run_in_process([module])
            if isinstance(run, Failure):
                results.record_failure(tool, module, run)
            else:
                results.record(tool, module, Metric.PEAK_MEMORY, run.peak_kib)
                results.record(tool, module, Metric.NET_MEMORY, run.peak_kib - run.idle_kib)


def _file_size(module: Path) -> int:
    return module.stat().st_size
