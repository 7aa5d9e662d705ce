import pytest

from flowviz import Channel
from flowviz.cytometry.markers import detector_of, marker_in, short_name


@pytest.mark.parametrize(
    ("name", "label", "expected"),
    [
        ("PE-Texas Red-A", "CD4", "CD4"),
        ("670/30Violet-A", "BV785 - CD3", "CD3"),
        ("710/50Blue-A", "PerCP-Cy5.5 CD45RA", "CD45RA"),
        ("FL1-H", "CD4 FITC", "CD4"),
        ("FL4-A", "HLA-DR (APC-Cy7)", "HLA-DR"),
        ("FL2-A", "Ki-67 Alexa Fluor 647", "Ki-67"),
        ("FL3-A", "B220 PE", "B220"),
        ("FL3-A", "4-1BB PE", "4-1BB"),
        ("Nd142Di", "142Nd_CD19", "CD19"),
        ("CD8 APC-A", "", "CD8"),
        ("FL1-A", "FITC-A", "FITC-A"),
        ("Comp-PE-A", "", "PE-A"),
        ("", "", "Channel 1"),
    ],
)
def test_the_marker_is_named_without_its_dye(name, label, expected):
    assert short_name(Channel(0, name, label)) == expected


@pytest.mark.parametrize("label", ["", "FITC-A", "PE-Cy7", "FL1-Log_Area", "B530-A"])
def test_a_dye_or_detector_is_no_marker(label):
    assert marker_in(Channel(0, "B530-A", label)) == ""


def test_the_forms_of_one_detector_are_known_as_one():
    names = ["FITC-A", "FITC-H", "Comp-FITC-A", "<FITC-A>", "FITC Log", "FITC-Log_Height"]
    assert {detector_of(Channel(0, name)) for name in names} == {"fitc"}
    assert detector_of(Channel(0, "PE-Cy7-A")) != detector_of(Channel(0, "PE-A"))
