"""Presents results: a summary for each folder, and a table with a row for each module."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import TextIO

from measurements import Metric, Results
from runners import Tool


@dataclass(frozen=True)
class _Row:
    label: str
    scale: float = 1
    decimals: int = 0
    as_speedup: bool = False


_ROWS = {
    Metric.IN_PROCESS_TIME: _Row("CPU ms, in process", 1000, 2, as_speedup=True),
    Metric.WHOLE_PROCESS_TIME: _Row("CPU ms, whole process", 1000, 2, as_speedup=True),
    Metric.PEAK_MEMORY: _Row("peak MiB", 1 / 1024, 1),
    Metric.NET_MEMORY: _Row("peak MiB above idle", 1 / 1024, 1),
    Metric.INSTRUCTIONS: _Row("instructions"),
    Metric.BYTES: _Row("bytes"),
}

_LINE = "  {:<22}{:>8}{:>13}{:>13}{:>10}{:>10}{:>10}"

LEGEND = """\
Ratios are spvopt / spirv-opt; those with an x are speed-ups, spirv-opt / spvopt.
total: of the sums shown; geomean and worst: of the modules' own ratios."""


def summary(results: Results, ours: Tool, peer: Tool) -> str:
    lines = [
        f"{results.folder}: {len(results.modules)} modules; "
        f"{ours.name} fails on {len(results.failed_modules(ours))}, "
        f"{peer.name} on {len(results.failed_modules(peer))}",
        _LINE.format("", "modules", ours.name, peer.name, "total", "geomean", "worst"),
    ]
    both = [(results.values[ours.name, m], results.values[peer.name, m]) for m in results.modules]
    for metric, row in _ROWS.items():
        pairs = [
            (mine[metric], theirs[metric])
            for mine, theirs in both
            if metric in mine and metric in theirs
        ]
        if pairs:
            lines.append(_format_row(row, pairs))
    for tool in (ours, peer):
        for module in results.failed_modules(tool):
            lines.append(
                f"  {tool.name} fails: {module.name}: {results.failures[tool.name, module]}"
            )
    return "\n".join(lines)


def write_table(file: TextIO, folders: Sequence[Results], tools: Sequence[Tool]) -> None:
    writer = csv.writer(file, delimiter="\t", lineterminator="\n")
    columns = [metric.value for metric in Metric] + ["failure"]
    writer.writerow(
        ["module", "input_bytes", *(f"{tool.name}_{name}" for name in columns for tool in tools)]
    )
    for results in folders:
        for module in results.modules:
            keys = [(tool.name, module) for tool in tools]
            values = [results.values[key].get(metric) for metric in Metric for key in keys]
            cells = ["" if value is None else f"{value:.9g}" for value in values]
            failures = [results.failures.get(key, "") for key in keys]
            writer.writerow([module, module.stat().st_size, *cells, *failures])


def _format_row(row: _Row, pairs: Sequence[tuple[float, float]]) -> str:
    our_total, peer_total = (math.fsum(column) for column in zip(*pairs, strict=True))
    ratios = [_ratio(*pair) for pair in pairs]
    figures = (_ratio(our_total, peer_total), geometric_mean(ratios), max(ratios))
    return _LINE.format(
        row.label,
        len(pairs),
        *(f"{total * row.scale:.{row.decimals}f}" for total in (our_total, peer_total)),
        *(f"{1 / ratio:.2f}x" if row.as_speedup else f"{ratio:.4f}" for ratio in figures),
    )


def _ratio(ours: float, peer: float) -> float:
    """A count can be zero, as in a module without functions; then both get one more."""
    return ours / peer if ours and peer else (ours + 1) / (peer + 1)
