"""Aligning homologs to a scaffold, selecting the nearest, and clustering them."""
