"""Residues, masses, scaffold notation, and sequence and peptide files."""
