from fractions import Fraction

import pytest

from casino.core import kept as keeping


@pytest.fixture
def nothing_kept():
    """These tests use the disk."""


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(keeping, "WORTH_KEEPING_S", 0)
    return []


def in_a_new_process(calls, *numbers):
    """Return the halves, from a function that remembers nothing in memory."""

    @keeping.kept
    def half(number):
        calls.append(number)
        return number / 2

    return [half(Fraction(number)) for number in numbers]


def stored(tmp_path):
    return [file for file in tmp_path.glob("casino-sim/*/results/*/*") if file.is_file()]


def test_a_result_is_worked_out_once_for_each_question(calls):
    assert in_a_new_process(calls, 1, 3) == in_a_new_process(calls, 1, 3) == [0.5, 1.5]
    assert calls == [1, 3]


def test_a_question_is_the_same_whether_or_not_its_equal_parts_are_one_object(calls):
    def total(*numbers):
        calls.append(numbers)
        return sum(numbers)

    half = Fraction(1, 2)
    assert keeping.kept(total)(half, half) == keeping.kept(total)(half, Fraction(1, 2)) == 1
    assert len(calls) == 1


def test_a_damaged_result_is_worked_out_again(calls, tmp_path):
    in_a_new_process(calls, 7)
    (file,) = stored(tmp_path)
    content = file.read_bytes()
    assert b"K\x07" in content
    file.write_bytes(content.replace(b"K\x07", b"K\x09"))
    assert in_a_new_process(calls, 7) == [3.5] and calls == [7, 7]


def test_new_sources_replace_the_old_results(calls, tmp_path, monkeypatch):
    in_a_new_process(calls, 1, 3)
    monkeypatch.setattr(keeping, "SOURCES", "changed")
    in_a_new_process(calls, 1)
    assert calls == [1, 3, 1] and len(stored(tmp_path)) == 1


def test_the_results_stay_within_their_room(calls, tmp_path, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_BYTES", 300)
    in_a_new_process(calls, *range(9))
    assert 0 < sum(file.stat().st_size for file in stored(tmp_path)) <= 300


def test_a_cache_that_cannot_be_written_only_costs_time(calls, tmp_path):
    (tmp_path / "casino-sim").write_text("a file")
    assert in_a_new_process(calls, 1) == in_a_new_process(calls, 1) == [0.5]
    assert calls == [1, 1]
