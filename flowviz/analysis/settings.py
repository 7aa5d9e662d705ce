"""Everything that a user can set, frozen so that it can key a cache and travel as JSON."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from flowviz.cytometry.gates import GateSet
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.cytometry.scales import AXIS_SCALES, Scale
from flowviz.errors import FlowvizError

Interval = tuple[float, float]
Style = Literal["lines", "dots", "filled", "pseudocolour"]

FACTOR_RANGE = (1 / 8, 8.0)
WIDTH_RANGE = (40, 600)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problems = error.errors()
            if own := [p["ctx"]["error"] for p in problems if p["type"] == "value_error"]:
                raise FlowvizError(str(own[0])) from None
            problem = problems[0]
            where = " ".join(map(str, problem["loc"]))
            raise FlowvizError(f"The setting “{where}” is not usable: {problem['msg'].lower()}.") from None

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class AxisSettings(Settings):
    """None means automatic. A scale's parameters are further fields, such as `width` or `cofactor`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float | None] = Field(init=False)

    channel: str | int  # a name, or a position where names repeat
    scale: str | None = None  # a name in AXIS_SCALES
    low: float | None = None  # in the channel's original units
    high: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_every_parameter(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        known = {name: None for scale in AXIS_SCALES.values() for name in scale.axis_parameters()}
        for name in given.keys() - known.keys() - cls.model_fields.keys():
            raise FlowvizError(f"The setting {name!r:.60} is not usable: no scale has such a parameter.")
        if (scale := given.get("scale")) not in (None, *AXIS_SCALES):
            raise FlowvizError(f"There is no scale {scale!r:.60}. Choose from {', '.join(AXIS_SCALES)}.")
        return known | given

    def with_scale(self, scale: Scale) -> Self:
        """The same channel and range on `scale`, with none of its parameters left automatic."""
        return self.but(scale=scale.name, **{name: getattr(scale, name) for name in scale.axis_parameters()})

    def parameters_for(self, scale: type[Scale]) -> dict[str, float]:
        """The parameters of `scale` that are set."""
        return {name: value for name in scale.axis_parameters() if (value := getattr(self, name)) is not None}

    @property
    def is_complete(self) -> bool:
        """Whether nothing is left for the events to decide."""
        own = AXIS_SCALES[self.scale].axis_parameters() if self.scale else ()
        return None not in (self.scale, self.low, self.high, *(getattr(self, name) for name in own))


class Selection(Settings):
    """A gated population, or all events."""

    gates: GateSet = GateSet()
    population: str | None = None

    def essential(self) -> "Selection":
        """Without names and unrelated gates, so that editing those leaves cached results in use."""
        return Selection(gates=self.gates.leading_to(self.population), population=self.population)


class ModeOptions(Settings):
    """What `find_modes` is given. None means automatic."""

    channels: tuple[str | int, ...] | None = None
    rule: str = "dip"
    bins: int | None = None
    threshold: int | None = None
    top: int | None = None


class ModeSearch(ModeOptions):
    within: Selection = Selection()
    compensation: Compensation = "file"


class ModeChoice(Settings):
    """One mode of one search of one sample."""

    search: ModeSearch
    index: Annotated[int, Field(ge=0)]
    name: str
    source: str  # the sample's fingerprint
    digest: str  # of the search's result


class Plane(Settings):
    """Which events lie where. Only a change here reads events."""

    x: AxisSettings
    y: AxisSettings
    compensated: bool = True
    matrix: NamedMatrix | None = None  # in place of the file's own
    selection: Selection = Selection()
    mode: ModeChoice | None = None  # shown in place of the selection
    zoom: tuple[Interval, Interval] | None = None  # in positions along the two scales
    thin_to: Annotated[int, Field(gt=0)] | None = None

    @property
    def compensation(self) -> Compensation:
        return (self.matrix or "file") if self.compensated else "none"

    def essential(self) -> Self:
        return self.but(selection=self.selection.essential())


class Smoothing(Settings):
    estimator: str = "adaptive"
    factor: Annotated[float, Field(ge=FACTOR_RANGE[0], le=FACTOR_RANGE[1])] = 1.0  # × automatic bandwidth
    width_rule: str = "plug-in"
    sensitivity: float | None = None
    pilot: float | None = None


class Display(Settings):
    """How the front page shows the maps and the surface."""

    enlarged: bool = False
    lower: Literal["curves", "populations"] = "curves"  # the card under the surface
    height: str = "density"
    projection: Literal["perspective", "orthographic"] = "perspective"
    eye: tuple[float, float, float] = (-1.05, -1.85, 1.2)  # the camera, in widths of the surface


class View(Settings):
    plane: Plane
    smoothing: Smoothing = Smoothing()
    rule: str = "probability"
    parameters: dict[str, dict[str, float | str | None]] = Field(default_factory=dict)  # by rule
    style: Style = "dots"


class EstimatorComparison(Settings):
    places: tuple[str, str, str, str] = ("histogram", "gaussian", "fophe", "sophe")
    shown_as: Literal["maps", "surfaces"] = "maps"
    thin_to: Literal[200, 1000, 10_000] | None = None


class FigureChoice(Settings):
    """What to export, and how."""

    content: str = "four"
    file_format: Literal["pdf", "svg", "png"] = "pdf"
    width: Annotated[float, Field(ge=WIDTH_RANGE[0], le=WIDTH_RANGE[1])] | None = None  # millimetres
    black_and_white: bool = False
    legend: bool = True


class Analysis(Settings):
    """All that it takes to draw the same figure again, from the same sample or another."""

    view: View
    display: Display = Display()
    estimators: EstimatorComparison = EstimatorComparison()
    figure: FigureChoice = FigureChoice()
