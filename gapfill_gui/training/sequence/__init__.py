"""Fitting the sequence classifier and its cutter."""
