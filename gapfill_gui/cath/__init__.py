"""CATH architecture classifiers and their training."""
