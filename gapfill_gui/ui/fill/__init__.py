"""The Fill gaps workspace."""
