"""Fragment spectra as evidence."""
