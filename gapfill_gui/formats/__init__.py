"""Every reader of a file, and the one place that tells kinds of file apart."""
