"""Fragment spectra, from MGF and mzML files."""
