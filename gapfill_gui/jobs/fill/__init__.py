"""The job of filling gaps, from the inputs to the finished chains."""
