"""The population that the tools under the tree, their dialogs and the Review page are about."""

from flowviz.cytometry.gates import Population
from flowviz.errors import FlowvizError
from flowviz.web.sections import FOCUS, GATING, PLACE
from flowviz.web.tab import Tab

SELECTION = (GATING["selected"], FOCUS["population"])  # what to watch in order to follow it


def selected_key(tab: Tab) -> str | None:
    """The selected population, or else the one on show. The Review page falls back on the first."""
    gates = tab.document.gates
    keys = [tab.read(GATING).selected, tab.focus.population]
    if tab.read(PLACE).page == "review":
        keys += [population.id for population in gates.populations[:1]]
    return next((key for key in keys if key in gates), None)


def selected_population(tab: Tab) -> Population:
    if (key := selected_key(tab)) is None:
        advice = (
            "Choose a population in the tree." if tab.document.gates.gates else "Draw one on the Maps page."
        )
        raise FlowvizError(f"No gate is chosen. {advice}")
    return tab.document.gates.population(key)
