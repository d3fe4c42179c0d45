"""Look into a model, or measure it. Each function returns a record and prints nothing."""
