from fractions import Fraction

import pytest

from casino.reading import values

GOOD = {
    values.money: {
        "100": 100_00,
        "19.99": 19_99,
        "$5,000": 5000_00,
        "5_000": 5000_00,
        "1e6": 10**8,
        "$ 1,234.50": 1234_50,
        "5 000": 5000_00,
        "0100": 100_00,
        ".5": 50,
        "1E2": 100_00,
    },
    values.probability: {
        "1/37": Fraction(1, 37),
        "0.09": Fraction(9, 100),
        "9%": Fraction(9, 100),
        "9 %": Fraction(9, 100),
        "4e-5": Fraction(1, 25000),
        "1 in 50000": Fraction(1, 50000),
        "1 IN 50,000": Fraction(1, 50000),
    },
    values.pays: {
        "35 to 1": 36,
        "35:1": 36,
        "36 for 1": 36,
        "Push": 1,
        "lose": 0,
        "3 TO 2": Fraction(5, 2),
        "0.95 to 1": Fraction(39, 20),
        "1,000 to 1": 1001,
    },
    values.duration: {
        "6s": 6000,
        "45min": 2_700_000,
        "8h": 28_800_000,
        "2d": 172_800_000,
        "1h30min": 5_400_000,
        "1 h 30 min": 5_400_000,
        "1.5 Hours": 5_400_000,
        "0": 0,
    },
    values.clock: {
        "18:00": 64_800_000,
        "0:05": 300_000,
        "24:00": 0,
        "6:00:00 PM": 64_800_000,
        "12am": 0,
    },
    values.rate: {
        "40/h": Fraction(1, 90_000),
        "40 per hour": Fraction(1, 90_000),
        "2 / 3min": Fraction(1, 90_000),
    },
}


@pytest.mark.parametrize(
    ("parse", "text", "value"), [(p, *each) for p, cases in GOOD.items() for each in cases.items()]
)
def test_spellings(parse, text, value):
    assert parse(text) == value


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (values.money, "19.999", "fraction of a cent"),
        (values.money, "19,99", "decimals with a point"),
        (values.money, "5.000", "ambiguous"),
        (values.money, "-5", "negative"),
        (values.money, "1e999999999", "too large"),
        (values.money, "1e17", "too large"),
        (values.money, "nan", "not an amount"),
        (values.probability, "1 in 50.000", "ambiguous"),
        (values.pays, "1.000 to 1", "ambiguous"),
        (values.probability, "9", "above 1"),
        (values.probability, "1/0", "divides by zero"),
        (values.pays, "35", "'35 to 1'.*'35 for 1'"),
        (values.duration, "60", "with a unit"),
        (values.duration, "1:30", "with a unit"),
        (values.clock, "25:00", "not a time of day"),
        (values.rate, "40", "not a rate"),
    ],
)
def test_refusals(parse, text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)
