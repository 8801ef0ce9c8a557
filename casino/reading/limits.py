"""Bounds on input. Each is far above real use, and turns a hang into a prompt refusal."""

FILE_BYTES = 500_000
WORKBOOK_BYTES = 2_000_000
UNPACKED_BYTES = 10_000_000  # of a workbook, which is a zip file
WORKBOOK_CELLS = 500_000  # in one sheet, up to the last of each row
WORKSHEETS = 20  # that are looked through for a table
COLUMNS = 50
ROWS_ABOVE = 100  # of titles and remarks, over a sheet's header
NESTING = 60
WRITTEN_VALUES = 15_000  # lines and items in one YAML file
EXPANDED_VALUES = 500_000  # with every alias written out
NUMBER_DIGITS = 60  # also bounds an exponent
NAME_LENGTH = 200
PLAYERS = 100_000  # present from the start
ARRIVALS = 100_000_000  # expected in one replication
TABLES = 100_000
SEATS = 100_000  # at one table
COUNT_CHANGES = 1_000_000  # in one pit's schedule, over the whole duration
SPARE_TABLES = 100  # that users' processes can open at one pit; fewer with over 20 pits
CASES = 1_000
REPLICATIONS = 10**9
ROUNDS = 10**12
DURATION_MS = 100 * 366 * 86_400_000
LAYOUT_BETS = 200
LAYOUT_MINIMUM = 10**9  # cents. Amounts are raised to it in 64 bits
MULTIPLE = 10**6  # of a stake: both sides of the fraction
BAG_ITEMS = 100_000
REELS = 10
ROWS = 10
STOPS = 100_000  # on one reel, weights included
LINES = 500
WILDS = SCATTERS = 5  # kinds, in one machine
WINDOWS_BY_LINES = 500_000  # one reel's different windows, times the lines
PAY_STEPS = 2_000_000  # from a part of a line to the next symbol, over all reels
SCATTER_COUNTS = 1_000_000  # the different mixes of scatters that a window can show
PAY_DECIMALS = 4
