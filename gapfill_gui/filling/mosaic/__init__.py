"""The default filler: a scaffold as a mosaic of its homologs."""
