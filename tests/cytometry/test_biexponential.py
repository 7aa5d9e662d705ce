import numpy as np
import pytest

from flowviz.cytometry.scales import Biexponential, Signal
from flowviz.errors import FlowvizError
from tests.reference import DATA

TABLE = DATA / "flowjo" / "tr_biex_l256_w-7.943282_n1.000000_m4.418540_r262144.000029.csv"


@pytest.mark.skipif(not TABLE.exists(), reason="the reference data is absent")
def test_it_gives_flowjos_own_table_to_the_six_digits_written():
    steps, values = np.loadtxt(TABLE, delimiter=",", skiprows=1).T
    scale = Biexponential(262144.000029, -7.943282, 4.41854, 1.0)
    assert scale.inverse(steps / 4096) == pytest.approx(values, rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("basis", [-1, -1.6, -10, -1000])
@pytest.mark.parametrize("negative", [0, 0.6, 4])
def test_forward_undoes_inverse_on_the_table_and_past_its_ends(basis, negative):
    scale, positions = Biexponential(1e7, basis, 5.5, negative), np.linspace(-0.3, 1.3, 2001)
    values = scale.inverse(positions)
    assert (np.diff(values) > 0).all()
    assert scale.forward(values) == pytest.approx(positions, abs=1e-10)


@pytest.mark.parametrize("top", [10, 1024, 262144, 2**31])
@pytest.mark.parametrize("noise", [1e-3, 5, 1e4])
def test_the_automatic_parameters_are_usable(top, noise):
    scale = Biexponential(**Biexponential.automatic(Signal(top, noise)))
    assert scale.forward(top) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("parameters", [{"width_basis": 10}, {"negative_decades": -1}, {"top": 0}])
def test_impossible_parameters_are_refused(parameters):
    with pytest.raises(FlowvizError):
        Biexponential(**parameters)
