"""The job of filling gaps, from the inputs to the finished chains.

The window, the command line and the API all take the same steps:

1. `reading.read_input` reads each file or text into `ScaffoldEntry`s and `FillInputs`.
2. `prepared.InputCache.prepare` indexes the evidence, once for all of a sample's scaffolds.
   `PreparedInputs.infer_chemistry` then works out the chemistry that they share.
3. `job.fill_entry` turns one entry into a `Review`, and `job.fill_entries` a batch of them.
4. `checklist`, `notes` and `jobs.exports` turn reviews into warnings, tables and sequences.
"""
