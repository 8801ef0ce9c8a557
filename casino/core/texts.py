"""Many texts in one buffer, and a reader of them that can be compiled."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from casino.core.records import inlined, record
from casino.core.streams import Words

ZERO = ord("0")


class Texts(Sequence[str]):
    """A sequence of texts that makes a Python string only of those that are asked for."""

    def __init__(self, utf8: bytes, starts: Words, ends: Words) -> None:
        self._utf8, self._starts, self._ends = utf8, starts, ends

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, at: Any) -> Any:
        """Return one text or, for a slice or an array of positions, those `Texts`."""
        start, end = self._starts[at], self._ends[at]
        if isinstance(start, np.ndarray):
            return Texts(self._utf8, start, end)
        return self._utf8[start:end].decode()

    def __iter__(self) -> Iterator[str]:
        spans = zip(self._starts.tolist(), self._ends.tolist(), strict=True)
        return (self._utf8[start:end].decode() for start, end in spans)

    @property
    def sizes(self) -> Words:
        """Return how many bytes each text has."""
        return self._ends - self._starts

    @property
    def size(self) -> int:
        """Return how many bytes the texts have in all."""
        return int(self.sizes.sum())

    def cut_at(self, character: int) -> tuple["Texts", "Texts"]:
        """Return each text up to where it first has this byte, and the rest of each."""
        places = np.flatnonzero(np.frombuffer(self._utf8, np.uint8) == character)
        firsts = np.append(places, len(self._utf8))[places.searchsorted(self._starts)]
        cuts = np.minimum(firsts, self._ends)
        return Texts(self._utf8, self._starts, cuts), Texts(self._utf8, cuts, self._ends)

    def reader(self) -> "TextReader":
        characters = np.frombuffer(self._utf8, np.uint8).astype(np.int64)
        starts, ends = map(np.ascontiguousarray, (self._starts, self._ends))
        return TextReader(characters=characters, starts=starts, ends=ends)  # type: ignore[arg-type]


@record
class TextReader:
    """Reads one text at a time from left to right. A character is a byte, as `ord` gives it."""

    characters: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]
    at: int = 0
    end: int = 0

    @inlined
    def turn_to(self, text: int) -> None:
        self.at, self.end = self.starts[text], self.ends[text]

    @inlined
    def is_at_end(self) -> bool:
        return self.at == self.end

    @inlined
    def takes(self, character: int) -> bool:
        """Move past this character if it comes next, and return whether it did."""
        if self.at == self.end or self.characters[self.at] != character:
            return False
        self.at += 1
        return True

    @inlined
    def takes_word(self, word: Sequence[int]) -> bool:
        """Move past these characters if they all come next, and return whether they did."""
        start = self.at
        for character in word:
            if not self.takes(character):
                self.at = start
                return False
        return True

    @inlined
    def take_one_of(self, characters: Sequence[int]) -> int:
        """Move past the next character and return its position among these, or else return -1."""
        for position in range(len(characters)):
            if self.takes(characters[position]):
                return position
        return -1

    @inlined
    def take_number(self) -> int:
        """Move past up to nine digits and return their number, or -1 if no digit comes next."""
        start, number = self.at, 0
        while self.at < min(self.end, start + 9) and 0 <= self.characters[self.at] - ZERO <= 9:
            number = 10 * number + self.characters[self.at] - ZERO
            self.at += 1
        return number if self.at > start else -1
