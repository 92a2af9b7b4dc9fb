"""The largest structure inputs, as docs/using/limits.md states them."""

MAX_ZIPPED_FILES = 1_000_000
MAX_FILE_MB = 400
MAX_CHAINS = 5_000
MAX_CHAIN_RESIDUES = 10_000
