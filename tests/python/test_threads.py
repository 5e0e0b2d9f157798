"""Idle threads help with the parts of a job, and change nothing in its result."""

import threading
import time

import pytest

from mtcnnlstm.core.threads import in_parts, in_threads, in_turn


def squares(count):
    return list(in_parts(lambda part: part**2, range(count)))


@pytest.mark.parametrize("loop", [in_threads, in_turn])
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_parts_come_back_in_order_however_deeply_they_are_nested(loop, threads):
    found = loop(lambda job: list(in_parts(squares, range(job))), [70, 0, 1, 3], threads)
    expected = [[[k**2 for k in range(part)] for part in range(job)] for job in [70, 0, 1, 3]]
    assert found == expected


@pytest.mark.parametrize(
    ("loop", "jobs"), [(in_threads, [2]), (in_threads, [0, 2]), (in_turn, [2])]
)
def test_an_idle_thread_takes_a_part(loop, jobs):
    both = threading.Barrier(2, timeout=60)
    places = loop(lambda job: sorted(in_parts(lambda _: both.wait(), range(job))), jobs, 2)
    assert places[-1] == [0, 1]


@pytest.mark.parametrize("loop", [in_threads, in_turn])
@pytest.mark.parametrize("threads", [1, 3])
def test_no_more_threads_work_than_were_allowed(loop, threads):
    def name(_):
        time.sleep(0.001)
        return threading.current_thread().name

    names = loop(lambda _: set(in_parts(name, range(40))), range(4), threads)
    assert len(set.union(*names)) <= threads


@pytest.mark.parametrize("faulty", [0, 9])
def test_an_error_in_a_part_reaches_the_caller(faulty):
    with pytest.raises(ZeroDivisionError):
        in_turn(lambda _: list(in_parts(lambda part: 1 / (part - faulty), range(10))), [0], 2)


def test_an_interrupt_cancels_the_jobs_that_have_not_begun():
    begun = []

    def work(job):
        begun.append(job)
        if job == 0:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        in_threads(work, range(5000), 2)
    assert len(begun) < 5000
