"""The lists of flags to try on a program. A new flag joins them by itself."""

import re

from choices import Choices
from program import Program
from worker import RequestError, Worker

RECIPES = ["-O", "-Os", "--fix-dxc", "--legalize-hlsl"]
TARGETS = ["hlsl", "msl", "glsl"]
WITH_VALUES = [
    "--scalar-replacement=0",
    "--scalar-replacement=2",
    "--reduce-load-size=0.9",
    "--loop-unroll-partial=2",
]

# These may change what a shader computes or how it is bound, or they weaken or report on checks.
EXCLUDED = re.compile(
    r"=$|freeze-spec|relax|-layout$|skip-validation|before-hlsl|print-all|time-report"
)


def is_implemented(worker: Worker, flag: str) -> bool:
    try:
        worker.ask("optimize", flag)
    except RequestError as error:
        return "is not implemented" not in str(error)
    return True


class FlagLists:
    def __init__(self, worker: Worker) -> None:
        names = worker.ask("flags").decode().split()
        self.passes = [name for name in names if not EXCLUDED.search(name)]
        self.passes = [name for name in self.passes + WITH_VALUES if is_implemented(worker, name)]

    def choose(self, seed: int, program: Program) -> list[list[str]]:
        choices = Choices(~seed)
        lists = [[recipe] for recipe in RECIPES]
        lists.append([f"--for={choices.pick(TARGETS)}", choices.pick(RECIPES[:2])])
        passes = [choices.pick(self.passes) for _ in range(choices.between(2, 24))]
        if "VariablePointers" in program.text:  # The pass refuses these.
            passes = [name for name in passes if name != "--graphics-robust-access"]
        return [*lists, passes, ["--prepared", choices.pick(RECIPES[:2])]]
