"""Cutting chains into domains, and naming their CATH classes."""
