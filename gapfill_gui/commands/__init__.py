"""The subcommands of `gapfill`, one a module."""
