"""Dealing browsers to the workers."""

import multiprocessing
import time
from collections import Counter

from flowviz.web.seating import IDLE_SECONDS, Seating

SESSIONS = [f"session-{number}" for number in range(21)]


def test_browsers_are_dealt_evenly_and_keep_their_worker():
    seating = Seating(3)
    dealt = list(map(seating.worker_for, SESSIONS))
    assert Counter(dealt) == {0: 7, 1: 7, 2: 7}
    assert list(map(seating.worker_for, SESSIONS[::-1])) == dealt[::-1]


def test_new_browsers_take_the_places_of_those_that_left(monkeypatch):
    seating, start = Seating(2), time.time()
    staying = [session for session in SESSIONS[:10] if seating.worker_for(session) == 0]
    monkeypatch.setattr(time, "time", lambda: start + 0.6 * IDLE_SECONDS)
    assert set(map(seating.worker_for, staying)) == {0}
    monkeypatch.setattr(time, "time", lambda: start + 1.2 * IDLE_SECONDS)
    assert list(map(seating.worker_for, SESSIONS[10:16])) == [1, 1, 1, 1, 1, 0]


def test_workers_see_each_others_browsers():
    seating = Seating(2)
    other = multiprocessing.get_context("spawn").Process(target=seating.worker_for, args=("first",))
    other.start()
    other.join()
    assert [seating.worker_for("second"), seating.worker_for("first")] == [1, 0]
