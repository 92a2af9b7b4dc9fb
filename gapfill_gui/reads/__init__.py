"""Indexing de novo reads and following them along a sequence. Nothing here knows of gaps."""
