"""The lists of flags to try on a program. A new flag joins them by itself."""

import re

from choices import Choices
from worker import Worker

RECIPES = ["-O", "-Os", "--fix-dxc", "--legalize-hlsl"]
TARGETS = ["hlsl", "msl", "glsl"]

# These may change what a shader computes or how it is bound, or they weaken or report on checks.
EXCLUDED = re.compile(
    r"=$|freeze-spec|relax|-layout$|skip-validation|before-hlsl|print-all|time-report"
)


class FlagLists:
    def __init__(self, worker: Worker) -> None:
        names = worker.ask("flags").decode().split()
        self.targets = TARGETS if "--for=" in names else []
        self.passes = [name for name in names if not EXCLUDED.search(name)]

    def choose(self, seed: int) -> list[list[str]]:
        choices = Choices(~seed)
        lists = [[recipe] for recipe in RECIPES]
        if self.targets:
            lists.append([f"--for={choices.pick(self.targets)}", choices.pick(RECIPES[:2])])
        return [*lists, [choices.pick(self.passes) for _ in range(choices.between(2, 12))]]
