"""The flags and the pass lists of real pipelines, which both tools take as they are."""

import re
import subprocess
from pathlib import Path

_DCE = "--eliminate-dead-code-aggressive"

PIPELINES = {
    "DXC": "--legalize-hlsl --compact-ids --spread-volatile-semantics -O "
    "--spread-volatile-semantics --compact-ids --trim-capabilities",
    "Metal": "-O --convert-relaxed-to-half --simplify-instructions "
    f"--redundancy-elimination {_DCE}",
    "Android": f"--ssa-rewrite --ccp {_DCE} --loop-unroll --scalar-replacement=0",
    "WebGL": "--eliminate-dead-branches --eliminate-dead-functions --scalar-replacement "
    "--convert-local-access-chains --eliminate-local-single-block --eliminate-local-single-store "
    f"--simplify-instructions {_DCE} --vector-dce --eliminate-dead-inserts --if-conversion "
    "--redundancy-elimination --cfg-cleanup",
    "WebGPU": "--split-combined-image-sampler --resolve-binding-conflicts",
    "Before transpiling": f"--preserve-interface {_DCE} --eliminate-dead-branches {_DCE} "
    "--eliminate-dead-variables",
    "Trimming a library": "--eliminate-dead-branches --eliminate-dead-functions "
    f"--eliminate-dead-variables --eliminate-dead-const {_DCE} --eliminate-dead-members "
    "--trim-capabilities",
    "Freezing constants": "--freeze-spec-const --fold-spec-const-op-composite "
    "--flatten-decorations",
}

# What spirv-opt needs for the result of spvopt_specialize.
SPECIALIZING = (
    "--freeze-spec-const --fold-spec-const-op-composite --unify-const --ccp "
    "--eliminate-dead-branches --simplify-instructions --scalar-replacement=0 --ssa-rewrite "
    f"{_DCE} --merge-blocks"
)

_WITH_VALUES = (
    "--scalar-replacement=100 --reduce-load-size=0.9 --set-spec-const-default-value=0:1 "
    "--convert-to-sampled-image=0:0 --switch-descriptorset=0:1 --modify-maximal-reconvergence=add"
)


def single_passes(spvopt: Path) -> list[str]:
    """Each pass that the help lists, which is before --entry-point, and that spirv-opt has too."""
    text = subprocess.run([spvopt, "--help"], capture_output=True, text=True, check=True).stdout
    passes = text[text.index("\n  -Os\n") : text.index("\n  --entry-point=")]
    names: list[str] = re.findall(r"^  (-[\w-]+)$", passes, re.MULTILINE)
    return [name for name in names if name != "--fix-dxc"] + _WITH_VALUES.split()
