"""The largest sequence input that is read. docs/files.md states the same figures."""

MAX_RESIDUES = 50_000
MAX_GAPS = 500
MAX_GAP_RESIDUES = 120
MAX_GAP_DALTONS = 15_000
MAX_SCAFFOLDS = 10_000
MAX_RECORDS = 250_000
