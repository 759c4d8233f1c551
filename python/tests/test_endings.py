"""However a call ends, its work is done, its faults are raised, and its arrays are released."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from einkorn_example import axpy, dot, take_rows
from einkorn_probes import count, ignore_faults, record_or_replay
from producers import Lend

BAD_ROW = (
    r"launch `take_rows` faulted at .*lib\.rs:\d+, in iteration \[\d+, \d\]: "
    r"index \[7, \d\] is out of bounds for view `a`"
)


def test_a_fault_is_raised_by_its_own_call(lend: Lend) -> None:
    a = lend(np.ones((2, 3), np.float32))
    with pytest.raises(RuntimeError, match=BAD_ROW):
        take_rows(a, lend(np.array([0, 7])))
    assert take_rows(a, lend(np.array([1]))).shape == (1, 3)


@pytest.mark.parametrize("fences", [0, 2])
def test_a_fault_that_the_extension_ignores_is_raised_and_spoils_no_later_call(lend: Lend, fences: int) -> None:
    x, y = np.zeros(3), np.zeros(3)
    with pytest.raises(RuntimeError, match="index 3 is out of bounds for view `x`"):
        ignore_faults(lend(x), lend(y), fences)
    count(lend(y), 2, "well")
    assert y.tolist() == [2, 2, 2]


def test_a_fault_stays_with_its_thread(lend: Lend) -> None:
    def fault() -> None:
        for _ in range(50):
            with pytest.raises(RuntimeError, match=BAD_ROW):
                take_rows(lend(np.ones((2, 3), np.float32)), lend(np.array([7])))

    with ThreadPoolExecutor() as threads:
        faulting = threads.submit(fault)
        while not faulting.done():
            assert dot(lend(np.ones(3)), lend(np.ones(3))) == 3
        faulting.result()


def test_work_in_another_stream_is_waited_for(lend: Lend) -> None:
    y = np.zeros(3)
    count(lend(y), 5, "in another stream")
    assert y.tolist() == [5, 5, 5]


@pytest.mark.parametrize("ending", ["in an error", "in a panic"])
def test_a_failed_call_waits_and_gives_its_array_back(lend: Lend, ending: str) -> None:
    y = np.zeros(3)
    with pytest.raises(BaseException, match="as asked"):
        count(lend(y), 5, ending)
    assert y.tolist() == [5, 5, 5]
    axpy(1.0, lend(np.ones(3)), lend(y))
    alive = weakref.ref(y)
    del y
    assert alive() is None


def test_a_refused_call_releases_its_arrays(lend: Lend) -> None:
    x, y = np.ones(3), np.ones(3, np.int8)
    with pytest.raises(TypeError):
        axpy(1.0, lend(x), lend(y))
    first, second = weakref.ref(x), weakref.ref(y)
    del x, y
    assert (first(), second()) == (None, None)


def test_a_recording_neither_keeps_an_array_nor_reaches_it_later(lend: Lend) -> None:
    y = np.zeros(3)
    record_or_replay(lend(y))
    assert y.tolist() == [3, 3, 3]
    alive = weakref.ref(y)
    del y
    assert alive() is None
    with pytest.raises(ValueError, match="cannot replay `kept`: view `y` has been moved"):
        record_or_replay(lend(np.zeros(3)))
