"""The published k-mer method: a domain's architecture from counts of its short words.

See docs/methods/kmer.md. It reads in the order `data`, `counts`, `fitting`; then `protocols` and
`study`, which score the method, or `training`, `storage` and `classifier`, which keep a model.
"""
