"""A workspace's groups and keywords as condition columns."""

import re
from collections.abc import Mapping

from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.io.flowjo.records import ALL_SAMPLES, Workspace, WorkspaceSample

GROUP_COLUMN = "Group"
MAX_KEYWORD_COLUMNS = 30

# What a cytometer writes about itself, its channels and the file. Many differ between any two tubes.
_TECHNICAL = re.compile(
    r"\$(?!(CELLS|SRC|SMNO|WELLID|PLATEID|PLATENAME|PROJ|DATE|CYT|COM|OP|EXP|INST)$)|[@#&]|[PG]\d+|CH\d+"
    r"|FJ|FLOWCORE|CST |CYTOMETER |LASER|BD\$|LOG\d|TBID|CREATOR|SETTINGS|CHARSET|AUTOBS|TRANSFORMATION"
    r"|.*(GUID|UUID|FILE|PATH|SPILL|COMPENSATION|THRESHOLD|WINDOW EXT| ASF|EXPORT|SETTING|DATETIME|TIMESTAMP)"
    r"|(START|END|BEGIN|ACQ\w*|RECORD\w*)[ _]?TIME"
)
PERSONAL = re.compile(
    r"\$(OP|EXP|INST)$|.*(USER|OPERATOR|PATIENT|BIRTH|\bDOB\b|E-?MAIL|PHYSICIAN|OWNER|\bMRN\b)"
)
_TITLES = {
    "$CELLS": "Cells",
    "$SRC": "Source",
    "$SMNO": "Specimen",
    "$WELLID": "Well",
    "$PLATEID": "Plate ID",
    "$PLATENAME": "Plate",
    "$PROJ": "Project",
    "$DATE": "Date",
    "$CYT": "Cytometer",
    "$CYTSN": "Cytometer number",
    "$VOL": "Volume",
    "$COM": "Comment",
    "$OP": "Operator",
    "$EXP": "Investigator",
    "$INST": "Institution",
}

Columns = dict[str, dict[str, str]]  # the values by sample id, by the column's title


def condition_columns(workspace: Workspace, samples: Mapping[str, WorkspaceSample]) -> Columns:
    """The groups, then the keywords that say something about the `samples`, which are by id."""
    columns, keywords = _group_columns(workspace, samples), 0
    names = dict.fromkeys(
        [*workspace.columns, *(name for each in samples.values() for name in each.keywords)]
    )
    for name in names:
        shown = name in workspace.columns
        if not name or keywords == MAX_KEYWORD_COLUMNS or (_TECHNICAL.match(name) and not shown):
            continue
        values = {key: each.keywords.get(name, "")[:MAX_TEXT] for key, each in samples.items()}
        distinct = len(set(values.values()))
        # A person is a useful condition only where several tubes share one, and others do not.
        useful = 1 < distinct < len(values) if PERSONAL.match(name) else distinct > 1 or shown
        if useful and any(values.values()):
            spelled = next(
                (each.spellings[name] for each in samples.values() if name in each.spellings), name
            )
            title = _TITLES.get(name, spelled)[: MAX_TEXT - 10]
            columns[f"{title} (keyword)" if title in columns else title] = values
            keywords += 1
    return columns


def _group_columns(workspace: Workspace, samples: Mapping[str, WorkspaceSample]) -> Columns:
    """Groups that share no sample make one column. One that overlaps another gets its own."""
    groups = {
        name.strip()[: MAX_TEXT - 10]: members
        for name, ids in workspace.groups.items()
        if name != ALL_SAMPLES and (members := {key for key, each in samples.items() if each.id in ids})
    }
    shared: dict[str, str] = {}
    own: Columns = {}
    for name, members in sorted(groups.items(), key=lambda pair: len(pair[1])):
        if members.isdisjoint(shared):
            shared |= dict.fromkeys(members, name)
        else:
            own[f"{GROUP_COLUMN}: {name}"] = {key: "yes" if key in members else "no" for key in samples}
    return ({GROUP_COLUMN: shared} if shared else {}) | own
