"""From passages to ids: the tokenizers, the privacy filter and the vocabulary."""
