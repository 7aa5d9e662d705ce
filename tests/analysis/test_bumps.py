import flowviz
from flowviz.analysis.bumps import events_in
from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.missed import peaks_on
from tests.reference import DATA, needs_reference_data


@needs_reference_data
def test_a_bumps_fit_does_not_wander_off_to_the_main_peak():
    sample = flowviz.read(DATA / "instruments" / "icyt_eclipse.lmd")
    plane = default_plane(sample)
    peaks = peaks_on(sample, plane)
    assert any(peak.on_slope for peak in peaks)
    for peak in peaks:
        assert events_in(sample, plane, peak)[0].sum() < 3 * peak.count
