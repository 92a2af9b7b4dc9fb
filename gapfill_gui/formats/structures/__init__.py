"""Coordinate files, and the folders and archives that hold them."""
