"""Metrics, simulated gaps and splits."""
