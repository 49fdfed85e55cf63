"""Runs one tool on modules: in a worker process, or through its command line."""

import resource
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


class SetupError(Exception):
    """A tool cannot run at all, whatever the module."""


@dataclass(frozen=True)
class Failure:
    message: str


@dataclass(frozen=True)
class WorkerRun:
    cpu_seconds: float
    idle_kib: int
    peak_kib: int
    instructions: int
    size: int


@dataclass(frozen=True)
class Tool:
    name: str
    program: Path
    worker: Path
    flags: Sequence[str]
    time_limit: int

    def version(self) -> str:
        """Also checks that the worker takes the flags."""
        return self._run_worker([])[0][0][1]

    def run_in_process(self, modules: Sequence[Path]) -> Iterator[WorkerRun | Failure]:
        """Yields a result for each module. One worker serves them all, unless it dies."""
        while modules:
            (ready, *answers), process = self._run_worker(modules)
            for fields in answers:
                yield _parse_answer(fields, idle_kib=int(ready[2]))
            if len(answers) < len(modules):
                yield _failure_of(process)
            modules = modules[len(answers) + 1 :]

    def time_whole_process(self, module: Path) -> float | Failure:
        """Returns the user and system seconds of the tool's own program."""
        with tempfile.TemporaryDirectory() as folder:
            start = cpu_seconds_of_children()
            try:
                process = subprocess.run(
                    [self.program, *self.flags, module, "-o", Path(folder, "out.spv")],
                    capture_output=True,
                    errors="replace",
                    timeout=self.time_limit,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                return _TIMED_OUT
            seconds = cpu_seconds_of_children() - start
        return _failure_of(process) if process.returncode else seconds

    def _run_worker(
        self, modules: Sequence[Path]
    ) -> tuple[list[list[str]], subprocess.CompletedProcess[str]]:
        process = subprocess.run(
            [self.worker, str(self.time_limit), *self.flags],
            input="".join(f"{module}\n" for module in modules),
            capture_output=True,
            errors="replace",
            check=False,
        )
        lines = [line.split("\t") for line in process.stdout.split("\n")[:-1]]
        if not lines:
            raise SetupError(f"{self.name}: {_failure_of(process).message}")
        if lines[0][0] != "ready":
            raise SetupError(f"{self.name}: {lines[0][-1]}")
        return lines, process


_TIMED_OUT = Failure("ran past the time limit")


def _parse_answer(fields: list[str], idle_kib: int) -> WorkerRun | Failure:
    if fields[0] != "ok":
        return Failure(" ".join(fields[1:]))
    _, seconds, peak_kib, instructions, size = fields
    return WorkerRun(float(seconds), idle_kib, int(peak_kib), int(instructions), int(size))


def _failure_of(process: subprocess.CompletedProcess[str]) -> Failure:
    if process.returncode == -signal.SIGALRM:
        return _TIMED_OUT
    first_line = process.stderr.strip().partition("\n")[0]
    if process.returncode < 0:
        return Failure(f"{signal.strsignal(-process.returncode)}. {first_line}".strip())
    return Failure(first_line or f"exit status {process.returncode}")


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
