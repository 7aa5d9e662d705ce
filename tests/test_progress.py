import pytest

from flowviz.progress import reporting, stage, tracked


def test_nested_loops_divide_their_share():
    seen = []
    with reporting(seen.append):
        with stage(0, 0.2):
            pass
        with stage(0.2, 1):
            for tube in tracked(["ab", "cdef"]):
                assert list(tracked(tube)) == list(tube)
    assert seen == pytest.approx([0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 1])


def test_the_fraction_never_falls_and_a_failed_stage_gives_its_share_back():
    seen = []
    with reporting(seen.append):
        with pytest.raises(ValueError, match="x"), stage(0, 0.1):
            int("x")
        list(tracked("ab"))
        list(tracked("abcd"))
    list(tracked("nobody is listening"))
    assert seen == [0.5, 1]
