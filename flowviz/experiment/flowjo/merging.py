"""One tree for all samples, from FlowJo's tree for each.

Populations are the same where their parents, names and operands are. One that only some samples have is in
the tree, and absent from the others.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product

from flowviz.cytometry.gates import Boolean, Operand, Quadrant, Quadrants, Rectangle, Shape
from flowviz.experiment.document import Pins
from flowviz.experiment.edits.gates import following
from flowviz.io.flowjo.records import Node, WorkspaceSample


@dataclass(eq=False)
class Merged:
    """A population, with what each sample that has it says, by the sample's id."""

    id: str
    name: str
    path: str
    parent: "Merged | None"
    pins: Pins  # empty where the gate follows the sample
    outside: bool
    refusal: str  # why it cannot be imported
    gate_id: str = ""  # differs from `id` in a quadrant
    counts: dict[str, int | None] = field(default_factory=dict)
    shapes: dict[str, Shape] = field(default_factory=dict)

    @property
    def lineage(self) -> list["Merged"]:
        """From the top of the tree down to this one."""
        return [*(self.parent.lineage if self.parent else []), self]


def merge_trees(samples: Mapping[str, WorkspaceSample]) -> list[Merged]:
    """Every population of these `samples`, which are by id. Each is followed by its descendants."""
    merged: list[Merged] = []
    alike: dict[tuple[object, ...], list[Merged]] = {}
    # Pins mean nothing to a sample without a matrix, so those come last and fit in with the others.
    for key, sample in sorted(samples.items(), key=lambda pair: pair[1].matrix is None):
        own: list[Merged] = []
        for node in sample.nodes:
            parent, shape = None if node.parent is None else own[node.parent], node.shape
            if isinstance(shape, Boolean):
                shape = replace(shape, operands=tuple(Operand(own[int(o.id)].id) for o in shape.operands))
            operands = shape.operands if isinstance(shape, Boolean) else ()
            candidates = alike.setdefault((parent, node.name, operands, node.outside, node.note), [])
            found = next(
                (each for each in candidates if key not in each.counts and _fits(each, node, sample)), None
            )
            if found is None:
                gate_id, path = (
                    f"flowjo{len(merged) + 1}",
                    f"{parent.path}/{node.name}" if parent else node.name,
                )
                found = Merged(
                    gate_id, node.name, path, parent, _pins(node), node.outside, node.note, gate_id
                )
                candidates.append(found)
                merged.append(found)
            found.counts[key] = node.count
            if shape is not None:
                found.shapes[key] = following(shape)
            own.append(found)
    _join_quadrants(merged)
    positions = {each: n for n, each in enumerate(merged)}
    return sorted(merged, key=lambda each: [positions[above] for above in each.lineage])


def usual_shape(population: Merged) -> Shape:
    """The one that most samples have. The others become overrides."""
    return Counter(population.shapes.values()).most_common(1)[0][0]


def _pins(node: Node) -> Pins:
    dimensions = node.shape.dimensions if node.shape else ()
    pins = tuple("none" if dimension.compensation == "none" else None for dimension in dimensions)
    return pins if any(pins) else ()


def _fits(population: Merged, node: Node, sample: WorkspaceSample) -> bool:
    if sample.matrix is None and node.shape is not None:
        return len(population.pins) in (0, len(node.shape.dimensions))
    return population.pins == _pins(node)


def _join_quadrants(merged: list[Merged]) -> None:
    """Four rectangles that meet at a point in every sample become one gate, whose cross moves as one."""
    crosses: dict[tuple[object, ...], list[tuple[tuple[int, ...], Merged]]] = {}
    for each in merged:
        corners = {key: corner for key, shape in each.shapes.items() if (corner := _corner(shape))}
        sides = {sides for _, sides in corners.values()}
        if len(corners) == len(each.shapes) and len(sides) == 1 and not each.outside:
            places = frozenset((key, each.shapes[key].dimensions, at) for key, (at, _) in corners.items())
            crosses.setdefault((each.parent, each.pins, places), []).append((sides.pop(), each))
    for parts in crosses.values():
        if sorted(sides for sides, _ in parts) == list(product((0, 1), repeat=2)):
            first = parts[0][1]
            quadrants = tuple(Quadrant(each.id, each.name, sides) for sides, each in parts)
            shapes: dict[str, Shape] = {
                key: Quadrants(shape.dimensions, tuple((at,) for at in corner[0]), quadrants)
                for key, shape in first.shapes.items()
                if (corner := _corner(shape))
            }
            for _, each in parts:
                each.gate_id, each.shapes = f"{first.id}-quadrants", shapes


def _corner(shape: Shape) -> tuple[tuple[float, ...], tuple[int, ...]] | None:
    """For a rectangle with one side on each of two axes: where they meet, and which side of each it holds."""
    if not isinstance(shape, Rectangle) or [limits.count(None) for limits in shape.limits] != [1, 1]:
        return None
    at = tuple(end for limits in shape.limits for end in limits if end is not None)
    return at, tuple(int(high is None) for _, high in shape.limits)
