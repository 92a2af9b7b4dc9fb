"""The published 11-mer method of filling gaps.

Classifiers learn to name the masked residue of a window of the homologs. The best three, averaged,
guide a beam search for a gap of known length, and rerank the homologs' stretches for a gap of known
mass. Numbers of equations, algorithms and tables are the paper's; see docs/methods/ensemble.md.

Training reads in the order `samples`, `classifiers`, `predictors`, `model`, `fitting`, `training`,
and filling in the order `decoding`, `retrieval`, `scores`, `filler`.
"""
