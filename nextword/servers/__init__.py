"""Answer other programs: an editor, or a browser."""
