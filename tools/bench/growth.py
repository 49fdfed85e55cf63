"""Counts the machine instructions that spvopt runs on each shape at two sizes, with callgrind.

Unlike time, the count does not depend on what else the machine does. The modules and profiles stay
in the folder, for callgrind_annotate.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from bench import positive
from shapes import SHAPES

FACTOR = 10


def count_instructions(command: list[str | Path], profile: Path) -> int:
    subprocess.run(
        ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profile}", *command],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    lines = profile.read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("summary:"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench-growth", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path)
    add("--shape", action="append", choices=[shape.name for shape in SHAPES], help="default: all")
    add("--count", type=positive, metavar="N", help="the smaller size; default: each shape's own")
    add("--flags", type=str.split, default=["-O"], help="write it with =; default: -O")
    add("--spvopt", type=Path, required=True, help="set by make")
    add("--programs", type=Path, required=True, help="set by make")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    start_up = count_instructions([options.spvopt, "--version"], options.folder / "start.profile")
    print(f"{'millions of instructions':>31}{f'at {FACTOR} times':>13}{'growth':>8}")
    for shape in SHAPES:
        if options.shape and shape.name not in options.shape:
            continue
        counts = []
        for factor in (1, FACTOR):
            count = factor * (options.count or shape.count)
            module = shape.build(count, options.programs, options.folder)
            command = [options.spvopt, *options.flags, "--skip-validation", module, "-o", "-"]
            counts.append(count_instructions(command, module.with_suffix(".profile")) - start_up)
        small, large = counts
        print(
            f"{shape.name:<20}{small / 1e6:11.1f}{large / 1e6:13.1f}{large / small:8.1f}",
            flush=True,
        )


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"bench-growth: {error}")
