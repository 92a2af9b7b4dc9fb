"""Rebuilds the cutter of structures."""
