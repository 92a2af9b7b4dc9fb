"""The document of the Classify workspace."""
