"""The default filler: homologs, mass, reads and spectra in one probability."""
