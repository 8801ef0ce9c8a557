"""Reads values that may be random, and choices by weight."""

from collections.abc import Callable
from fractions import Fraction
from math import lcm

from casino.core.errors import ScenarioError, quote
from casino.core.money import BILLION, MAX_RATIO_SIZE, MILLION
from casino.core.random_values import RandomValue
from casino.floor.stopping import MOST_MULTIPLE, StatedMoney
from casino.reading import values
from casino.reading.section import Section
from casino.reading.tree import Node, gather
from casino.scenario import keys
from casino.wording.amounts import number

MOST_SIGMA = 10
TIMES = "xX\u00d7"
ROUNDING = Fraction(1, 100)  # by which percentages may miss their total, as three of 33% do


def read_random(node: Node, parse: Callable[[str], int], round_step: int = 1) -> RandomValue:
    """Read a fixed or random value. A uniform one steps by `round_step` if both its ends do."""
    if not node.is_mapping:
        return RandomValue.fixed(node.read(parse))
    with Section(node, keys.RANDOM) as section:
        if len(node.entries) != 1:
            raise node.error(f"a random value has one of the keys {', '.join(keys.RANDOM)}")
        if "uniform" in section:
            ends = gather(lambda end: end.read(parse), section["uniform"].items)
            if len(ends) != 2 or ends[0] > ends[1]:
                raise section["uniform"].error("give two values, the lower first")
            low, high = ends
            step = 1 if low % round_step or high % round_step else round_step
            return RandomValue.uniform(low, high, step)
        if "exponential" in section:
            return RandomValue.exponential(section["exponential"].read(parse))
        if "lognormal" in section:
            return _read_lognormal(section["lognormal"], parse)
        if "choice" in section:
            weights = section["choice"].read_mapping(parse, lambda entry: entry.read(values.ratio))
            _check_percentages(section["choice"])
            if not any(weights.values()):
                raise section["choice"].error("at least one weight must be above zero")
            return RandomValue.choice({value: share for value, share in weights.items() if share})
        raise node.error(f"a random value needs one of {', '.join(keys.RANDOM)}")


def _read_lognormal(node: Node, parse: Callable[[str], int]) -> RandomValue:
    with Section(node, keys.LOGNORMAL) as section:
        sigma = section.value("sigma", values.ratio, Fraction())
        if sigma > MOST_SIGMA:
            raise section["sigma"].error(
                f"sigma is that of the logarithm; the limit is {MOST_SIGMA}"
            )
        return RandomValue.lognormal(section.value("median", parse, 0), sigma)


def read_money(node: Node) -> RandomValue:
    return read_random(node, values.money, round_step=100)


def read_positive_money(node: Node) -> RandomValue:
    if not (amount := read_money(node)).span[0]:
        raise node.error("the amount must be above zero")
    return amount


def millionths(text: str) -> int:
    """Read a multiple, such as 2.5x, to the nearest millionth."""
    parts = round(values.ratio(text.rstrip(f"{TIMES} "), "a multiple, such as 2.5") * MILLION)
    if not 0 < parts <= MOST_MULTIPLE:
        raise ValueError(f"{quote(text)} must be above zero, and at most {MILLION:,} times")
    return parts


def read_margin(node: Node) -> StatedMoney:
    """Read an amount or, with a % sign, a share of the bankroll."""
    shares = _read_relative(node, "%", "percentages of the bankroll", round_step=1)
    return shares or StatedMoney(read_positive_money(node))


def read_funds(node: Node, read_cents: Callable[[Node], RandomValue]) -> StatedMoney:
    """Read an amount or, as in 20x, a multiple of the usual stake."""
    multiples = _read_relative(node, TIMES, "multiples of the stake, such as 20x", MILLION)
    return multiples or StatedMoney(read_cents(node))


def _read_relative(node: Node, signs: str, noun: str, round_step: int) -> StatedMoney | None:
    """Read values that end in one of these signs, or return None if they are amounts of money."""
    are_relative = set[bool]()

    def parse(text: str) -> int:
        are_relative.add(text[-1] in signs)
        return millionths(text) if text[-1] in signs else values.money(text)

    amount = read_random(node, parse, round_step)
    if len(are_relative) > 1:
        raise node.error(f"give either amounts or {noun}, not some of each")
    return StatedMoney(amount, is_relative=True) if any(are_relative) else None


def small_share(text: str) -> Fraction:
    """Read a share of which 1% is far likelier than 100%, and so refuse a bare `1`."""
    if text.strip() == "1":
        raise ValueError("1 is ambiguous as a share: write 1% or 100%")
    return values.probability(text)


def stated_share(text: str) -> Fraction:
    """Read a share by which cents can be scaled exactly."""
    share = small_share(text)
    if share.numerator * share.denominator >= MAX_RATIO_SIZE:
        raise ValueError(f"{quote(text)} is too finely divided; use at most nine decimals")
    return share


def read_duration(node: Node) -> RandomValue:
    return read_random(node, values.duration)


def read_share(node: Node) -> tuple[RandomValue, int]:
    """Read a share as whole parts, and return them with how many parts make the whole."""
    denominators = [1]

    def note_denominator(text: str) -> int:
        share = values.probability(text)
        denominators.append(share.denominator)
        return int(share * BILLION**2)

    read_random(node, note_denominator)
    whole = lcm(*denominators)
    if whole > BILLION:
        raise node.error("the share is too finely divided; use at most nine decimals")
    whole *= BILLION // whole
    return read_random(node, lambda text: int(values.probability(text) * whole)), whole


def read_weighted(node: Node, advice: str = "") -> list[tuple[Node, Fraction]]:
    """Read a name, a list of equally likely names, or name: weight. Weights of zero are kept."""
    if not node.is_mapping:
        return [(item, Fraction(1)) for item in node.items]
    weighted = gather(
        lambda entry: (Node(entry.key, entry.where), entry.read(values.ratio)),
        node.entries.values(),
    )
    if not any(weight for _, weight in weighted):
        raise node.error("at least one weight must be above zero")
    _check_percentages(node, advice)
    return weighted


def _check_percentages(node: Node, advice: str = "") -> None:
    """Refuse percentages that miss 100%, since weights would be scaled to their total."""
    weights = node.entries.values()
    total = sum((entry.read(values.ratio) for entry in weights), Fraction())
    if any(entry.text.endswith("%") for entry in weights) and abs(total - 1) > ROUNDING:
        raise wrong_total(node, total, advice)


def wrong_total(node: Node, total: Fraction, advice: str) -> ScenarioError:
    return node.error(
        f"these shares add up to {number(100 * total)}%. Make them add up to 100%{advice}, or "
        "write plain weights, such as 1 and 3"
    )
