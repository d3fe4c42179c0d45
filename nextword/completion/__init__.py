"""Suggest words: one prediction, a session of typing, or a whole generated text."""
