"""Gaps with known answers, and measures of how near fills and domains come to the truth."""
