"""The names that reading and writing share."""

from flowviz.cytometry.gates import (
    FasinhTransform,
    HyperlogTransform,
    LinearTransform,
    LogicleTransform,
    LogTransform,
)

MAX_BYTES = 32 * 2**20

NAMESPACES = {
    "gating": "http://www.isac-net.org/std/Gating-ML/v2.0/gating",
    "transforms": "http://www.isac-net.org/std/Gating-ML/v2.0/transformations",
    "data-type": "http://www.isac-net.org/std/Gating-ML/v2.0/datatypes",
    "flowviz": "urn:flowviz:gates:1",  # ends in the version of the notes
}

# Each transform's record, by its element's name, and the attributes that hold the record's fields.
TRANSFORMS = {
    "flin": (LinearTransform, "TA"),
    "flog": (LogTransform, "TM"),
    "fasinh": (FasinhTransform, "TMA"),
    "logicle": (LogicleTransform, "TWMA"),
    "hyperlog": (HyperlogTransform, "TWMA"),
}
PARAMETERS = {"T": "top", "W": "width", "M": "decades", "A": "extra_negative"}

COMPENSATION_REFS = {"file": "FCS", "none": "uncompensated"}

# Gating-ML knows channels only by name. Other programs fail to find this one, and so cannot miscount.
BY_POSITION = "$P{}N"
