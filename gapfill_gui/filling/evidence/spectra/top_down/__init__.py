"""Deconvolved fragments of a whole chain, or of a large part of it, as evidence."""
