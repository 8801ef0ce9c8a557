"""The columns of each table, and blocks of rows as NumPy arrays."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from casino.core.texts import Texts
from casino.reading.values import HOUR_MS

TYPES = {"text": pa.string(), "float": pa.float64(), "bool": pa.bool_(), "": pa.int64()}
LABELS = pa.dictionary(pa.int32(), pa.string())

FORMAT_VERSION = 3
GIVEN_BACK = "comps_cents rebate_cents"
EXPECTED = "expected_cents:float expected_rebate_cents:float"
# A star marks a column that is worked out from the others.
COLUMNS = {
    "wagers": "time_ms table:text table_round *game:text group:text player round bet:text "
    "outcome:text stake_cents payout_cents balance_cents house_cents initial_cents",
    "events": "time_ms player table:text event:text amount_cents",
    "players": "player group:text table:text arrived_ms waited_ms cashier_ms left_ms start_cents "
    "end_cents rounds handle_cents reason:text found_closed:bool sittings wagers "
    f"theo_cents:float {GIVEN_BACK} {EXPECTED} break_ms person_id",
    "hours": "hour table:text *game:text open_ms seat_ms *occupancy:float rounds wagers "
    "handle_cents drop_cents win_cents theo_cents:float *hold:float cost_cents tax_cents "
    f"profit_cents jackpot_cents {GIVEN_BACK} {EXPECTED} meter_cents",
    "runs": "*engine:text wagers handle_cents drop_cents win_cents theo_cents:float lowest_cents "
    "cost_cents tax_cents profit_cents visits turned_away priced_out ended_ms house_broke:bool "
    f"found_closed jackpot_cents {GIVEN_BACK} {EXPECTED} meter_cents",
    "rounds": "time_ms began_ms table:text table_round outcome:text",
    "layouts": "time_ms table:text table_round player move:text bet:text stake_cents",
    "records": "time_ms name:text value:float player",
}
LOGGED_TABLES = ("wagers", "events", "rounds", "layouts")  # only logged replications have rows
# These have null in the files where a block has NaN. Some readers take NaN for a number that is
# greater than any other.
NULLABLE = ("hold", "value")


def _columns(table: str) -> list[str]:
    return ["*case", "replication", *COLUMNS[table].split()]


def _field(column: str) -> pa.Field:
    name, _, kind = column.lstrip("*").partition(":")
    return pa.field(name, TYPES[kind], nullable=name in NULLABLE)


SCHEMAS = {table: pa.schema(map(_field, _columns(table))) for table in COLUMNS}


def recorded_columns(table: str) -> list[str]:
    """Return the columns that a floor writes down."""
    return [column.partition(":")[0] for column in _columns(table) if not column.startswith("*")]


class Labels(NamedTuple):
    """A text column: each row is a position in `names`."""

    codes: NDArray[Any]
    names: Sequence[str]

    def map(self, convert: Callable[[str], Any], dtype: Any = np.int64) -> NDArray[Any]:
        return np.array([convert(name) for name in self.names], dtype).take(self.codes)

    def among(self, wanted: Container[str]) -> NDArray[np.bool_]:
        return self.map(lambda name: name in wanted, bool)

    def tolist(self) -> list[str]:
        """Return each row's text."""
        if isinstance(self.names, Texts) and len(self.codes) < len(self.names):
            return list(self.names[self.codes])
        return list(map(list(self.names).__getitem__, self.codes.tolist()))

    def at(self, row: int) -> str:
        return self.names[self.codes[row]]


Block = dict[str, Any]  # column name: an array, or Labels


def first_hour(warm_up_ms: int) -> int:
    """Return the first hour that does not start within the warm-up."""
    return -(-warm_up_ms // HOUR_MS)


def block_rows(block: Block) -> int:
    column = next(iter(block.values()))
    return len(column.codes if isinstance(column, Labels) else column)


def select(block: Block, rows: Any) -> Block:
    return {
        name: Labels(column.codes[rows], column.names)
        if isinstance(column, Labels)
        else column[rows]
        for name, column in block.items()
    }


def row_tuples(blocks: Iterable[Block], columns: str) -> Iterator[tuple[Any, ...]]:
    """Yield these columns of each row, as plain Python values."""
    for block in blocks:
        yield from zip(*(block[name].tolist() for name in columns.split()), strict=True)


def written_schema(table: str) -> pa.Schema:
    """Return the table's schema with text as dictionaries, which are quick to write."""
    return pa.schema([f.with_type(LABELS) if f.type == pa.string() else f for f in SCHEMAS[table]])


def to_arrow(table: str, block: Block) -> pa.RecordBatch:
    """Build a batch from buffers, since `pyarrow.array` would import pandas in every worker."""
    schema = written_schema(table)
    return pa.RecordBatch.from_arrays(
        [_array(block[f.name], f.type, f.nullable) for f in schema], schema=schema
    )


def _array(column: Any, kind: pa.DataType, nullable: bool = False) -> pa.Array:
    if kind == LABELS:
        texts = [name.encode() for name in column.names]
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(texts))]
        names = pa.Array.from_buffers(pa.string(), len(texts), buffers)
        codes = _array(column.codes.astype(np.int32), pa.int32())
        return pa.DictionaryArray.from_arrays(codes, names, safe=False)
    if pa.from_numpy_dtype(column.dtype) != kind:
        raise TypeError(f"a column of {column.dtype} cannot be stored as {kind}")
    data = np.packbits(column, bitorder="little") if kind == pa.bool_() else column
    is_valid = pa.py_buffer(np.packbits(~np.isnan(column), bitorder="little")) if nullable else None
    return pa.Array.from_buffers(
        kind, len(column), [is_valid, pa.py_buffer(np.ascontiguousarray(data))]
    )


def from_arrow(batch: pa.RecordBatch) -> Block:
    block: Block = {}
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            # Nearly every spin has an outcome of its own, and few of those are needed as strings.
            names = (
                _texts(column.dictionary) if name == "outcome" else column.dictionary.to_pylist()
            )
            block[name] = Labels(np.from_dlpack(column.indices), names)
        elif pa.types.is_boolean(column.type):
            block[name] = _bits(column, column.buffers()[1])
        elif column.null_count and pa.types.is_floating(column.type):
            is_valid, data = column.buffers()
            values = np.frombuffer(data, np.float64, len(column), 8 * column.offset)
            block[name] = np.where(_bits(column, is_valid), values, np.nan)
        else:
            block[name] = np.from_dlpack(column)
    return block


def _texts(column: pa.Array) -> Texts:
    _, offsets, utf8 = column.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset).astype(np.int64)
    return Texts(utf8.to_pybytes(), bounds[:-1], bounds[1:])


def _bits(column: pa.Array, buffer: pa.Buffer) -> NDArray[np.bool_]:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little")
    return bits[column.offset : column.offset + len(column)].view(bool)
