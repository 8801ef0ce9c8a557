"""Reads an export's columns of numbers, amounts and holds."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from casino.core.errors import ScenarioError, Where, quote
from casino.reading.sheets import words
from casino.records import keys
from casino.records.cells import ExportCells, ExportColumn, as_numpy
from casino.records.stated import StatedExport
from casino.wording.amounts import percent

LARGEST = 1e13  # so that its cents are exact in a float
LEAST_PAYBACK = 0.5
_FORM = r"^([-+]?((\d+|[1-9]\d{0,2}([G ']\d{3})+)(D\d*)?|D\d+)([eE][-+]?\d+)?)?$"
FORMS = {
    "point": _FORM.replace("G", ",").replace("D", r"\."),
    "comma": _FORM.replace("G", ".").replace("D", ","),
}
# What is rewritten, in this order, to leave a sign and digits. Accountants write 0 as a dash.
DRESSINGS = (
    ("[\xa0\u2009\u202f]", " "),
    ("[\u2212\u2013\u2014]", "-"),
    ("\u2019", "'"),
    (r" *((US)?\$|USD) *", ""),
    (r"^-+$", "0"),
    (r"^\( *(.*?) *\)$", r"-\1"),
    (r"^(.+)-$", r"-\1"),
)
IN_CENTS = re.compile(r"\bcents\b")
SCALED = re.compile(r"\b(in (thousands|millions|credits)|000'?s)\b|\((\$ ?k|\$ ?000|credits)\)")


def read_numbers(cells: ExportCells, export: StatedExport) -> dict[str, np.ndarray]:
    """Return each column of numbers by its key, with money in cents and NaN for an empty cell."""
    shapes = {key: keys.COLUMNS[export.kind][key].shape for key in cells.columns}
    columns = {
        key: cells.columns[key][0] for key in shapes if shapes[key] in ("number", "money", "share")
    }
    texts = {key: _undressed(column, shapes[key]) for key, column in columns.items()}
    fits = {
        key: {mark: as_numpy(pc.match_substring_regex(bare, form)) for mark, form in FORMS.items()}
        for key, bare in texts.items()
    }
    # A column such as 1,250 and 3,000 does not show its decimal mark, but its neighbours may.
    shown = {key: _mark_shown(**fit) for key, fit in fits.items()}
    marks = set(filter(None, shown.values())) or ({"point"} if cells.delimiter == "," else set())
    usual = marks.pop() if len(marks) == 1 else None
    found = {}
    for key, column in columns.items():
        mark = export.decimal or shown[key] or usual or _any_mark(column, texts[key], export)
        numbers = _numbers(column, texts[key], fits[key][mark], mark)
        if shapes[key] == "money":
            numbers = numbers * _cents_each(column, cells.remarks, export)
        found[key] = numbers[column.codes]
    for key in found.keys() & {"hold", "payback"}:
        found["hold"] = _holds(columns[key], found.pop(key), is_payback=key == "payback")
    return found


def _undressed(column: ExportColumn, shape: str) -> pa.Array:
    texts = column.texts
    if shape == "share":
        texts = pc.replace_substring_regex(texts, r"[\s\x{a0}\x{202f}]*%$", "")
    if column.matches(r"[^-\d.,]|-$").any():
        for pattern, replacement in DRESSINGS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _mark_shown(point: np.ndarray, comma: np.ndarray) -> str | None:
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if not points and not commas:
        return None
    return "point" if points >= commas else "comma"


def _any_mark(column: ExportColumn, texts: pa.Array, export: StatedExport) -> str:
    """Return a decimal mark for a column that shows none. Refuse it if the choice matters."""
    in_doubt = as_numpy(pc.match_substring_regex(texts, r"^[-+]?\d{1,3}[.,]\d{3}$"))
    if in_doubt.any():
        rows = in_doubt[column.codes]
        text = column.texts[column.codes[rows.argmax()]].as_py()
        raise column.error(
            rows,
            f"has {quote(text)}, whose mark may be for decimals or for thousands; "
            + export.to_write("decimal: point", "decimal: comma"),
        )
    return "point"


def _numbers(column: ExportColumn, texts: pa.Array, fits: np.ndarray, mark: str) -> np.ndarray:
    if not fits.all():
        example = "1234.50, $1,234.50 or (12.00)" if mark == "point" else "1234,50 or 1.234,50"
        raise column.error(
            ~fits[column.codes],
            f"has a cell that is no number or amount of dollars, such as {example}; correct it, "
            "or leave it empty",
        )
    for needless in ("," if mark == "point" else ".", " ", "'", "+"):
        texts = pc.replace_substring(texts, needless, "")
    texts = pc.if_else(pc.equal(texts, ""), "nan", pc.replace_substring(texts, ",", "."))
    numbers = as_numpy(texts.cast(pa.float64()))
    if (is_huge := abs(numbers) > LARGEST).any():
        cause = f"has a number that is too large: the limit is {LARGEST:,.0f}"
        raise column.error(is_huge[column.codes], cause)
    return numbers


def _cents_each(column: ExportColumn, remarks: str, export: StatedExport) -> int:
    said = words(f"{column.title} {remarks}")
    if not export.amounts and (unit := IN_CENTS.search(said) or SCALED.search(said)):
        raise ScenarioError(
            f"the column {quote(column.title)} may not be in dollars, as the file says "
            f"{quote(unit[0])}. Give each amount in full, and "
            + export.to_write("amounts: dollars", "amounts: cents"),
            Where(column.place),
        )
    return 1 if export.amounts == "cents" else 100


def _holds(column: ExportColumn, numbers: np.ndarray, is_payback: bool) -> np.ndarray:
    """Return each row's hold as a share, or NaN. Bare numbers are all shares or all percentages."""
    has_sign = column.matches("%$")[column.codes]
    is_bare = ~has_sign & (numbers > 0)
    if not np.isfinite(numbers).any():
        raise column.error(np.isnan(numbers), "is empty; give each machine's hold")
    in_percent = is_bare.any() and np.median(numbers[is_bare]) > (2 if is_payback else 1)
    is_odd = is_bare & (numbers < 0.2 if in_percent else numbers > 2)
    if is_odd.any():
        cause = "mixes shares, such as 0.08, and percentages, such as 8; give each a % sign"
        raise column.error(is_odd, cause)
    shares = np.where(has_sign | in_percent, numbers / 100, numbers)
    holds = np.where(shares == 0, np.nan, 1 - shares) if is_payback else shares
    if (is_wrong := holds >= LEAST_PAYBACK).any():
        named, seems = ("payback", "hold") if is_payback else ("hold", "payback")
        share = shares[is_wrong.argmax()]
        raise column.error(
            is_wrong,
            f"gives a {named} of {percent(share)}, which looks like a {seems}. If the column is "
            f"the {seems}, name it under '{seems}' in place of '{named}'; if not, write this "
            "machine's theoretical figure with a % sign",
        )
    if (is_wrong := holds < -0.05).any():
        cause = f"gives a hold of {percent(holds[is_wrong.argmax()])}"
        raise column.error(is_wrong, f"{cause}; name the theoretical hold, not the actual one")
    return holds
