import numpy as np
import pytest

from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import read_spillover

SAMPLE = Sample.from_array([[7, 120, 105]], ["FSC-A", "PE-A", "FITC-A"])

SAME_MATRIX = {
    "names above": "FITC-A,PE-A\n1,0.2\n0.05,1\n",
    "names beside": "FITC-A,1,0.2\nPE-A,0.05,1\n",
    "FlowJo": ",FITC-A :: CD3,PE-A :: CD4\nFITC-A :: CD3,1,0.2\nPE-A :: CD4,0.05,1\n",
    "FlowJo 9": "Matrix\n<\t>\nFITC-A\tPE-A\n1\t0.2\n0.05\t1\n",
    "compensated names": "Comp-FITC-A,Comp-PE-A\n1,0.2\n0.05,1\n",
    "NumPy": "# FITC-A,PE-A\n1e0,2e-1\n5e-2,1e0\n",
    "R's write.csv": '"","FITC.A","PE.A"\n"1",1,0.2\n"2",0.05,1\n',
    "R's write.table": '"FITC-A" "PE-A"\n"FITC-A" 1 0.2\n"PE-A" 0.05 1\n',
    "percent": "Dye,FITC-A,PE-A\nFITC,100,20\nPE,5,100\n",
    "percent signs": "FITC-A;PE-A\n100,0%;20,0 %\n5%;100%\n",
    "European Excel": "Panel 2;;\r\n;FITC-A;PE-A\r\nFITC-A;1,000;0,200\r\nPE-A;0,050;1,000\r\n".encode(
        "utf-8-sig"
    ),
    "UTF-16": "FITC-A\tPE-A\n1\t0.2\n0.05\t1\n".encode("utf-16"),
    "rows in another order": ",FITC-A,PE-A\nPE-A,0.05,1\nFITC-A,1,0.2\n",
    "FACSDiva": "Fluorochrome,- % Fluorochrome,Spectral Overlap\nPE,FITC,20.00\nFITC,PE,5.00\n",
}


@pytest.mark.parametrize("content", SAME_MATRIX.values(), ids=SAME_MATRIX)
def test_every_way_of_saving_gives_the_same_compensation(content):
    compensated = SAMPLE.with_spillover(read_spillover(content, SAMPLE))
    np.testing.assert_allclose(compensated.columns(range(3)), [[7, 100, 100]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no matrix"),
        (np.random.default_rng(0).bytes(2000), "no matrix"),
        ("1,0.2\n0.05,1\n", "does not name"),
        ("FITC-A,PE-A,APC-A\n1,0.2,0\n0.05,1,0\n", "not square"),
        ("FITC-A,APC-A\n1,0.2\n0.05,1\n", "'APC-A'"),
        ("FITC-A,PE-A\n1,1\n1,1\n", "singular"),
        ("FITC-A,PE-A\n1.0101,-0.202\n-0.0505,1.0101\n", "inverse"),
        ("FSC-A,FITC-A,PE-A\n1,0,0\n0,1,x\n0,0,1\n", "Line 3.*'x'"),
        ("1" * 5_000_000, "too large"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(FlowvizError, match=cause):
        read_spillover(content, SAMPLE)
