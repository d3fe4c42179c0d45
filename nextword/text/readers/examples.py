"""Labelled texts for a classifier, from a table of any kind, whatever its file is called."""

from collections import Counter
from dataclasses import dataclass

from nextword.errors import InputError
from nextword.text.readers import Corpus, Document, tables
from nextword.text.readers.sources import Budget, Sources, decode, load, walk


@dataclass(frozen=True)
class Examples:
    corpus: Corpus  # a passage an example
    labels: list[str]  # of each example, in the commonest spelling of its label
    column: str  # where the text was found
    left_out: int  # rows without a label or without text


def read_examples(
    sources: Sources, label: str, column: str | None, encoding: str | None
) -> Examples:
    corpus, budget, labels, left_out, found = Corpus(), Budget(), [], 0, ""
    for source, _ in walk(sources):
        name, data = load(source, budget)
        text, used = decode(name, data, encoding)
        table = tables.parse(name, text)
        rows, found = table.labelled(column, label)
        whole = [row for row in rows if all(row)]
        left_out += len(rows) - len(whole)
        corpus.documents.append(Document(name, table.format, used, [text for text, _ in whole]))
        labels += [label for _, label in whole]
    if not labels:
        raise InputError("Found no row with both a text and a label.")
    counts = Counter(labels)
    spelling = {tables.key(name): name for name in sorted(counts, key=lambda n: (counts[n], n))}
    return Examples(corpus, [spelling[tables.key(name)] for name in labels], found, left_out)
