"""Draws time against module size as SVG, with both axes logarithmic."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 720, 440
LEFT, RIGHT, TOP, BOTTOM = 70, 690, 50, 390
COLOURS = ("#0072b2", "#d55e00")


@dataclass(frozen=True)
class _Axis:
    """It spans whole powers of ten."""

    powers: range
    start: int
    end: int

    @staticmethod
    def around(values: Sequence[float], start: int, end: int) -> "_Axis":
        low, high = (math.floor(math.log10(value)) for value in (min(values), max(values)))
        return _Axis(range(low, high + 2), start, end)

    def place(self, value: float) -> float:
        share = (math.log10(value) - self.powers[0]) / (len(self.powers) - 1)
        return round(self.start + share * (self.end - self.start), 1)


def _label(power: int, units: Mapping[int, str]) -> str:
    base = max((base for base in units if base <= power), default=min(units))
    return f"{10.0 ** (power - base):g} {units[base]}"


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def _grid(sizes: _Axis, times: _Axis) -> list[str]:
    lines = []
    for power in sizes.powers:
        x = sizes.place(10.0**power)
        lines.append(f'<path d="M{x} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        lines.append(_text(x, BOTTOM + 18, _label(power, {0: "B", 3: "kB", 6: "MB"})))
    for power in times.powers:
        y = times.place(10.0**power)
        lines.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#ddd"/>')
        lines.append(_text(LEFT - 8, y + 4, _label(power, {-6: "µs", -3: "ms", 0: "s"}), "end"))
    return lines


def scatter_plot(title: str, series: Mapping[str, Sequence[tuple[float, float]]]) -> str:
    """Each of the two series has a tool's name, and pairs of bytes and seconds."""
    points = [point for pairs in series.values() for point in pairs]
    sizes = _Axis.around([size for size, _ in points], LEFT, RIGHT)
    times = _Axis.around([seconds for _, seconds in points], BOTTOM, TOP)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        _text(LEFT, TOP - 20, title, "start"),
        _text((LEFT + RIGHT) / 2, HEIGHT - 10, "Size of the input"),
        *_grid(sizes, times),
    ]
    for index, ((name, pairs), colour) in enumerate(zip(series.items(), COLOURS, strict=True)):
        lines.append(_text(RIGHT - 90 * index, TOP - 20, f"● {name}", "end", colour))
        lines.append(f'<g fill="{colour}" fill-opacity="0.45">')
        lines += [
            f'<circle cx="{sizes.place(size)}" cy="{times.place(seconds)}" r="2.2"/>'
            for size, seconds in pairs
        ]
        lines.append("</g>")
    return "\n".join([*lines, "</svg>", ""])
