"""The Classify workspace: domains and their CATH architectures."""
