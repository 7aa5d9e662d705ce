import numpy as np

import flowviz
from flowviz.analysis.bumps import events_in, has_peak_like
from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.projection import project
from flowviz.analysis.settings import AxisSettings, Plane
from tests.reference import DATA, needs_reference_data


@needs_reference_data
def test_a_bumps_fit_does_not_wander_off_to_the_main_peak():
    sample = flowviz.read(DATA / "instruments" / "icyt_eclipse.lmd")
    plane = default_plane(sample)
    peaks = peaks_on(sample, plane)
    assert any(peak.on_slope for peak in peaks)
    for peak in peaks:
        assert events_in(sample, plane, peak)[0].sum() < 3 * peak.count


def test_a_replicate_confirms_a_peak_too_faint_for_a_search_of_its_whole_map():
    def tube_with(seed, cells):
        rng = np.random.default_rng(seed)
        points = np.vstack([rng.normal(500, 60, (5000, 2)), rng.normal([700, 500], 12, (cells, 2))])
        tube = flowviz.Sample.from_array(points, names=["FSC-A", "SSC-A"], simulated=True)
        return tube, len(peaks_on(tube, plane)) == 2

    plane = Plane(**{axis: AxisSettings(channel=n, low=200, high=800) for n, axis in enumerate("xy")})
    first, _ = tube_with(0, 300)
    peak, grid = peaks_on(first, plane)[1], project(first, plane).binned.grid
    faint, lacking = ([tube_with(seed, cells) for seed in range(1, 13)] for cells in (22, 0))
    assert sum(has_peak_like(tube, plane, peak, grid) for tube, _ in faint) > sum(alone for _, alone in faint)
    assert not any(has_peak_like(tube, plane, peak, grid) for tube, _ in lacking)
