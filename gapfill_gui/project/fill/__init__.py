"""The document of the Fill gaps workspace."""
