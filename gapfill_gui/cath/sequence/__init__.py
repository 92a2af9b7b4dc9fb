"""Architectures and approximate domains from a sequence alone."""
