"""Finding homologs, in a database on this computer or at NCBI."""
