"""Fitting the structure classifier."""
