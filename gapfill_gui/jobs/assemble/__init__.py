"""Assembling reads into scaffolds."""
