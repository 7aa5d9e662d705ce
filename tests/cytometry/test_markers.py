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
        ("FITC-A", "CD3-Alexa Fluor™ 488-A", "CD3"),
        ("BL1-A", "CD3-Alexa Fluorâ„¢ 488-A", "CD3"),
        ("VL1-A", "CD8-PE-Texas Red®-A", "CD8"),
        ("VL2-A", "CD19-Super Bright 600-A", "CD19"),
        ("R1-A", "CD38 APC/Fire™ 810", "CD38"),
        ("R2-A", "CD14 Spark NIR 685", "CD14"),
        ("B2-A", "IgD cFluor® B548", "IgD"),
        ("V2-A", "CD27 BD Horizon™ BV421", "CD27"),
        ("FL2-A", "CD4: PE-A-Compensated", "CD4"),
        ("FL2-A", "HLA-A", "HLA-A"),
        ("Granzyme A FITC-A", "", "Granzyme A"),
        ("CD3", "column CD3 from dataset", "CD3"),
        ("IgM", "<NA>", "IgM"),
        ("FJComp-APC-A_CCR7_asinh_aligned", "", "CCR7"),
        ("FJComp.APC.H7.A_HLADR_asinh", "", "HLADR"),
        ("B530-A___Ki67", "", "Ki67"),
        ("IgG.PE.CF594.Norm", "", "IgG"),
        ("HLADR_111Cd", "", "HLADR"),
        ("Cd112Di", "CD112", "CD112"),
        ("Cd45", "", "Cd45"),
        ("FL1 INT LOG", "", "FL1 INT LOG"),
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
