"""Modules that grow in one way each, to show work that is not in step with the size."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from libraries import library_text

ENVIRONMENT = "vulkan1.2"

_PRELUDE = """\
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Result { uint dst[]; };
layout(binding = 1) buffer Source { uint src[]; };
"""


def _each(count: int, line: str) -> str:
    """In the line, <i> is the index, <next> one more, and <slot> an index below 64."""
    return "".join(
        line.replace("<i>", str(i)).replace("<next>", str(i + 1)).replace("<slot>", str(i % 64))
        + "\n"
        for i in range(count)
    )


def _shader(body: str, declarations: str = "") -> str:
    return f"{_PRELUDE}{declarations}\nvoid main() {{ uint s = src[0];\n{body}\ndst[0] = s; }}\n"


def unroll(n: int) -> str:
    """Trips of an unrolled loop with a branch"""
    return _shader(
        f"[[unroll]] for (int i = 0; i < {n}; i++) {{"
        "if (src[i & 63] > s) s = s * 3u + uint(i); else s ^= src[(i + 1) & 63]; }"
    )


def calls(n: int) -> str:
    """Calls to a helper that returns from a loop"""
    return _shader(
        _each(n, "s += find(s, src[<slot>]);"),
        "uint find(uint x, uint k) { if (x == k) return 1u;"
        "for (uint j = 0u; j < (k & 3u); j++) if (src[j] == x) return j; return x * k + 1u; }",
    )


def branches(n: int) -> str:
    """Branches in a row, each with its own local"""
    return _shader(
        _each(
            n,
            "uint v<i> = s; if ((s & (1u << <slot> % 8)) != 0u)"
            "{ v<i> = src[<slot>]; dst[1 + <slot>] = s; } s += v<i>;",
        )
    )


def array(n: int) -> str:
    """Elements of a local array"""
    return _shader(
        f"uint t[{n}];"
        + _each(n, "t[<i>] = src[<slot>] * <next>u;")
        + _each(n, f"s = s * 31u + t[{n} - <next>];")
    )


def returns(n: int) -> str:
    """Early returns of a helper"""
    guards = _each(n, "if (s == src[<slot>]) return <i>u; s = s * 5u + <i>u;")
    return _shader("s = guard(src[1] + 7u);", f"uint guard(uint s) {{ {guards} return s; }}")


def entry_points(n: int) -> str:
    """Entry points that share a function"""
    return library_text(n)


def types(n: int) -> str:
    """Struct types, each with a Private variable"""
    return _shader(
        _each(n, "v<i> = T<i>(s, uvec2(src[<slot>])); s += v<i>.a * v<i>.b.y;"),
        _each(n, "struct T<i> { uint a; uvec2 b; }; T<i> v<i>;"),
    )


def decorations(n: int) -> str:
    """Buffers with their decorations"""
    return _shader(
        _each(n, "s += b<i>.used; dst[<slot>] = s;"),
        _each(
            n, "layout(set = 1, binding = <i>) readonly buffer B<i> { mat2 m; uint used; } b<i>;"
        ),
    )


def switch_cases(n: int) -> str:
    """Cases of one switch"""
    cases = _each(n, "case <i>u: s = s * <next>u + src[<slot>]; break;")
    return _shader(f"switch (src[1]) {{ {cases} }}")


def nesting(n: int) -> str:
    """Levels of nested selections"""
    return _shader(
        _each(n, "if (src[<slot>] > s) { s = s * 3u + <i>u;") + _each(n, "dst[<slot>] = s; }")
    )


def nested_loops(n: int) -> str:
    """Levels of nested loops"""
    return _shader(
        _each(n, "for (uint i<i> = s; i<i> < src[<slot>]; i<i>++) { s += i<i>;") + "}" * n
    )


def wide_struct(n: int) -> str:
    """Members of a struct that is passed by value"""
    return _shader(
        "Wide w;" + _each(n, "w.m<i> = src[<slot>] + <i>u;") + "s = sum(w);",
        f"struct Wide {{ {_each(n, 'uint m<i>;')} }};"
        f"uint sum(Wide w) {{ uint s = 0u; {_each(n, 's = s * 3u + w.m<i>;')} return s; }}",
    )


def call_chain(n: int) -> str:
    """Functions that each call the next"""
    return _shader(
        f"s = f{n}(s);",
        "uint f0(uint x) { return x; }"
        + _each(n, "uint f<next>(uint x) { return f<i>(x ^ src[<slot>]) * 3u; }"),
    )


def live_values(n: int) -> str:
    """Locals that a loop changes under conditions"""
    return _shader(
        _each(n, "uint v<i> = <i>u;")
        + "for (uint i = 0u; i < src[1]; i++) {"
        + _each(n, "if (src[<slot>] > i) v<i> += src[i];")
        + "}"
        + _each(n, "s = s * 3u + v<i>;")
    )


def chosen_resources(n: int) -> str:
    """Writes to an image that is chosen at run time"""
    return (
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        'OpEntryPoint GLCompute %main "main" %a %b\nOpExecutionMode %main LocalSize 1 1 1\n'
        "OpDecorate %a DescriptorSet 0\nOpDecorate %a Binding 0\n"
        "OpDecorate %b DescriptorSet 0\nOpDecorate %b Binding 1\n"
        "%void = OpTypeVoid\n%type = OpTypeFunction %void\n%bool = OpTypeBool\n"
        "%uint = OpTypeInt 32 0\n%uvec4 = OpTypeVector %uint 4\n%zero = OpConstantNull %uvec4\n"
        "%image = OpTypeImage %uint 2D 0 0 0 2 R32ui\n"
        "%global = OpTypePointer UniformConstant %image\n%local = OpTypePointer Function %image\n"
        "%a = OpVariable %global UniformConstant\n%b = OpVariable %global UniformConstant\n"
        "%main = OpFunction %void None %type\n%entry = OpLabel\n"
        "%chosen = OpVariable %local Function\n%first = OpLoad %image %a\nOpStore %chosen %first\n"
        "%texel0 = OpImageRead %uvec4 %first %zero\n"
        + _each(
            n,
            "%x<i> = OpCompositeExtract %uint %texel<i> 0\n"
            "%y<i> = OpCompositeExtract %uint %texel<i> 1\n"
            "%less<i> = OpULessThan %bool %x<i> %y<i>\n"
            "OpSelectionMerge %merge<i> None\nOpBranchConditional %less<i> %then<i> %merge<i>\n"
            "%then<i> = OpLabel\n%other<i> = OpLoad %image %b\nOpStore %chosen %other<i>\n"
            "OpBranch %merge<i>\n%merge<i> = OpLabel\n%current<i> = OpLoad %image %chosen\n"
            "%texel<next> = OpImageRead %uvec4 %current<i> %texel<i>\n"
            "OpImageWrite %current<i> %zero %texel<next>",
        )
        + "OpReturn\nOpFunctionEnd\n"
    )


@dataclass(frozen=True)
class Shape:
    source: Callable[[int], str]
    count: int = 500
    """The smaller size. Ten times as much is still within SPIR-V's limits."""

    @property
    def name(self) -> str:
        return self.source.__name__

    def build(self, count: int, programs: Path, folder: Path) -> Path:
        """`programs` is the folder of glslang and spirv-as."""
        text = self.source(count)
        module = folder / f"{self.name}-{count}.spv"
        source = module.with_suffix(".comp" if text.startswith("#version") else ".spvasm")
        source.write_text(text)
        compiler = programs / ("glslangValidator" if source.suffix == ".comp" else "spirv-as")
        command: list[str | Path] = [compiler, "--target-env", ENVIRONMENT, source, "-o", module]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        if process.returncode:
            raise OSError(f"cannot compile {source.name}: {process.stdout}{process.stderr}")
        return module


SHAPES = (
    Shape(unroll),
    Shape(calls),
    Shape(branches),
    Shape(array),
    Shape(returns),
    Shape(entry_points, 100),
    Shape(types),
    Shape(decorations),
    Shape(switch_cases),
    Shape(nesting, 100),
    Shape(nested_loops, 100),
    Shape(wide_struct),
    Shape(call_chain, 200),
    Shape(live_values),
    Shape(chosen_resources),
)
