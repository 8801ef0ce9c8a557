"""Streams, money and picks, in Python and compiled."""

from fractions import Fraction
from itertools import islice
from math import exp, log

import numpy as np
import pytest
from helpers import assert_near, assert_share
from hypothesis import given
from hypothesis import strategies as st

from casino.core.compiled.kernels import Kernel
from casino.core.compiled.memory import Memory
from casino.core.money import MAX_TURNOVER_CENTS, scale
from casino.core.pickers import choose, pick, picker_for
from casino.core.random_values import RandomValue, draw
from casino.core.streams import Stream, below, stream_key, word_blocks

KEY = stream_key(1, "a", "b")
WORDS = st.integers(-(2**63), 2**63 - 1)


@Kernel
def compiled_words(key, replication, stream, words):
    stream.start(key, replication, 7)
    for at in range(len(words)):
        words[at] = stream.word()


@Kernel
def compiled_rules(cents, numerator, denominator, word, picker):
    return (
        scale(cents, numerator, denominator),
        below(word, denominator),
        pick(picker, word),
    )


def sfc64(a, b, c):
    """Written from the description of the generator in PractRand."""
    for counter in range(1, 1000):
        word = (a + b + counter) % 2**64
        a, b, c = b ^ b >> 11, 9 * c % 2**64, ((c << 24 | c >> 40) + word) % 2**64
        yield word


def test_a_stream_is_sfc64_in_python_and_compiled():
    expected = list(islice(sfc64(KEY[0], KEY[1] ^ 5, KEY[2] ^ 7), 24, 424))
    words = np.zeros(400, np.int64)
    compiled_words(KEY, 5, Memory().copy(Stream()), words)
    assert words.view(np.uint64).tolist() == expected
    assert [word % 2**64 for word in islice(Stream(KEY, 5, 7).words(), 400)] == expected


def test_neighbouring_streams_start_unrelated():
    firsts = np.array(
        [[Stream(KEY, day, index).word() for index in range(2)] for day in range(4000)]
    )
    for changed in (firsts[1:, 0] ^ firsts[:-1, 0], firsts[:, 0] ^ firsts[:, 1]):
        for bit in range(0, 64, 7):
            assert_share((changed >> bit & 1).sum(), len(changed), 0.5)


@given(
    st.integers(0, 5 * 10**18) | st.integers(2**30 - 2, 2**30 + 2),
    st.integers(0, 2**31),
    st.integers(1, 2**31 - 1) | st.sampled_from([1, 10**9]),
    WORDS,
    st.lists(st.integers(1, 10**6), min_size=1, max_size=50),
)
def test_rules_agree_at_extreme_values(cents, numerator, denominator, word, weights):
    exact = min(cents * numerator // denominator, MAX_TURNOVER_CENTS + 1)
    place = Fraction(word + 2**63, 2**64) * sum(weights)
    picked = next(at for at in range(len(weights)) if place < sum(weights[: at + 1]))
    expected = exact, word % 2**64 * denominator // 2**64, picked
    picker = picker_for(weights)
    assert (
        scale(cents, numerator, denominator),
        below(word, denominator),
        pick(picker, word),
    ) == expected
    assert compiled_rules(cents, numerator, denominator, word, Memory().copy(picker)) == expected


@pytest.mark.parametrize("weights", [[1, 1], [1] * 8, [1, 1, 2, 4], [1, 1, 1]])
def test_choices_follow_their_weights(weights):
    picker, stream = picker_for(weights), Stream(KEY)
    picks = np.array([choose(picker, stream) for _ in range(30_000)])
    for item, weight in enumerate(weights):
        assert_share((picks == item).sum(), len(picks), weight / sum(weights))
    assert_share(
        (picks[::2] + picks[1::2] == 0).sum(), len(picks) // 2, (weights[0] / sum(weights)) ** 2
    )


def test_random_values_follow_their_distributions():
    words = word_blocks(KEY)(20_000).tolist()

    def sample(value):
        return np.array([draw(value, word) for word in words])

    assert set(sample(RandomValue.uniform(500, 800, 100))) == {500, 600, 700, 800}
    assert_share(
        (sample(RandomValue.choice({5: Fraction(3), 9: Fraction(1)})) == 9).sum(), 20_000, 0.25
    )
    waits = sample(RandomValue.exponential(60_000))
    assert_near(waits.mean(), 60_000, 60_000**2, 20_000)
    assert_share((waits > 120_000).sum(), 20_000, exp(-2))
    logs = np.log(sample(RandomValue.lognormal(30_000, Fraction(7, 10)))) - log(30_000)
    assert_near(logs.mean(), 0, 0.49, 20_000)
    assert_near((logs**2).mean(), 0.49, 2 * 0.49**2, 20_000)
