"""The published k-mer method: counts, classifiers, protocols and the sweep over k."""
