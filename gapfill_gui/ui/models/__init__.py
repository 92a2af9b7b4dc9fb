"""The Models workspace: train the published methods, and test the fillers."""
