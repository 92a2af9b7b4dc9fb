"""Measurements of the sample itself, as evidence for fills."""
