"""The job of cutting proteins into domains and classifying them."""
