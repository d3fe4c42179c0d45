"""Classes of characters, as pieces of regular expressions."""

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
"""The scripts that are written without spaces."""
LATIN = "A-Za-zİ"  # all that folds to a-z
LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"  # or digit
RUN = rf"{LETTER}[{LETTER}\p{{M}}\u200c\u200d]*"  # of letters, with their marks
