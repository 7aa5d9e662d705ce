"""Files in, samples out."""

from flowviz.io.files import read

__all__ = ["read"]
