"""The contour rules: where each puts its levels. A new rule is a function and a line in RULES."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from flowviz.density.contours.relief import Relief
from flowviz.errors import FlowvizError

MOST_LEVELS = 200
INNERMOST_SHARE = 0.01  # of the cells, where lines that are spaced by cells stop unless told otherwise

Value = float | str | None


@dataclass(frozen=True)
class Parameter:
    """Something that the user sets for a rule. A default of None means "chosen automatically"."""

    name: str
    title: str
    default: Value
    low: float = 0.0
    high: float = 1.0
    whole: bool = False  # otherwise a fraction, which people read as a percentage
    presets: tuple[float, ...] = ()
    replaces: tuple[str, ...] = ()  # other ways to say the same thing
    choices: Mapping[str, str] = field(default_factory=dict)  # name: title, where the value is not a number

    def checked(self, value: Value) -> Value:
        if value is None:
            return self.default
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                raise FlowvizError(f"{self.name} must be {' or '.join(self.choices)}, not {value!r}.")
            return value
        if not isinstance(value, Real) or not self.low <= value <= self.high or (self.whole and value % 1):
            kind = "a whole number" if self.whole else "a fraction"
            raise FlowvizError(
                f"{self.name} must be {kind} from {self.low:g} to {self.high:g}, not {value!r}."
            )
        return int(value) if self.whole else float(value)


@dataclass(frozen=True)
class Rule:
    title: str
    levels: Callable[..., Sequence[float]]  # (relief, **parameters)
    caption: Callable[..., str]  # (**parameters): what the lines mean, in one line
    parameters: tuple[Parameter, ...]
    caveat: Callable[..., str] = lambda shares, **parameters: ""  # what the caption must add for these lines

    def complete(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """Every parameter's value: the given one, checked, or its default."""
        names = [parameter.name for parameter in self.parameters]
        if unknown := sorted(set(given) - set(names)):
            raise FlowvizError(f"{self.title} takes {' and '.join(names)}, not {unknown[0]}.")
        return {parameter.name: parameter.checked(given.get(parameter.name)) for parameter in self.parameters}


def _multiples_below_one(step: float) -> list[float]:
    return [i * step for i in range(1, math.ceil(1 / step - 1e-9))]


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.3g} %"


def _density_gap(levels: int, first: float | None) -> float:
    return first or 1 / (levels + 1)


def equal_density(relief: Relief, levels: int, first: float | None) -> list[float]:
    return [relief.peak * height for height in _multiples_below_one(_density_gap(levels, first))]


def logarithmic(relief: Relief, ratio: float, levels: int | None, spacing: str) -> list[float]:
    return (_ratio_of_cells if spacing == "cells" else _ratio_of_heights)(relief, ratio, levels)


def _logarithmic_caption(ratio: float, levels: int | None, spacing: str) -> str:
    if spacing == "cells":
        times = "twice" if ratio == 0.5 else f"{1 / ratio:.3g} times"
        return f"Each line encloses {times} the cells (as in FlowJo)"
    return f"Each line is {_percent(ratio)} as high as the one inside it"


def _ratio_of_cells(relief: Relief, ratio: float, levels: int | None) -> list[float]:
    if levels is None:
        levels = min(1 + int(math.log(INNERMOST_SHARE) / math.log(ratio)), MOST_LEVELS)
    outermost = float(relief.share_above(relief.support_level))
    inner = (relief.level_enclosing(outermost * ratio**i) for i in range(1, levels))
    return [relief.support_level, *(level for level in inner if level is not None)]


def _ratio_of_heights(relief: Relief, ratio: float, levels: int | None) -> list[float]:
    if levels is None:
        down_to_support = math.log(relief.support_level / relief.peak) / math.log(ratio)
        levels = min(max(int(down_to_support), 1), MOST_LEVELS)
    return [relief.peak * ratio**i for i in range(1, levels + 1)]


def equal_area(relief: Relief, bands: int) -> list[float]:
    inner = relief.area_above(relief.support_level) * np.arange(1, bands) / bands
    return [relief.support_level, *relief.level_covering(inner)]


def equal_probability(relief: Relief, step: float) -> list[float]:
    levels = (relief.level_enclosing(share) for share in _multiples_below_one(step))
    return [level for level in levels if level is not None]


def _uneven_steps(shares: Sequence[float], step: float) -> str:
    wanted = _multiples_below_one(step)[::-1]
    even = len(shares) == len(wanted) and np.allclose(shares, wanted, rtol=0, atol=0.005)
    return "" if even else ", ties allowing"


RULES: dict[str, Rule] = {
    "density": Rule(
        "Equal density",
        equal_density,
        lambda levels, first: f"A line at every {_percent(_density_gap(levels, first))} of the peak’s height",
        (
            Parameter("levels", "Levels", 9, 1, MOST_LEVELS, whole=True, replaces=("first",)),
            Parameter("first", "or first level", None, 1 / MOST_LEVELS, 0.95, replaces=("levels",)),
        ),
    ),
    "log": Rule(
        "Logarithmic",
        logarithmic,
        _logarithmic_caption,
        (
            Parameter("ratio", "Ratio", 0.5, 0.05, 0.95),
            Parameter("levels", "Levels", None, 1, MOST_LEVELS, whole=True),
            Parameter(
                "spacing", "Ratio of", "height", choices={"height": "Height", "cells": "Cells (FlowJo)"}
            ),
        ),
    ),
    "area": Rule(
        "Equal area",
        equal_area,
        lambda bands: f"{bands} bands, each covering the same plot area" if bands > 1 else "One band",
        (Parameter("bands", "Bands", 8, 1, MOST_LEVELS, whole=True),),
    ),
    "probability": Rule(
        "Equal probability",
        equal_probability,
        lambda step: f"{_percent(step)} of cells between neighbouring lines",
        (Parameter("step", "Step", 0.05, 1 / MOST_LEVELS, 0.5, presets=(0.02, 0.05, 0.1)),),
        _uneven_steps,
    ),
}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise FlowvizError(f"There is no contour rule {name!r}. Choose from {', '.join(RULES)}.")
    return RULES[name]
