"""The tabs under the sequence: fills, evidence and checks."""
