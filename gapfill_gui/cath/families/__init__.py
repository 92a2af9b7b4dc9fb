"""Folds and superfamilies: a domain aligned to the profiles of the families that it resembles."""
