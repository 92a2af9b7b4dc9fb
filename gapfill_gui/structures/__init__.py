"""Chains and domains, their geometry and their Protein Blocks."""
