"""Times whole processes: against validation alone, and on many files."""

import math
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from runners import SetupError, Tool, cpu_seconds_of_children

CORES = 2

Command = Sequence[str | Path]


def _cpu_seconds(command: Command) -> float:
    start = cpu_seconds_of_children()
    subprocess.run(command, check=True)
    return cpu_seconds_of_children() - start


def time_against_validator(
    ours: Tool, validator: Path, modules: Sequence[Path], rounds: int
) -> tuple[float, float]:
    """The CPU seconds of the command line, and of validating its results: each module's best."""
    totals = [0.0, 0.0]
    with tempfile.TemporaryDirectory() as folder:
        for index, module in enumerate(modules):
            times = []
            for turn in range(rounds):
                result = Path(folder, f"{index}-{turn}.spv")
                optimizing = _cpu_seconds([ours.program, *ours.flags, module, "-o", result])
                times.append((optimizing, _cpu_seconds([validator, *ours.flags, result])))
            for side in (0, 1):
                totals[side] += min(pair[side] for pair in times)
    return totals[0], totals[1]


def _run_on_two_cores(command: Command, given: bytes) -> tuple[float, set[str]]:
    """Runs it in a new folder. Returns the wall seconds, and the names of the files written."""
    cores = sorted(os.sched_getaffinity(0))[:CORES]
    if len(cores) < CORES:
        raise SetupError(f"timing many files takes {CORES} cores")
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(
            command,
            input=given,
            cwd=folder,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
            stderr=subprocess.DEVNULL,
            check=False,
        )
        return time.perf_counter() - start, set(os.listdir(folder))


def time_many_files(
    ours: Tool, peer: Tool, modules: Sequence[Path], rounds: int
) -> tuple[float, float, Sequence[Path]]:
    """The wall seconds of one run of spvopt, and of one spirv-opt process for each module.

    If spirv-opt rejects some modules, it starts again without them. It also returns those timed."""
    our_command: Command = [ours.program, *ours.flags, "--out-dir", ".", f"-j{CORES}", "@-"]
    peer_command: Command = ["xargs", "-0", "-n3", f"-P{CORES}", peer.program, *peer.flags]
    listing = os.fsencode("".join(f"{module}\n" for module in modules))
    triples = os.fsencode("".join(f"{module}\0-o\0{module.name}\0" for module in modules))
    our_best = peer_best = math.inf
    for _ in range(rounds):
        seconds, written = _run_on_two_cores(peer_command, triples)
        if not written:
            raise SetupError(f"{peer.name} rejects all of {modules[0].parent}")
        if len(written) < len(modules):
            return time_many_files(ours, peer, [m for m in modules if m.name in written], rounds)
        peer_best = min(peer_best, seconds)
        seconds, written = _run_on_two_cores(our_command, listing)
        if len(written) < len(modules):
            raise SetupError(f"{ours.name} --out-dir fails on {modules[0].parent}")
        our_best = min(our_best, seconds)
    return our_best, peer_best, modules
