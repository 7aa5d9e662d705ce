import numpy as np
import pytest
from scipy import optimize, stats

from flowviz.analysis.dose_response import NoFit, fit_dose_response
from flowviz.analysis.replicates import half_interval, holm, p_value

DOSES = np.repeat([0, 0.3, 1, 3, 10, 30, 100, 300, 1000], 3)


def logistic(dose, start=5, end=75, ec50=15, slope=1.2):
    return start + (end - start) * dose**slope / (dose**slope + ec50**slope)


def noise(seed, size=3):
    return np.random.default_rng(seed).normal(0, size, len(DOSES))


@pytest.mark.parametrize(("start", "end"), [(5, 75), (75, 5)])
def test_the_fit_and_its_interval_equal_scipys_least_squares(start, end):
    responses = logistic(DOSES, start, end) + noise(0)
    fit = fit_dose_response(DOSES, responses)
    best = optimize.curve_fit(logistic, DOSES, responses, (start, end, 15, 1))[0]
    assert (fit.start, fit.end, fit.ec50, fit.slope) == pytest.approx(best, rel=1e-4)
    assert fit.at(DOSES) == pytest.approx(logistic(DOSES, *best), rel=1e-4)
    least = ((logistic(DOSES, *best) - responses) ** 2).sum()
    for limit in fit.interval:
        held = optimize.least_squares(
            lambda p, ec50=limit: logistic(DOSES, p[0], p[1], ec50, p[2]) - responses, (start, end, 1)
        )
        assert (2 * held.cost - least) / (least / 23) == pytest.approx(stats.f.ppf(0.95, 1, 23), rel=1e-3)


def test_the_interval_holds_the_true_ec50_about_19_times_in_20():
    intervals = [fit_dose_response(DOSES, logistic(DOSES) + noise(seed)).interval for seed in range(60)]
    assert 52 <= sum(low < 15 < high for low, high in intervals) < 60


def test_units_change_nothing_and_points_on_the_curve_give_it_back():
    responses = logistic(DOSES) + noise(1)
    fit, tiny = fit_dose_response(DOSES, responses), fit_dose_response(DOSES * 1e-9, responses * 1e-7)
    assert np.multiply(tiny.interval, 1e9) == pytest.approx(fit.interval, rel=1e-4)
    assert fit_dose_response(DOSES, logistic(DOSES)).interval == pytest.approx((15, 15), rel=1e-3)


@pytest.mark.parametrize(
    ("responses", "reason"),
    [
        (0 * DOSES + 5, "no response to the dose"),
        (5 + noise(2), "no clear rise or fall with the dose"),
        (logistic(DOSES, ec50=4000) + noise(2, 0.2), "it lies above the doses tested"),
        (logistic(DOSES, ec50=0.1) + noise(2, 0.2), "it lies below the doses tested"),
        (logistic(DOSES, ec50=500) + noise(2, 0.2), "no plateau at high doses"),
        (logistic(DOSES, ec50=3) - logistic(DOSES, ec50=200) + noise(2), "the response is not S-shaped"),
        (logistic(DOSES) - 0.7 * logistic(DOSES, ec50=600) + noise(2, 2), "the response is not S-shaped"),
    ],
)
def test_a_fit_that_the_data_cannot_support_says_why(responses, reason):
    assert fit_dose_response(DOSES, responses) == NoFit(reason)


def test_a_slight_fall_at_the_top_dose_is_fitted_with_a_warning():
    assert fit_dose_response(DOSES, logistic(DOSES) - 0.4 * logistic(DOSES, ec50=600) + noise(2, 2)).strays
    assert not fit_dose_response(DOSES, logistic(DOSES) + noise(2, 2)).strays


def test_too_few_doses_or_no_low_plateau_give_no_ec50():
    assert fit_dose_response(DOSES[:12], logistic(DOSES[:12])) == NoFit("a fit needs 5 doses, not 4")
    assert fit_dose_response(DOSES[12:], logistic(DOSES[12:])) == NoFit("no plateau at low doses")


def test_intervals_of_a_mean_equal_scipys():
    values = [3.0, 5.5, 4.1, 9.0]
    assert half_interval(values, "confidence") == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval().high - np.mean(values)
    )
    assert [half_interval(values, kind) for kind in ("sem", "sd")] == pytest.approx(
        [stats.sem(values), stats.tstd(values)]
    )
    assert half_interval([1.0], "sd") is None


def test_holms_correction_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.7]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


def test_one_tube_or_no_spread_gives_no_p_value():
    assert p_value([1], [2, 3], "welch") is p_value([1, 1], [2, 2], "welch") is None
    assert p_value([1, 2], [2, 3], "paired") is None
    assert 0 < p_value([0, 0, 0], [2, 3, 5], "welch") < 0.1
