"""Residues, masses, modifications, scaffolds and their notation, reads and spectra."""
