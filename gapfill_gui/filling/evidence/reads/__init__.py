"""De novo reads as evidence."""
