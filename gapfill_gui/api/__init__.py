"""The Python API: files or text in, results out. `gapfill_gui` exports its names."""
