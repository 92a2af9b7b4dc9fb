"""Running work in other processes, or on a cluster, and resuming it."""
