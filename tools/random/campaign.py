"""Runs random programs before and after spvopt, and reduces those that show a fault."""

import argparse
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bodies import bodies
from flag_lists import FlagLists
from program import Program, generate
from worker import RequestError, Worker


@dataclass
class Failure:
    flags: list[str]  # Empty if the program fails as it is: a fault of the generator or driver.
    message: str

    @property
    def kind(self) -> str:
        return re.sub(r"'[^']*'|%\w+|\d+| -[-\w]+", "", self.message)

    @property
    def needs_running(self) -> bool:
        return self.message.startswith("run")

    @property
    def is_the_drivers(self) -> bool:
        """It cannot run the program as it is, or cannot even compile a valid result."""
        return self.message.startswith("compile") or (self.needs_running and not self.flags)


def run_result(worker: Worker, module: bytes) -> bytes:
    try:
        return worker.ask("run", data=module)
    except RequestError:
        worker.ask("compile", data=module)
        raise


def bodies_after(worker: Worker, module: bytes, steps: list[str]) -> list[str]:
    for step in steps:
        module = worker.ask("optimize", f"--skip-validation {step}", module)
    return bodies(worker.ask("disassemble", data=module).decode())


def depends_on_debug_information(worker: Worker, module: bytes, flags: list[str]) -> bool:
    steps = [*flags, "--strip-debug"]
    return flags in (["-O"], ["-Os"]) and (
        bodies_after(worker, module, steps) != bodies_after(worker, module, steps[::-1])
    )


def check(worker: Worker, program: Program, lists: list[list[str]], runs: bool) -> Failure | None:
    flags: list[str] = []
    try:
        module = worker.ask("assemble", program.environment, program.text.encode())
        outputs: dict[bytes, list[str]] = {}
        for flags in filter(None, lists):
            arguments = " ".join([f"--target-env={program.environment}", *flags])
            outputs.setdefault(worker.ask("optimize", arguments, module), flags)
            if program.has_debug_information and depends_on_debug_information(
                worker, module, flags
            ):
                return Failure(flags, "debug information changes the code")
        if not runs:
            return None
        flags = []
        expected = worker.ask("run", data=module)
        for output, flags in outputs.items():
            if run_result(worker, output) != expected:
                return Failure(flags, "run: the results differ")
    except RequestError as error:
        return Failure(flags, str(error).splitlines()[0])
    return None


class Reducer:
    """Drops flags and nodes for as long as the same kind of failure remains."""

    def __init__(self, worker: Worker, seed: int, failure: Failure) -> None:
        self.worker, self.seed, self.failure = worker, seed, failure
        self.dropped: frozenset[int] = frozenset()
        self.program = generate(seed)

    def attempt(self, dropped: frozenset[int], flags: list[str]) -> bool:
        program = generate(self.seed, dropped)
        found = check(self.worker, program, [flags], self.failure.needs_running)
        if not found or found.kind != self.failure.kind:
            return False
        self.dropped, self.program, self.failure = dropped, program, found
        return True

    def reduce(self) -> str:
        for index in reversed(range(len(self.failure.flags))):
            flags = self.failure.flags
            self.attempt(self.dropped, flags[:index] + flags[index + 1 :])
        before = None
        while before != self.dropped:
            before, index = self.dropped, 0
            while index < len(self.program.nodes):
                fewer = self.dropped | {self.program.nodes[index]}
                index += not self.attempt(fewer, self.failure.flags)
        return (
            f"; env: {self.program.environment}\n; flags: {' '.join(self.failure.flags)}\n"
            f"; note: {self.failure.message}\n{self.program.text}"
        )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="random", description=__doc__)
    parser.add_argument("--worker", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--first", type=int, default=0, help="the first seed (default: 0)")
    parser.add_argument("--count", type=int, default=100, help="how many programs (default: 100)")
    parser.add_argument("--flags", help="try this list only, such as --flags='--fix-dxc -Os'")
    parser.add_argument("--no-run", action="store_true", help="only optimize and validate")
    parser.add_argument("--stop", action="store_true", help="stop at the first failure")
    parser.add_argument("--reduce", type=Path, metavar="DIR", help="write reduced programs here")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    worker = Worker(options.worker)
    flag_lists = FlagLists(worker)
    kinds: list[str] = []
    counts: Counter[str] = Counter()
    for seed in range(options.first, options.first + options.count):
        program = generate(seed)
        lists = [options.flags.split()] if options.flags else flag_lists.choose(seed, program)
        failure = check(worker, program, lists, not options.no_run)
        counts.update(tried=1, debug=int(program.has_debug_information))
        if not failure:
            continue
        print(f"seed {seed} [{' '.join(failure.flags)}] {failure.message}", flush=True)
        if failure.is_the_drivers:
            counts.update(skipped=1)
            continue
        if options.reduce and (failure.needs_running or failure.kind not in kinds):
            options.reduce.mkdir(parents=True, exist_ok=True)
            (options.reduce / f"{seed}.spvasm").write_text(Reducer(worker, seed, failure).reduce())
        kinds.append(failure.kind)
        if options.stop:
            break
    print(
        f"{counts['tried']} programs ({counts['debug']} with debug information): "
        f"{len(kinds)} failed, and the driver gave out on {counts['skipped']}"
    )
    return 1 if kinds or counts["skipped"] > counts["tried"] // 100 else 0


if __name__ == "__main__":
    sys.exit(main())
