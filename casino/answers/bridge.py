"""`casino bridge odds` and `casino bridge deal`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import nan, sqrt
from os import fspath
from pathlib import Path
from statistics import fmean, variance
from typing import TypedDict

from casino.analysis.estimates import around, proportion
from casino.answers.answer import Answer, Interval, Parts, not_in_json, plain
from casino.answers.bridge_actions import ActionFigures, Tally, shares
from casino.answers.frames import as_columns
from casino.answers.progress import shown_progress
from casino.answers.screen import Need, Topic
from casino.batch.watcher import Watcher
from casino.core.errors import RunError, ScenarioError, Where
from casino.core.long_work import long_work
from casino.core.streams import fresh_seed, stream_key
from casino.core.tallies import block_sizes
from casino.games.bridge import boards, cards
from casino.games.bridge.boards import Board, Contract
from casino.games.bridge.cards import HAND_SIZE, SEATS, Hands
from casino.games.bridge.counting import QUICK_WORK, Counted, count_deals
from casino.games.bridge.dealing import BLOCK, Dealer, Deals
from casino.games.bridge.histogram import Histogram, histogram_of
from casino.games.bridge.reading import read_script
from casino.games.bridge.scripts import MOST_DEALS, Script
from casino.games.bridge.terms import MOST_VALUE
from casino.games.family import TooLargeToCount
from casino.options import BridgeDealOptions, BridgeOddsOptions, File, as_list
from casino.reading import values
from casino.reading.tree import option
from casino.store.outputs import PICTURE_ENDINGS, require_ending, writing_outputs
from casino.wording.amounts import counted, one_in, percent
from casino.wording.keywords import command_name, mention, option_name
from casino.wording.text_table import TextTable

DEALS, BOARDS, SOLVED_BOARDS, MOST_BOARDS = 1_000_000, 16, 200, 100_000
MOST_DEALT_FOR_BOARDS = 3 * 10**9  # about a minute
# After so many deals, look at whether the boards can be found in time.
FIRST_LOOK, SECOND_LOOK = 10**6, 2 * 10**8
NOT_GIVEN = -MOST_VALUE


class Makes(Interval):
    """The share of the boards on which a contract makes, double dummy."""

    contract: str
    boards: int
    mean_tricks: Interval
    tricks: dict[str, int]  # how many boards gave each number


class DealtBoard(TypedDict):
    number: int
    dealer: str
    vulnerable: str
    deal: str  # as PBN has it


class BridgeOddsAnswer(Answer):
    """Of the `deals` that were shuffled, `given` met what is given, and `met` the condition too."""

    exact: str | None  # a fraction, or None if the deals are too many to count
    simulated: Interval | None
    deals: int
    given: int
    met: int
    seed: int
    seed_text: str
    actions: list[ActionFigures]
    makes: Makes | None = None
    asked: BridgeQuestion = not_in_json()
    why_not_exact: str = not_in_json()
    of_actions: list[Parts] = not_in_json()
    last_parts: Parts = not_in_json()
    histogram: Histogram | None = not_in_json()

    def topics(self) -> list[Topic]:
        rows, how_dealt = [], ""
        if self.exact is not None:
            exact = Fraction(self.exact)
            rows.append(["Exact", percent(exact, 4), one_in(exact), self.exact])
        if self.given:
            dealt = proportion(self.met, self.given)
            value, low, high = (percent(each, 4) for each in dealt)
            interval = f"{low} to {high} (95%)" if dealt.has_interval else ""
            rows.append(
                ["Dealt", value, one_in(dealt.value) if self.met else "none seen", interval]
            )
        if self.deals:
            how_dealt = f"Of {counted(self.deals, 'random deal')} (seed {self.seed}), "
            if self.asked.given is not None:
                how_dealt += f"{self.given:,} met what is given, and of those "
            how_dealt += f"{self.met:,} met the condition."
        lead = [self.asked.script.title, self.asked.known_cards(), self.why_not_exact]
        return [
            Topic.of("", Need.ANSWER, *lead, TextTable(["", "Chance", "", ""], rows), how_dealt),
            Topic.listing("actions or rows", Need.SUPPORT, *self.of_actions),
            Topic.of("", Need.ANSWER, *self.last_parts),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield one row, with the exact chance and the simulated one."""
        exact = nan if self.exact is None else float(Fraction(self.exact))
        yield as_columns({"exact": exact, "simulated": proportion(self.met, self.given)})


class BridgeDealAnswer(Answer):
    boards: list[DealtBoard]
    seed: int
    seed_text: str
    makes: Makes | None = None
    pbn: str | None  # the file that was written
    title: str = not_in_json()
    makes_in_words: str = not_in_json()

    def text_parts(self) -> Parts:
        rows = [list(map(str, row.values())) for row in self.frame_rows()]
        table = TextTable(["Board", "Dealer", "Vul", *map(str.title, SEATS)], rows, labels=7)
        size = f"{counted(len(rows), 'board')}, seed {self.seed}"
        return [self.title, size, f"PBN: {self.pbn}" if self.pbn else table, self.makes_in_words]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each board, with a column for each seat's hand."""
        for board in self.boards:
            hands = zip(SEATS, board["deal"].removeprefix("N:").split(), strict=True)
            yield {key: value for key, value in (*board.items(), *hands) if key != "deal"}


class BridgeQuestion:
    """A script and its options, once they are read. A condition is the number of its term."""

    def __init__(
        self,
        question: BridgeOddsOptions | BridgeDealOptions,
        watcher: Watcher,
        givens: Sequence[File] = (),
    ) -> None:
        seed = option("seed", question.seed, values.seed)
        self.contract = option("makes", question.makes, boards.read_contract)
        self.script = script = read_script(fspath(question.condition), Where("the condition"))
        seed = script.seed if seed is None else seed
        self.seed = fresh_seed() if seed is None else seed
        self.terms, self.known = script.terms, script.known
        self.given: int | None = None
        for source in givens:
            given = read_script(
                fspath(source), Where(option_name("given")), replace(script, known=self.known)
            )
            _refuse_settings(given)
            self.known = given.known
            if given.condition is not None:
                self.given = self._with_given(given.condition)
        for seat, name in enumerate(SEATS):
            add = partial(cards.with_hand, self.known, seat)
            self.known = option(name, getattr(question, name), add) or self.known
        self.boards = option("boards", question.boards, values.whole(1, MOST_BOARDS))
        self.condition = self.terms.number(1) if script.condition is None else script.condition
        self.both = self._with_given(self.condition)
        if script.prints:
            names = ", ".join(dict.fromkeys(script.prints))
            watcher.note(
                f"print actions are ignored ({names}); `{command_name('bridge_deal')}` shows boards"
            )

    def _with_given(self, condition: int) -> int:
        return condition if self.given is None else self.terms.apply("and", self.given, condition)

    def dealer(self, purpose: str) -> Dealer:
        return Dealer(self.terms, self.known, stream_key(self.seed, "bridge", purpose))

    def counted(self, term: int, given: int | None, most_work: int = QUICK_WORK) -> Counted:
        """Count the term's values over the deals that meet what is given."""
        if given is not None:
            term = self.terms.apply("?", given, term, self.terms.number(NOT_GIVEN))
        found = count_deals(self.terms, term, self.known, most_work)
        del found.counts[NOT_GIVEN]
        return found

    def chance(self, condition: int, given: int | None) -> tuple[Fraction, int]:
        """Return the exact chance of a condition, and the work that counting it took."""
        counts, work = self.counted(self.terms.apply("not", condition), given)
        if not counts:
            raise ScenarioError(f"no deal meets what is {mention('given')}")
        return Fraction(counts[0], counts.total()), work

    def known_cards(self) -> str:
        lines = []
        for seat, hand in zip(SEATS, self.known, strict=True):
            if hand:
                missing = HAND_SIZE - hand.bit_count()
                rest = f", and {missing} more to be dealt" if missing else ""
                lines.append(f"{seat.title()} holds {cards.hand_text(hand)}{rest}")
        return "\n".join(lines)


def _refuse_settings(given: Script) -> None:
    """Refuse all but a condition in what is given, since anything else would be ignored."""
    found = {
        **dict.fromkeys(given.limits, True),
        "action": bool(given.actions),
        "seed": given.seed is not None,
        "dealer": given.dealer is not None,
        "vulnerable": given.vulnerable is not None,
    }
    for word, is_there in found.items():
        if is_there:
            raise ScenarioError(
                f"{mention('given')} takes a condition; put '{word}' in the main script"
            )


def odds(question: BridgeOddsOptions, watcher: Watcher) -> BridgeOddsAnswer:
    require_ending(question.plot, "a figure", PICTURE_ENDINGS)
    sources = [question.condition, *as_list(question.given)]
    with writing_outputs([question.plot], question.overwrite, sources) as outputs:
        found = _odds(question, watcher)
        if question.plot:
            from casino.figures.odds_chart import plot_bridge

            with outputs.draft(question.plot) as draft:
                plot_bridge(found, draft, found.histogram)
            found.last_parts.append(f"Figure: {question.plot}")
    return found


def _odds(question: BridgeOddsOptions, watcher: Watcher) -> BridgeOddsAnswer:
    asked = BridgeQuestion(question, watcher, as_list(question.given))
    script, tallies = asked.script, [Tally(asked.terms, each) for each in asked.script.actions]
    if script.condition is None and not (tallies or asked.contract):
        raise ScenarioError("there is no condition here, such as 'hcp(north) >= 15'")
    if asked.boards and not asked.contract:
        raise ScenarioError(
            f"{mention('boards')} goes with {mention('makes')}; "
            f"{mention('simulate')} sets the number of deals"
        )
    deals = option("simulate", question.simulate, values.whole(0, MOST_DEALS))
    exact, work, why_not_exact = None, 0, ""
    try:
        exact, work = asked.chance(asked.condition, asked.given)
    except TooLargeToCount as error:
        why_not_exact = f"There is no exact figure, as {error}. This one is simulated."
        deals = deals or None  # with no other figure, even 0 means the usual number
    deals = script.limits.get("generate", DEALS) if deals is None else deals
    # An action's count repeats that of the condition, so it is not begun with less work to spare.
    if exact is not None and tallies and work <= (share := QUICK_WORK // len(tallies)):
        for tally in tallies:
            with suppress(TooLargeToCount):
                tally.exact = asked.counted(tally.term, asked.both, share).counts
    histogram = histogram_of(script, asked.condition) if question.plot else None
    if histogram and exact is not None and work <= (share := QUICK_WORK // 2):
        with suppress(TooLargeToCount):
            histogram.exact, histogram.exact_met = (
                asked.counted(histogram.term, among, share).counts
                for among in (asked.given, asked.both)
            )
    trials, met = _deal(asked, deals, tallies, histogram, watcher)
    if exact is None and not trials:
        raise RunError(f"what is {mention('given')} is too rare: none of {deals:,} deals met it")
    last_parts, makes = Parts(), None
    if asked.contract:
        wanted = asked.boards or min(script.limits.get("produce", SOLVED_BOARDS), MOST_BOARDS)
        makes, in_words = _makes(_find_boards(asked, wanted, watcher), asked.contract)
        last_parts.append(in_words)
    return BridgeOddsAnswer(
        exact=None if exact is None else str(exact),
        simulated=plain(proportion(met, trials)) if trials else None,
        deals=deals,
        given=trials,
        met=met,
        seed=asked.seed,
        seed_text=str(asked.seed),
        actions=[tally.figures() for tally in tallies],
        makes=makes,
        asked=asked,
        why_not_exact=why_not_exact,
        of_actions=[tally.text_parts() for tally in tallies],
        last_parts=last_parts,
        histogram=histogram,
    )


def _deal(
    asked: BridgeQuestion,
    deals: int,
    tallies: list[Tally],
    histogram: Histogram | None,
    watcher: Watcher,
) -> tuple[int, int]:
    """Shuffle the deals. Return how many met what is given, and how many the condition too."""
    trials = met = 0
    dealer = asked.dealer("odds")
    with shown_progress(watcher, "deals", deals) as tick:
        for size in block_sizes(deals, BLOCK):
            block = Deals(dealer, size).keep(asked.given)
            trials += len(block)
            if histogram:
                histogram.add(block)
            met += len(block.keep(asked.condition))
            if histogram:
                histogram.add_met(block)
            for tally in tallies:
                tally.add(block.values(tally.term))
            tick(size)
    return trials, met


def deal(question: BridgeDealOptions, watcher: Watcher) -> BridgeDealAnswer:
    with writing_outputs([question.pbn], question.overwrite, [question.condition]) as outputs:
        asked = BridgeQuestion(question, watcher)
        if asked.script.actions:
            other = command_name("bridge_odds")
            watcher.note(f"average and frequency are ignored here; `{other}` gives them")
        wanted = asked.boards or asked.script.limits.get("produce", BOARDS)
        if wanted > MOST_BOARDS:
            raise ScenarioError(f"'produce' asks for too many boards: the limit is {MOST_BOARDS:,}")
        found = _find_boards(asked, wanted, watcher)
        if question.pbn:
            with outputs.draft(question.pbn) as draft:
                draft.write_text(boards.pbn_text(found, asked.seed), "ascii", newline="\r\n")
        makes, in_words = _makes(found, asked.contract) if asked.contract else (None, "")
    return BridgeDealAnswer(
        boards=plain(found),
        seed=asked.seed,
        seed_text=str(asked.seed),
        makes=makes,
        pbn=str(Path(question.pbn)) if question.pbn else None,
        title=asked.script.title,
        makes_in_words=in_words,
    )


def _find_boards(asked: BridgeQuestion, wanted: int, watcher: Watcher) -> list[Board]:
    script, dealer = asked.script, asked.dealer("boards")
    found, dealt = list[Hands](), 0
    most = script.limits.get("generate", MOST_DEALS)
    with long_work("boards", wanted) as tick:
        while len(found) < wanted and dealt < most:
            size = min(BLOCK, most - dealt)
            more = Deals(dealer, size).keep(asked.both).whole()
            found += more
            dealt += size
            if dealt == FIRST_LOOK or dealt % SECOND_LOOK == 0:
                _refuse_rare(asked, wanted, len(found), dealt)
            tick(len(more))
    if len(found) < wanted:
        cause = (
            f"only {len(found):,} of the {dealt:,} deals that 'generate' allows met the condition"
        )
        if not found:
            raise RunError(f"the condition is too rare: {cause.replace('only 0', 'none')}")
        watcher.warn(cause)
    return boards.boards_of(found[:wanted], script.dealer, script.vulnerable)


def _refuse_rare(asked: BridgeQuestion, wanted: int, found: int, dealt: int) -> None:
    """Raise an error if the boards cannot be found in about a minute."""
    if found / dealt * MOST_DEALT_FOR_BOARDS >= wanted:
        return
    try:
        chance = float(asked.chance(asked.both, None)[0])
        rarity = f"its chance is {one_in(chance)}"
    except TooLargeToCount:
        chance = proportion(found, dealt).high if dealt > FIRST_LOOK else 1
        rarity = f"{found:,} of {dealt:,} deals met it"
    if not chance:
        raise ScenarioError("no deal meets the condition")
    if chance * MOST_DEALT_FOR_BOARDS < wanted:
        raise RunError(
            f"the condition is too rare to deal {counted(wanted, 'board')}: {rarity}. Loosen it, "
            f"ask for fewer boards, or fix some cards with predeal or {mention('north')}"
        )


def _makes(found: list[Board], contract: Contract) -> tuple[Makes, str]:
    """Play the boards double dummy, and return the result as figures and in words."""
    tricks, count = boards.tricks_taken(found, contract), len(found)
    share = proportion(sum(each >= contract.tricks for each in tricks), count)
    mean = around(fmean(tricks), sqrt(variance(tricks) / count) if count > 1 else 0, count - 1)
    figures = {"contract": str(contract), "boards": count, **share._asdict(), "mean_tricks": mean}
    figures["tricks"] = {str(n): tricks.count(n) for n in sorted(set(tricks))}
    interval = f" ({mean.low:.2f} to {mean.high:.2f})" if mean.has_interval else ""
    return plain(figures), (
        f"{contract} makes on {shares(share, 1)} of {counted(count, 'such deal')}, double dummy. "
        f"Declarer takes {mean.value:.2f} tricks on average{interval}."
    )
