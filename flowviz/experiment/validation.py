"""The check that every edit passes before it is stored."""

from flowviz.analysis.settings import Settings
from flowviz.experiment.document import Document


def validated(after: Document, before: Document) -> Document:
    """The parts that changed are taken apart and read again, so that whatever is stored can be opened."""
    fields = dict(after)
    for name, value in after:
        if value is (old := getattr(before, name)):
            continue
        if isinstance(value, tuple):
            known = set(map(id, old))
            fields[name] = [each if id(each) in known else _taken_apart(each) for each in value]
        else:
            fields |= after.model_dump(include={name}, warnings=False)
    return Document.parse({**fields, "revision": before.revision})


def _taken_apart(part: object) -> object:
    return part.model_dump(warnings=False) if isinstance(part, Settings) else part
