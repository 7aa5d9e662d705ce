"""The names that reading and writing share."""

MAX_BYTES = 32 * 2**20

NAMESPACES = {
    "gating": "http://www.isac-net.org/std/Gating-ML/v2.0/gating",
    "transforms": "http://www.isac-net.org/std/Gating-ML/v2.0/transformations",
    "data-type": "http://www.isac-net.org/std/Gating-ML/v2.0/datatypes",
    "flowviz": "urn:flowviz:gates:1",  # ends in the version of the notes
}

COMPENSATION_REFS = {"file": "FCS", "none": "uncompensated"}

# Gating-ML knows channels only by name. Other programs fail to find this one, and so cannot miscount.
BY_POSITION = "$P{}N"
