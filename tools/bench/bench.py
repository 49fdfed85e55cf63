"""Compares spvopt with spirv-opt on folders of .spv modules. Both get the flags after --,
unless --spirv-opt-flags gives spirv-opt others.

measurements:
  size     Instructions from the first OpFunction on, without OpLine and OpNoLine, and bytes.
  time     CPU time of the library call that optimizes a module, without validation; the best of
           the rounds. Gives size too.
  process  User and system time of each tool's own program, with validation: spvopt checks its
           output and spirv-opt its input. The best of the rounds.
  memory   Peak resident size of a new process that optimizes one of the largest modules without
           validation, in all and above what the process held before it read the module.

A module on which either tool fails is listed; a row covers the modules that both tools got
through. Only `process` notices an invalid output of spvopt. The exit status is 1 if spvopt failed
on a module.
"""

import argparse
import sys
from pathlib import Path

import report
from measurements import Results, measure_in_process, measure_memory, measure_whole_process
from runners import SetupError, Tool

MEASUREMENTS = ("size", "time", "process", "memory")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def measurement_names(text: str) -> list[str]:
    names = text.split(",")
    if not set(names) <= set(MEASUREMENTS):
        raise argparse.ArgumentTypeError(f"choose from {','.join(MEASUREMENTS)}")
    return names


def module_folder(text: str) -> Path:
    if not any(Path(text).glob("*.spv")):
        raise argparse.ArgumentTypeError(f"no .spv files in {text}")
    return Path(text)


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rounds", type=positive, default=3, metavar="N", help="of each timing; default: 3")
    add("--time-limit", type=positive, default=120, metavar="S", help="for a run; default: 120")
    add("--build", type=Path, required=True, help="folder of spvopt and the workers; set by make")
    add("--spirv-opt", type=Path, required=True, help="the peer's program; set by make")


def make_tools(
    options: argparse.Namespace, our_flags: list[str], peer_flags: list[str]
) -> list[Tool]:
    return [
        Tool(name, program, options.build / f"bench-{name}", flags, options.time_limit)
        for name, program, flags in (
            ("spvopt", options.build / "spvopt", our_flags),
            ("spirv-opt", options.spirv_opt, peer_flags),
        )
    ]


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench",
        usage="%(prog)s [options] FOLDER... -- FLAG...",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folders", nargs="+", type=module_folder, metavar="FOLDER")
    add(
        "--measure",
        type=measurement_names,
        default=MEASUREMENTS,
        metavar="A,B",
        help="default: all",
    )
    add("--largest", type=positive, default=5, metavar="N", help="modules for memory; default: 5")
    add("--tsv", type=argparse.FileType("w"), metavar="FILE", help="write a row for each module")
    add(
        "--spirv-opt-flags",
        type=str.split,
        metavar="'A B'",
        help="in place of the flags after --; write it with =",
    )
    add_shared_options(parser)
    # Split here, because argparse would take what follows -- for more folders.
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_args(arguments[:split])
    options.flags = arguments[split + 1 :]
    if options.spirv_opt_flags is None:
        options.spirv_opt_flags = options.flags
    return options


def measure(folder: Path, tools: list[Tool], options: argparse.Namespace) -> Results:
    results = Results(folder)
    if "size" in options.measure or "time" in options.measure:
        measure_in_process(results, tools, options.rounds, timed="time" in options.measure)
    if "memory" in options.measure:
        measure_memory(results, tools, options.largest)
    # Last, so that a module which only the validator rejects still counts in the other rows.
    if "process" in options.measure:
        measure_whole_process(results, tools, options.rounds)
    return results


def compare(options: argparse.Namespace) -> int:
    tools = make_tools(options, options.flags, options.spirv_opt_flags)
    ours, peer = tools
    for tool in tools:
        print(f"{tool.name} {tool.version()}:", *tool.flags)
    print(report.LEGEND)
    folders = []
    for folder in options.folders:
        folders.append(measure(folder, tools, options))
        print(f"\n{report.summary(folders[-1], ours, peer)}", flush=True)
    if options.tsv:
        with options.tsv:
            report.write_table(options.tsv, folders, tools)
    return int(any(results.failed_modules(ours) for results in folders))


if __name__ == "__main__":
    try:
        sys.exit(compare(parse_arguments(sys.argv[1:])))
    except (SetupError, OSError) as error:
        sys.exit(f"bench: {error}")
