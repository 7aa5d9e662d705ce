"""The names that reading and writing share."""

import re

MAX_BYTES = 32 * 2**20
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

NAMESPACES = {
    "gating": "http://www.isac-net.org/std/Gating-ML/v2.0/gating",
    "transforms": "http://www.isac-net.org/std/Gating-ML/v2.0/transformations",
    "data-type": "http://www.isac-net.org/std/Gating-ML/v2.0/datatypes",
    "flowviz": "urn:flowviz:gates:2",  # ends in the version of the notes
}
FIRST_NOTES = "urn:flowviz:gates:1"  # files with these notes give time in ticks, not in seconds

COMPENSATION_REFS = {"file": "FCS", "none": "uncompensated"}

# Gating-ML knows channels only by name. Other programs fail to find this one, and so cannot miscount.
BY_POSITION = "$P{}N"
IN_TICKS = "$TICKS."  # likewise, before the name of a time whose step is unknown
