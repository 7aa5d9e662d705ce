"""What a user may decide about controls. Whatever is left as None is found from the events."""

from dataclasses import dataclass

Range = tuple[float, float]


@dataclass(frozen=True)
class ControlChoices:
    """Corrections to what was found in one control. Limits are in the detectors' recorded units.

    Attributes:
        unstained: Whether the tube holds no dye.
        detector: The name of the dye's own detector.
        dye: What to call the dye's channel, when unmixing.
        forward: The range of forward scatter that holds the cells or beads.
        side: The same for side scatter.
        positive_from: Positives are at least this bright in the dye's detector.
        negative_to: Negatives are the tube's own events that are at most this bright there.
    """

    unstained: bool | None = None
    detector: str | None = None
    dye: str | None = None
    forward: Range | None = None
    side: Range | None = None
    positive_from: float | None = None
    negative_to: float | None = None


@dataclass(frozen=True)
class MatrixOptions:
    """What kind of matrix to make of the controls.

    Attributes:
        spectral: Whether to unmix into new channels. By default, the detectors' names decide.
        autofluorescence: Whether unmixing has the unstained tube's spectrum as a further component.
        weighted: Whether unmixing trusts each detector less as its noise is greater.
    """

    spectral: bool | None = None
    autofluorescence: bool = False
    weighted: bool = False
