"""De novo reads: the peptides that sequencing tools report for a sample."""
