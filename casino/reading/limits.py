"""Bounds on input. Each is far above real use, and turns a hang into a prompt refusal."""

FILE_BYTES = 500_000
WORKBOOK_BYTES = 2_000_000
UNPACKED_BYTES = 10_000_000  # of a workbook, which is a zip file
WORKBOOK_CELLS = 500_000  # in one sheet, up to the last of each row
WORKSHEETS = 20  # that are looked through for a table
COLUMNS = 50
NESTING = 60
WRITTEN_VALUES = 15_000  # lines and items in one YAML file
EXPANDED_VALUES = 500_000  # with every alias written out
NUMBER_DIGITS = 60  # also bounds an exponent
NAME_LENGTH = 200
PLAYERS = 100_000  # present from the start
ARRIVALS = 100_000_000  # expected in one replication
TABLES = 100_000
SEATS = 100_000  # at one table
CASES = 1_000
REPLICATIONS = 10**9
ROUNDS = 10**12
DURATION_MS = 100 * 366 * 86_400_000
BAG_ITEMS = 100_000
REELS = 10
ROWS = 10
STOPS = 100_000  # on one reel, weights included
LINES = 500
