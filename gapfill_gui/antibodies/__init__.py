"""Antibody chains: recognising and numbering them, and germlines in place of homologs."""
