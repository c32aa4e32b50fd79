"""The largest input that modelsearch takes. Past a limit it refuses before allocating."""

MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
MAX_FILE_BYTES = 500_000_000
MAX_LEVELS = 200
MAX_TERMS = 5_000
MAX_PARENTS = 20_000_000
