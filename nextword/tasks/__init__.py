"""What can be done with a model. Each task returns or yields records, and never prints."""
