"""The largest sequence input that is read. docs/using/limits.md states these figures for users."""

# One sequence: its known residues, and its gaps.
MAX_RESIDUES = 50_000
MAX_GAPS = 500
# One gap.
MAX_GAP_RESIDUES = 120
MAX_GAP_DALTONS = 15_000
# One file.
MAX_SCAFFOLDS = 10_000
MAX_RECORDS = 250_000
