"""Fragment spectra, from MGF, mzML and msalign files, and lists of masses."""
