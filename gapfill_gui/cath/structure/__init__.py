"""Domains and their architectures from C-alpha coordinates."""
