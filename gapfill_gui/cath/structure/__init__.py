"""The default classifier of structures."""
