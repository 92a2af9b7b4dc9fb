"""The user's document, the jobs run on it, and its exports."""
