import numpy as np
import pytest

from flowviz import Sample
from flowviz.analysis import cache, gating
from flowviz.analysis.settings import Selection
from flowviz.cytometry.gates import Boolean, Dimension, Gate, GateSet, Operand, Polygon, Rectangle, gate_set
from flowviz.cytometry.sample import ArrayEvents
from flowviz.cytometry.scales import Arcsinh

A, B, C = Dimension("a"), Dimension("b", transform=Arcsinh(0.5)), Dimension("c")
GATES = GateSet(
    (
        Gate("few", "", None, Rectangle((A,), ((1, None),))),
        Gate("triangle", "", "few", Polygon((B, C), ((-2, -1), (2, -1), (0, 2)))),
        Gate("high", "", "few", Rectangle((B,), ((0.2, None),))),
        Gate("either", "", "few", Boolean("or", (Operand("triangle"), Operand("high", True)))),
    )
)


@pytest.fixture
def sample():
    return Sample.from_array(np.random.default_rng(0).normal(size=(20_003, 3)), ["a", "b", "c"])


@pytest.fixture
def reads(monkeypatch):
    """How many events each read of the file took."""
    sizes, read = [], ArrayEvents.read
    monkeypatch.setattr(
        ArrayEvents, "read", lambda *given: sizes.append((got := read(*given)).shape[1]) or got
    )
    return sizes


def counts(sample):
    return {
        each.id: gating.count(sample, Selection(gates=GATES, population=each.id))
        for each in GATES.populations
    }


def test_a_gate_under_a_small_population_reads_only_its_events_and_holds_the_same(sample, reads, monkeypatch):
    expected = GATES.masks(sample)
    monkeypatch.setattr(gating, "LARGE", 0)
    reads.clear()
    assert counts(sample) == {key: mask.sum() for key, mask in expected.items()}
    assert sum(reads) == sample.n_events + 2 * expected["few"].sum()
    for key, mask in expected.items():
        assert np.array_equal(gating.selected(sample, Selection(gates=GATES, population=key)), mask)


def test_bulky_results_do_not_push_out_masks_and_counts(sample, reads):
    before = counts(sample)
    bulky = cache.cached(lambda sample, number: np.broadcast_to(np.uint8(0), cache.BUDGET // 4))
    for number in range(8):
        bulky(sample, number)
    reads.clear()
    assert counts(sample) == before
    assert gating.selected(sample, Selection(gates=GATES, population="triangle")).sum() == before["triangle"]
    assert reads == []
    cache.forget(sample)


def test_a_table_reads_the_file_once_and_after_an_edit_only_the_channels_that_it_needs(sample, monkeypatch):
    monkeypatch.setattr(gate_set, "BLOCK", 8000)
    moved = GATES.replace(Gate("high", "", "few", Rectangle((B,), ((0.5, None),))))
    seen, read = [], ArrayEvents.read
    for gates, channels in ((GATES, {0, 1, 2}), (moved, {1})):
        keys = [each.id for each in gates.populations]
        expected = {}
        for key in keys:
            expected[key] = gates.mask(key, lambda each: each.values(sample), expected.__getitem__)
        with monkeypatch.context() as patch:
            patch.setattr(ArrayEvents, "read", lambda *given: seen.append(given) or read(*given))
            np.testing.assert_equal(dict(gating.gate_together(sample, gates, keys)), expected)
            for key in keys:
                assert gating.count(sample, Selection(gates=gates, population=key)) == expected[key].sum()
        assert sum(rows.stop - rows.start for _, _, rows in seen) == sample.n_events
        assert {position for _, positions, _ in seen for position in positions} == channels
        seen.clear()


def test_a_lacking_channel_costs_a_table_only_the_gates_that_need_it(sample):
    gates = GATES.add(Gate("lost", "", "few", Rectangle((Dimension("d"),), ((0, None),))))
    found = gating.gate_together(sample, gates, [each.id for each in gates.populations])
    np.testing.assert_equal(dict(found), GATES.masks(sample))
