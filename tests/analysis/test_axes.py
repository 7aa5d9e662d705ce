import numpy as np
import pytest

import flowviz
from flowviz import Channel, FlowvizError, Sample
from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.channel_choice import default_pair, default_plane
from flowviz.analysis.maps import smooth
from flowviz.analysis.projection import project
from flowviz.analysis.settings import AxisSettings, Smoothing
from flowviz.cytometry.roles import title_of
from tests.reference import DATA, manifest, needs_reference_data
from tests.samples import sample_of, t_cell_events

RNG = np.random.default_rng(0)
STAIN = t_cell_events(5000)[:, 2]
SCATTER = RNG.normal(9e4, 2e4, 5000)


def axis_of(values, name, settings=None, **channel):
    sample = Sample.from_array(values, channels=[Channel(0, name, **channel)])
    return resolve_axis(sample, AxisSettings(channel=0, **(settings or {})), "file")


@pytest.mark.parametrize(
    ("values", "name", "channel", "scale"),
    [
        (SCATTER, "FSC-A", {"top": 262144}, "linear"),
        (SCATTER, "SS INT LIN", {}, "linear"),
        (RNG.lognormal(3, 2, 5000), "SSC", {"top": 65536}, "log"),
        (np.arange(5000.0), "Time", {"is_time": True}, "linear"),
        (SCATTER, "FITC-W", {"top": 262144}, "linear"),
        (STAIN, "FITC-A", {"top": 262144}, "logicle"),
        (STAIN, "CD4", {}, "logicle"),
        (10 ** RNG.uniform(0, 4, 5000), "FL1-H", {"top": 1e4, "log_floor": 1}, "log"),
        (RNG.normal(400, 60, 5000), "FL2-A", {"top": 1024}, "linear"),
        (RNG.poisson(RNG.choice([0.2, 300], 5000)), "Nd142Di", {}, "arcsinh"),
        (np.arcsinh(STAIN / 150), "CD4", {}, "linear"),
    ],
)
def test_each_kind_of_channel_gets_its_scale(values, name, channel, scale):
    assert axis_of(values, name, **channel).scale.name == scale


def test_mass_cytometry_uses_cofactor_five():
    assert axis_of(RNG.poisson(RNG.choice([0.2, 300], 5000)), "Er170Di").scale.cofactor == 5


@pytest.mark.parametrize(("values", "name"), [(SCATTER, "FSC-A"), (STAIN, "FITC-A"), (SCATTER, "Width")])
@pytest.mark.parametrize("wild", [1e12, -1e12])
def test_one_wild_event_does_not_set_the_range(values, name, wild):
    calm, disturbed = (axis_of(each, name).limits for each in (values, np.append(values, wild)))
    assert disturbed == pytest.approx(calm, abs=0.45 * (calm[1] - calm[0]))


def test_a_24_bit_range_is_cut_to_where_the_cells_are():
    assert axis_of(SCATTER, "FSC-A", top=2**24).limits[1] < 3e5


def test_the_user_sets_range_width_and_cofactor():
    axis = axis_of(STAIN, "FITC-A", {"low": -500, "high": 5e4, "width": 1.2})
    assert (*axis.limits, axis.scale.width) == pytest.approx((-500, 5e4, 1.2), rel=1e-5)
    assert axis_of(STAIN, "FITC-A", {"scale": "arcsinh", "cofactor": 150}).scale.cofactor == 150


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"low": 100, "high": 10}, "must run upwards"),
        ({"scale": "log", "low": 0}, "above zero"),
        ({"width": 9}, "logicle width"),
        ({"scale": "arcsinh", "cofactor": -1}, "cofactor"),
        ({"scale": "linear", "high": 1e300}, "must run upwards"),
    ],
)
def test_an_unusable_axis_is_explained(settings, message):
    with pytest.raises(FlowvizError, match=message):
        axis_of(STAIN, "FITC-A", settings)


@pytest.mark.parametrize(
    ("name", "label", "title"),
    [
        ("PE-Texas Red-A", "CD4", "CD4 PE-Texas Red-A"),
        ("FSC-A", "FSC-A", "FSC-A"),
        ("FS Lin", "FS", "FS Lin"),
        ("FSC-HLin", "Forward Scatter (FSC-HLin)", "Forward Scatter (FSC-HLin)"),
    ],
)
def test_titles_give_marker_and_dye_once(name, label, title):
    assert title_of(Channel(0, name, label)) == title


def test_the_first_pair_is_classic_markers_then_scatter_then_stains():
    columns = {"Time": np.arange(5000), "FSC-H": SCATTER, "FSC-A": SCATTER, "SSC-A": SCATTER}
    assert default_pair(sample_of(**columns, CD45=STAIN, CD8a=STAIN, CD4=STAIN)) == (6, 5)
    assert default_pair(sample_of(**columns, CD45=STAIN, CD8=STAIN)) == (2, 3)
    assert default_pair(sample_of(Time=np.arange(5000), A=STAIN, B=np.ones(5000), C=STAIN)) == (1, 3)


@needs_reference_data
@pytest.mark.parametrize("name", [n for n, f in manifest("instruments").items() if f.get("events", 0) > 500])
def test_every_instrument_opens_on_a_picture_that_shows_its_cells(name):
    sample = flowviz.read(DATA / "instruments" / name)
    plane = default_plane(sample)
    projection = project(sample, plane)
    assert projection.binned.n_inside == sample.n_events
    assert plane.x.channel != plane.y.channel
    assert max((pile.count for pile in projection.piles), default=0) < 0.2 * sample.n_events
    relief = smooth(sample, plane, Smoothing()).density.relief
    assert relief.area_above(relief.support_level) > 0.01
