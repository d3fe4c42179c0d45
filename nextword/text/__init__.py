"""From files to ids: readers, the tokenizer and the vocabulary. It knows no network."""
