"""Fitting the profiles of superfamilies, their encoder, and the odds of a match."""
