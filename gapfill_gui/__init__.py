"""GapFill: fill gaps in protein scaffolds and classify CATH architectures."""

__version__ = "0.1.0"
