"""Everything that a user can set, frozen so that it can key a cache and travel as JSON."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.errors import FlowvizError

Interval = tuple[float, float]
ScaleName = Literal["linear", "log", "arcsinh", "logicle"]
Style = Literal["lines", "dots", "filled", "pseudocolour"]

FACTOR_RANGE = (1 / 8, 8.0)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            where = " ".join(map(str, problem["loc"]))
            raise FlowvizError(f"The setting “{where}” is not usable: {problem['msg'].lower()}.") from None

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class AxisSettings(Settings):
    """None means automatic."""

    channel: str | int  # a name, or a position where names repeat
    scale: ScaleName | None = None
    low: float | None = None  # in the channel's original units
    high: float | None = None
    width: float | None = None  # logicle
    cofactor: float | None = None  # arcsinh


class Plane(Settings):
    """Which events lie where. Only a change here reads events."""

    x: AxisSettings
    y: AxisSettings
    compensated: bool = True
    matrix: NamedMatrix | None = None  # in place of the file's own
    zoom: tuple[Interval, Interval] | None = None  # in positions along the two scales
    thin_to: Annotated[int, Field(gt=0)] | None = None

    @property
    def compensation(self) -> Compensation:
        return (self.matrix or "file") if self.compensated else "none"


class Smoothing(Settings):
    estimator: str = "adaptive"
    factor: Annotated[float, Field(ge=FACTOR_RANGE[0], le=FACTOR_RANGE[1])] = 1.0  # × automatic bandwidth
    width_rule: str = "plug-in"
    sensitivity: float | None = None
    pilot: float | None = None


class View(Settings):
    plane: Plane
    smoothing: Smoothing = Smoothing()
    rule: str = "probability"
    parameters: dict[str, dict[str, float | None]] = Field(default_factory=dict)  # by rule
    style: Style = "dots"
