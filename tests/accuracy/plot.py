"""Draws each row's error, by kind of workload, as SVG."""

from __future__ import annotations

from typing import NamedTuple

LEFT, WIDTH, TOP, LANE, LIMIT = 205, 560, 56, 40, 1.05
INK, FAINT, DOT, BAND = "#1f2328", "#59636e", "#0969da", "#ddf4ff"


class Point(NamedTuple):
    name: str
    error: float
    steady: bool


def x_of(error: float) -> float:
    return round(LEFT + (max(-LIMIT / 2, min(error, LIMIT)) + LIMIT / 2) / (1.5 * LIMIT) * WIDTH, 1)


def text(x: float, y: float, words: str, anchor: str = "middle", ink: str = FAINT) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{ink}">{words}</text>'


def lane(y: float, kind: str, points: list[Point]) -> list[str]:
    parts = [text(LEFT - 12, y + 4, f"{kind} ({len(points)})", "end", INK)]
    for i, point in enumerate(sorted(points, key=lambda point: point.error)):
        x, height = x_of(point.error), y + (i % 3 - 1) * 9 * (len(points) > 2)
        parts.append(
            f'<circle cx="{x}" cy="{height}" r="4" stroke="{DOT}" fill="{DOT if point.steady else "white"}">'
            f"<title>{point.name}: {point.error:+.1%}</title></circle>"
        )
        if abs(point.error) > 0.25:
            parts.append(text(x - 8, height + 4, point.name, "end"))
    return parts


def svg(lanes: dict[str, list[Point]]) -> str:
    bottom = TOP + LANE * len(lanes)
    width, height = LEFT + WIDTH + 20, bottom + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(LEFT, 22, "Predicted against measured, for each published measurement", "start", INK),
        text(LEFT, 40, "The band is 10% either way. Hollow: silicon does not repeat itself.", "start"),
        f'<rect x="{x_of(-0.1)}" y="{TOP}" width="{x_of(0.1) - x_of(-0.1):.1f}" '
        f'height="{bottom - TOP}" fill="{BAND}"/>',
        text(x_of(0), bottom + 38, "error of the prediction"),
    ]
    for tick in (-0.5, -0.25, 0, 0.25, 0.5, 0.75, 1):
        ink = "#d1d9e0" if tick else FAINT
        parts.append(f'<path d="M{x_of(tick)} {TOP}V{bottom}" stroke="{ink}"/>')
        parts.append(text(x_of(tick), bottom + 18, f"{tick:+.0%}" if tick else "0"))
    for i, (kind, points) in enumerate(lanes.items()):
        parts += lane(TOP + LANE * (i + 0.5), kind, points)
    return "\n".join([*parts, "</svg>"]) + "\n"
