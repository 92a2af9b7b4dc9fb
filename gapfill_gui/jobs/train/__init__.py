"""Training the two published methods on a user's data."""
