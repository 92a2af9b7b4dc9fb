"""Fitting the structure classifier and the domain cutter."""
