"""The options of each chart. Users' text is drawn, and never set as HTML."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

from symfrp.report.working import shown_value

Options = dict[str, Any]

_BLUE, _ORANGE, _GREY = "#0072B2", "#D55E00", "#999999"
_OTHERS = ("#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
_BAND = 0.2
_LONGEST_LABEL = 40


def growing_front() -> Options:
    """Return the options of an empty chart of loss against size, to be filled with `growing_points`."""
    series = [{"type": "line", "step": "end", "data": [], "color": _BLUE}]
    return _chart("Size (nodes)", "Best loss so far, with penalties", series)


def growing_points(losses: Mapping[int, float]) -> list[list[float]]:
    """Return the size and the loss of each point whose loss is lower than at every smaller size."""
    points: list[list[float]] = []
    for size, loss in sorted(losses.items()):
        points += [[size, round(loss, 4)]] if not points or loss < points[-1][1] else []
    return points


def front(points: Sequence[tuple[int, float | None]], shown: int, rivals: Mapping[str, float], metric: str) -> Options:
    """Return the options of a chart of error against size, with a horizontal line for each rival."""
    data = [
        {"value": [size, error], "name": f"{size} nodes: {error:.3f}" if error is not None else ""}
        | ({"symbolSize": 16, "itemStyle": {"color": _ORANGE}} if place == shown else {})
        for place, (size, error) in enumerate(points)
    ]
    end = 5 * math.ceil((max(size for size, _ in points) + 1) / 5)
    lines = [
        _line([[0, error], [end, error]], colour, name=f"{_short(name)}: {error:.3f}")
        for (name, error), colour in zip(rivals.items(), cycle(_OTHERS))
    ]
    members = {"type": "scatter", "data": data, "symbolSize": 11, "color": _BLUE, "z": 5, "itemStyle": {"opacity": 1}}
    options = _chart("Size (nodes)", f"{metric.capitalize()}, held out", [members, *lines])
    options["legend"] = {
        "orient": "vertical",
        "right": 0,
        "top": 0,
        "itemGap": 4,
        "itemHeight": 8,
        "selectedMode": False,
    }
    options["legend"] |= {"textStyle": {"fontSize": 11}, "backgroundColor": "#ffffffcc"}
    options["xAxis"] |= {"min": 0, "max": end}
    # A narrow range would make a tiny gap look large.
    if errors := [*(error for _, error in points if error is not None), *rivals.values()]:
        options["yAxis"] |= {"min": float(f"{0.85 * min(errors):.2g}"), "max": float(f"{1.15 * max(errors):.2g}")}
    return options


def parity(
    tests: Sequence[float], predicted: Sequence[float], names: Sequence[str], result: str, is_held_out: bool
) -> Options:
    """Return the options of a plot of test against predicted values. Each point has its test's name."""
    is_positive = min(tests) > 0
    data = [
        {"value": [x, y], "name": f"{name}\ntest {y:g}, predicted {shown_value(x)}"}
        for x, y, name in zip(predicted, tests, names, strict=True)
        if math.isfinite(x) and (x > 0 or not is_positive)
    ]
    ends = [min(tests), max(tests)]
    lines = [_line([[factor * end, end] for end in ends], _GREY, factor != 1) for factor in (1, 1 - _BAND, 1 + _BAND)]
    dots = {"type": "scatter", "data": data, "symbolSize": 5, "color": _BLUE, "itemStyle": {"opacity": 0.55}}
    options = _chart(
        "Predicted, held out" if is_held_out else "Predicted, as fitted", f"Test {_short(result)}", [dots, *lines]
    )
    if is_positive and ends[1] > 10 * ends[0]:
        for axis in ("xAxis", "yAxis"):
            options[axis] |= {"type": "log", "min": ends[0] / 1.5, "max": ends[1] * 1.5}
            options[axis]["axisLabel"] |= {"showMinLabel": False, "showMaxLabel": False}
    return options


def curve(
    along: Sequence[float], predicted: Sequence[float], at: tuple[float, float], header: str, result: str
) -> Options:
    """Return the options of a curve along one input, with a mark at the sliders' position."""
    line = _line([[x, y if math.isfinite(y) else None] for x, y in zip(along, predicted, strict=True)], _BLUE, False)
    mark = {"type": "scatter", "data": [list(at)] if math.isfinite(at[1]) else [], "color": _ORANGE, "silent": True}
    return _chart(_short(header), _short(result), [line | {"lineStyle": {"width": 2}}, mark])


def _chart(across: str, up: str, series: list[Options]) -> Options:
    def axis(name: str, gap: int) -> Options:
        look = {"splitLine": {"lineStyle": {"color": "#eef1f4"}}, "axisLabel": {"hideOverlap": True}}
        return {"type": "value", "scale": True, "name": name, "nameLocation": "middle", "nameGap": gap, **look}

    return {
        "animation": False,
        "grid": {"left": 54, "right": 14, "top": 10, "bottom": 40},
        "tooltip": {"renderMode": "richText", "confine": True, ":formatter": "point => point.name"},
        "xAxis": axis(across, 24),
        "yAxis": axis(up, 40),
        "series": series,
    }


def _line(points: list[Any], colour: str, is_dashed: bool = True, **more: Any) -> Options:
    look = {"width": 1.2, "type": "dashed" if is_dashed else "solid"}
    return {
        "type": "line",
        "data": points,
        "color": colour,
        "symbol": "none",
        "silent": True,
        "lineStyle": look,
        **more,
    }


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
