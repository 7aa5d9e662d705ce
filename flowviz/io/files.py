"""Opening a file as whatever its content shows it to be."""

import os
from pathlib import Path

from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import fcs, fcs_text


def read(path: str | os.PathLike[str], dataset: int = 0, name: str | None = None) -> Sample:
    name = name or Path(path).name
    try:
        with Path(path).open("rb") as file:
            if not fcs_text.is_fcs(file.read(6)):
                raise FlowvizError("It is not an FCS file.")
            for index, found in enumerate(fcs_text.walk(file)):
                if index == dataset:
                    return fcs.open_dataset(file, found, name, index)
            raise FlowvizError(f"It has no dataset {dataset}.")
    except FlowvizError as error:
        raise FlowvizError(f"Cannot open {name}. {error}") from None
