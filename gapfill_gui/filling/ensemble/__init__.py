"""The published 11-mer method of filling gaps."""
