"""Fitting the default filler's network."""
