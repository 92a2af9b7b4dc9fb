"""Limits of assembling (docs/using/limits.md), apart from the job so that they import at once."""

MAX_ANTIBODIES = 8
