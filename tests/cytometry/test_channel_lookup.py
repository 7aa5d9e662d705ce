import pytest

from flowviz import Channel, FlowvizError
from flowviz.cytometry.channel_lookup import find_channel


def found(key, *titles):
    channels = [Channel(index, *title.partition("=")[::2]) for index, title in enumerate(titles)]
    return find_channel(channels, key, "tube").name


@pytest.mark.parametrize(
    ("key", "titles", "name"),
    [
        ("CD4", ["V1-A=BV785 - CD45", "R1-A=APCCy7 - CD4"], "R1-A"),
        ("hla-dr", ["HLA_DR BV421-A", "CD3 PE-A"], "HLA_DR BV421-A"),
        ("CD4 PE-A", ["FITC-A=CD3", "PE-A=CD4"], "PE-A"),
        ("CD4", ["PE-A=CD4", "FJComp-PE-A=CD4"], "FJComp-PE-A"),
        ("PE-A", ["PE-A=CD4", "FJComp-PE-A=CD4"], "PE-A"),
        ("CD4", ["PE-W=CD4", "PE-H=CD4", "PE-A=CD4"], "PE-A"),
        ("CD4", ["145Nd_CD4_asinh", "145Nd_CD4"], "145Nd_CD4"),
        ("IgM", ["IgD_asinh", "IgM_asinh"], "IgM_asinh"),
        ("1", ["1", "PE-A"], "1"),
        ("1", ["FITC-A", "PE-A"], "PE-A"),
    ],
)
def test_a_channel_is_found_by_what_users_call_it(key, titles, name):
    assert found(key, *titles) == name


def test_doubt_is_never_settled_by_a_guess():
    with pytest.raises(FlowvizError, match="'CD4' fits several"):
        found("CD4", "B1-A=CD4 FITC", "B2-A=CD4 PE")
    for key, title in (("CD4", "PE-A=CD45"), ("PE-A", "Comp-PE-A"), ("CD8", "PE-A=CD8a")):
        with pytest.raises(FlowvizError, match="has no channel"):
            found(key, title)
