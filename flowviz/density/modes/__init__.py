"""Find the populations in points of any dimension."""

from flowviz.density.modes.finder import find_modes, mode_table
from flowviz.density.modes.options import RULES
from flowviz.density.modes.result import BACKGROUND, Mode, Modes, ModeTableRow

__all__ = ["BACKGROUND", "RULES", "Mode", "ModeTableRow", "Modes", "find_modes", "mode_table"]
