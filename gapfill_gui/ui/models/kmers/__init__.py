"""The page of the published k-mer method."""
