"""`casino bridge odds` and `casino bridge deal`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import sqrt
from os import fspath
from pathlib import Path
from statistics import fmean, variance
from typing import Any

from casino.analysis.estimates import Estimate, around, proportion
from casino.answers.answer import Answer, Parts
from casino.answers.bridge_actions import Piece, Tally, shares
from casino.answers.progress import shown_progress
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
from casino.games.bridge.scripts import MOST_DEALS, Script, read_script
from casino.games.bridge.terms import MOST_VALUE
from casino.games.family import TooLargeToCount
from casino.options import BridgeDealOptions, BridgeOddsOptions, File, as_list
from casino.reading import values
from casino.reading.tree import option
from casino.store.outputs import PICTURE_ENDINGS, Outputs, require_ending, writing_outputs
from casino.wording.amounts import counted, one_in, percent
from casino.wording.keywords import command_name, mention, option_name
from casino.wording.text_table import TextTable

DEALS, BOARDS, SOLVED_BOARDS, MOST_BOARDS = 1_000_000, 16, 200, 100_000
MOST_DEALT_FOR_BOARDS = 3 * 10**9  # about a minute
# After so many deals, look at whether the boards can be found in time.
FIRST_LOOK, SECOND_LOOK = 10**6, 2 * 10**8
NOT_GIVEN = -MOST_VALUE


class Asked:
    """A question, once it is read."""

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
        _tell(script, watcher)

    def _with_given(self, condition: int) -> int:
        return condition if self.given is None else self.terms.apply("and", self.given, condition)

    def dealer(self, purpose: str) -> Dealer:
        return Dealer(self.terms, self.known, stream_key(self.seed, "bridge", purpose))

    def counted(self, term: int, given: int | None, most_work: int = QUICK_WORK) -> Counted:
        """The term's values, on the deals that meet what is given."""
        if given is not None:
            term = self.terms.apply("?", given, term, self.terms.number(NOT_GIVEN))
        found = count_deals(self.terms, term, self.known, most_work)
        del found.counts[NOT_GIVEN]
        return found

    def chance(self, condition: int, given: int | None) -> tuple[Fraction, int]:
        """Also gives the work that counting it took."""
        counts, work = self.counted(self.terms.apply("not", condition), given)
        if not counts:
            raise ScenarioError(f"no deal meets what is {mention('given')}")
        return Fraction(counts[0], counts.total()), work

    def known_cards(self) -> str:
        held = [(seat.title(), hand) for seat, hand in zip(SEATS, self.known, strict=True) if hand]
        return "\n".join(
            f"{seat} holds {cards.hand_text(hand)}"
            + f", and {HAND_SIZE - hand.bit_count()} more to be dealt" * (hand.bit_count() < 13)
            for seat, hand in held
        )


def _refuse_settings(given: Script) -> None:
    """What is given only narrows the deals, so anything else in it would be ignored."""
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


def _tell(script: Script, watcher: Watcher) -> None:
    if script.prints:
        names = ", ".join(dict.fromkeys(script.prints))
        watcher.note(
            f"print actions are ignored ({names}); `{command_name('bridge_deal')}` shows boards"
        )


def odds(question: BridgeOddsOptions, watcher: Watcher) -> Answer:
    require_ending(question.plot, "a figure", PICTURE_ENDINGS)
    sources = [question.condition, *as_list(question.given)]
    with writing_outputs([question.plot], question.overwrite, sources) as outputs:
        return _odds(question, outputs, watcher)


def _odds(question: BridgeOddsOptions, outputs: Outputs, watcher: Watcher) -> Answer:
    asked = Asked(question, watcher, as_list(question.given))
    script, tallies = asked.script, [Tally(asked.terms, each) for each in asked.script.actions]
    if script.condition is None and not (tallies or asked.contract):
        raise ScenarioError("there is no condition here, such as 'hcp(north) >= 15'")
    if asked.boards and not asked.contract:
        raise ScenarioError(
            f"{mention('boards')} goes with {mention('makes')}; "
            f"{mention('simulate')} sets the number of deals"
        )
    deals = option("simulate", question.simulate, values.whole(0, MOST_DEALS))
    exact, work, lead = None, 0, ""
    try:
        exact, work = asked.chance(asked.condition, asked.given)
    except TooLargeToCount as error:
        lead, deals = f"There is no exact figure, as {error}. This one is simulated.", deals or None
    deals = script.limits.get("generate", DEALS) if deals is None else deals
    # An action's count repeats that of the condition, so it is not begun with less work to spare.
    if exact is not None and tallies and work <= (share := QUICK_WORK // len(tallies)):
        for tally in tallies:
            with suppress(TooLargeToCount):
                tally.exact = asked.counted(tally.term, asked.both, share).counts
    trials, met = _deal(asked, deals, tallies, watcher)
    if exact is None and not trials:
        raise RunError(f"what is {mention('given')} is too rare: none of {deals:,} deals met it")
    dealt = proportion(met, trials)
    content: dict[str, Any] = {
        "exact": None if exact is None else str(exact),
        "simulated": dealt if trials else None,
        **{"deals": deals, "given": trials, "met": met},
        **{"seed": asked.seed, "seed_text": str(asked.seed)},
    }
    parts: Parts = [
        script.title,
        asked.known_cards(),
        lead,
        _chances(exact, dealt if trials else None),
    ]
    parts.append(_how_dealt(asked, deals, trials, met))
    answers = [tally.answer() for tally in tallies]
    content["actions"] = [own for own, _ in answers]
    parts += [part for _, own in answers for part in own]
    if asked.contract:
        wanted = asked.boards or min(script.limits.get("produce", SOLVED_BOARDS), MOST_BOARDS)
        content["makes"], said = _makes(_find_boards(asked, wanted, watcher), asked.contract)
        parts += said
    if plot := question.plot:
        from casino.figures.bridge_chart import plot_bridge

        with outputs.draft(plot) as draft:
            plot_bridge(content, draft)
        parts.append(f"Figure: {plot}")
    return Answer(content, parts)


def _deal(asked: Asked, deals: int, tallies: list[Tally], watcher: Watcher) -> tuple[int, int]:
    """How many met what is given, and how many of those the condition."""
    trials = met = 0
    dealer = asked.dealer("odds")
    with shown_progress(watcher, "deals", deals) as tick:
        for size in block_sizes(deals, BLOCK):
            block = Deals(dealer, size).keep(asked.given)
            trials += len(block)
            met += len(block.keep(asked.condition))
            for tally in tallies:
                tally.add(block.values(tally.term))
            tick(size)
    return trials, met


def _chances(exact: Fraction | None, dealt: Estimate | None) -> TextTable:
    rows = [] if exact is None else [["Exact", percent(exact, 4), one_in(exact), str(exact)]]
    if dealt:
        interval = f"{percent(dealt.low, 4)} to {percent(dealt.high, 4)} (95%)" * dealt.has_interval
        odds = one_in(dealt.value) if dealt.value else "none seen"
        rows.append(["Dealt", percent(dealt.value, 4), odds, interval])
    return TextTable(["", "Chance", "", ""], rows)


def _how_dealt(asked: Asked, deals: int, trials: int, met: int) -> str:
    if not deals:
        return ""
    given = f"{trials:,} met what is given, and of those " * (asked.given is not None)
    return (
        f"Of {counted(deals, 'random deal')} (seed {asked.seed}), {given}{met:,} met the condition."
    )


def deal(question: BridgeDealOptions, watcher: Watcher) -> Answer:
    with writing_outputs([question.pbn], question.overwrite, [question.condition]) as outputs:
        return _boards(question, outputs, watcher)


def _boards(question: BridgeDealOptions, outputs: Outputs, watcher: Watcher) -> Answer:
    asked, pbn = Asked(question, watcher), question.pbn and Path(question.pbn)
    if asked.script.actions:
        watcher.note(
            f"average and frequency are ignored here; `{command_name('bridge_odds')}` gives them"
        )
    wanted = asked.boards or asked.script.limits.get("produce", BOARDS)
    if wanted > MOST_BOARDS:
        raise ScenarioError(f"'produce' asks for too many boards: the limit is {MOST_BOARDS:,}")
    found = _find_boards(asked, wanted, watcher)
    content: dict[str, Any] = {"boards": found, "seed": asked.seed, "seed_text": str(asked.seed)}
    parts: Parts = [asked.script.title, f"{counted(len(found), 'board')}, seed {asked.seed}"]
    if pbn:
        with outputs.draft(pbn) as draft:
            draft.write_text(boards.pbn_text(found, asked.seed), "ascii", newline="\r\n")
        parts.append(f"PBN: {pbn}")
    else:
        rows = [[str(n), dealer, vul, *hands[2:].split()] for n, dealer, vul, hands in found]
        parts.append(TextTable(["Board", "Dealer", "Vul", *map(str.title, SEATS)], rows, labels=7))
    if asked.contract:
        content["makes"], said = _makes(found, asked.contract)
        parts += said
    return Answer(content | {"pbn": pbn and str(pbn)}, parts)


def _find_boards(asked: Asked, wanted: int, watcher: Watcher) -> list[Board]:
    script, dealer, found, dealt = asked.script, asked.dealer("boards"), list[Hands](), 0
    most = script.limits.get("generate", MOST_DEALS)
    with long_work("boards", wanted) as tick:
        while len(found) < wanted and dealt < most:
            size = min(BLOCK, most - dealt)
            more = Deals(dealer, size).keep(asked.both).whole()
            found, dealt = found + more if more else found, dealt + size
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


def _refuse_rare(asked: Asked, wanted: int, found: int, dealt: int) -> None:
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


def _makes(found: list[Board], contract: Contract) -> Piece:
    tricks, count = boards.tricks_taken(found, contract), len(found)
    share = proportion(sum(each >= contract.tricks for each in tricks), count)
    mean = around(fmean(tricks), sqrt(variance(tricks) / count) if count > 1 else 0, count - 1)
    interval = f" ({mean.low:.2f} to {mean.high:.2f})" * mean.has_interval
    content = {"contract": str(contract), "boards": count, **share._asdict(), "mean_tricks": mean}
    return content | {"tricks": {str(n): tricks.count(n) for n in sorted(set(tricks))}}, [
        f"{contract} makes on {shares(share, 1)} of {counted(count, 'such deal')}, double dummy. "
        f"Declarer takes {mean.value:.2f} tricks on average{interval}."
    ]
