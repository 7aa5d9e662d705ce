"""Files in, samples out."""

from flowviz.io.files import DatasetInfo, datasets, is_archive, read, read_all, unpack, unpacked_bytes
from flowviz.io.matrix import read_spillover

__all__ = [
    "DatasetInfo",
    "datasets",
    "is_archive",
    "read",
    "read_all",
    "read_spillover",
    "unpack",
    "unpacked_bytes",
]
