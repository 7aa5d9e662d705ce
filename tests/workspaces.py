"""Small FlowJo workspaces, written by hand in the layout that FlowJo 10 saves."""

from xml.sax.saxutils import quoteattr

import flowviz
from flowviz.io.gatingml.vocabulary import NAMESPACES

SPACES = " ".join(f'xmlns:{key}="{uri}"' for key, uri in NAMESPACES.items() if key != "flowviz")


def scale(kind, name, gain=None, **parameters):
    attributes = " ".join(f'transforms:{key}="{value}"' for key, value in parameters.items())
    attributes += f' gain="{gain}"' if gain else ""
    return (
        f'<transforms:{kind} {attributes}><data-type:parameter data-type:name="{name}"/></transforms:{kind}>'
    )


def linear(name, top=262144, gain=1):
    return scale("linear", name, gain, minRange=0, maxRange=top)


def biex(name):
    return scale("biex", name, length=256, maxRange=262144, neg=0, width=-100, pos=4.418539922)


def dimension(name, low=None, high=None):
    ends = "".join(f' gating:{key}="{end}"' for key, end in (("min", low), ("max", high)) if end is not None)
    return f'<gating:dimension{ends}><data-type:fcs-dimension data-type:name="{name}"/></gating:dimension>'


def vertices(points):
    pairs = ("".join(f'<gating:coordinate data-type:value="{each}"/>' for each in point) for point in points)
    return "".join(f"<gating:vertex>{pair}</gating:vertex>" for pair in pairs)


def rectangle(*dimensions, inside=1, kind="RectangleGate"):
    return (
        f'<gating:{kind} eventsInside="{inside}">{"".join(dimension(*d) for d in dimensions)}</gating:{kind}>'
    )


def polygon(x, y, points, attributes='quadId="-1" gateResolution="256"'):
    content = dimension(x) + dimension(y) + vertices(points)
    return f'<gating:PolygonGate eventsInside="1" {attributes}>{content}</gating:PolygonGate>'


def population(name, gate, *below, count=-1):
    content = f"<Gate>{gate}</Gate><Subpopulations>{''.join(below)}</Subpopulations>"
    return f'<Population name={quoteattr(name)} count="{count}">{content}</Population>'


def boolean(tag, name, *paths):
    dependents = "".join(f"<Dependent name={quoteattr(path)}/>" for path in paths)
    return f'<{tag} name={quoteattr(name)} count="-1"><Dependents>{dependents}</Dependents></{tag}>'


def matrix(dyes, detectors, rows, attributes='spectral="0"'):
    def row(dye, values):
        cells = "".join(
            f'<transforms:coefficient data-type:parameter="{name}" transforms:value="{value}"/>'
            for name, value in zip(detectors, values, strict=True)
        )
        return f'<transforms:spillover data-type:parameter="{dye}">{cells}</transforms:spillover>'

    content = "".join(map(row, dyes, rows))
    return f'<transforms:spilloverMatrix {attributes} prefix="Comp-" suffix="" name="M">{content}</transforms:spilloverMatrix>'  # noqa: E501


def sample(path, *populations, scales=(), compensation="", keywords=None, uri=None, dataset=0):
    """The element for the FCS file at `path`. "#" stands for its id."""
    read = flowviz.read(path, dataset)
    pairs = {**read.keywords, **(keywords or {})}.items()
    listed = "".join(f"<Keyword name={quoteattr(name)} value={quoteattr(value)}/>" for name, value in pairs)
    return (
        f'<Sample><DataSet uri="{uri or "file:/C:/data/" + path.name}" sampleID="#"/>{compensation}'
        f"<Transformations>{''.join(scales)}</Transformations><Keywords>{listed}</Keywords>"
        f'<SampleNode name="{path.name}" count="{read.n_events}" sampleID="#">'
        f"<Subpopulations>{''.join(populations)}</Subpopulations></SampleNode></Sample>"
    )


def write_workspace(path, *samples, groups=None):
    """`groups` holds the positions of each one's samples, from 0."""
    numbered = "".join(each.replace('sampleID="#"', f'sampleID="{n}"') for n, each in enumerate(samples))
    nodes = "".join(
        f'<GroupNode name="{name}"><Group><SampleRefs>'
        + "".join(f'<SampleRef sampleID="{n}"/>' for n in members)
        + "</SampleRefs></Group></GroupNode>"
        for name, members in {"All Samples": range(len(samples)), **(groups or {})}.items()
    )
    content = f"<Groups>{nodes}</Groups><SampleList>{numbered}</SampleList>"
    path.write_text(
        f'<Workspace version="20.0" flowJoVersion="10.8.1" {SPACES}>{content}</Workspace>', "utf-8"
    )
    return path


def counts_of(experiment):
    """By sample and population. None where there is no count."""
    table = experiment.counts().astype({"count": object})
    rows = zip(table["sample"], table["population"], table["count"], strict=True)
    return {(name, path): count if isinstance(count, int) else None for name, path, count in rows}
