"""The two things that can be learned from a user's files: the next word, or a label.

A lesson reads the files. Given a recipe it makes a course, and it judges the trained weights.
"""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np

from nextword.config import LIMITS, TrainOptions
from nextword.errors import InputError
from nextword.models.model import Labels, Model, Recall
from nextword.network import cache, encoder, softmax
from nextword.network.arrays import Array
from nextword.readers import Corpus, Reading, read, tables
from nextword.readers.examples import read_examples
from nextword.readers.sources import Sources
from nextword.text.tokenizer import Tokenizer
from nextword.text.vocabulary import END_ID, UNKNOWN_ID, Vocabulary
from nextword.threads import ThreadPool
from nextword.training import classifier, recipe, split
from nextword.training.classifier import ClassifierCourse, Labelled
from nextword.training.language import LanguageCourse, Streams
from nextword.training.recipe import Recipe

Figures = dict[str, Any]
_LISTED = 10  # files
_RECALL_TOKENS = 2_500


class _Lesson:
    labels: Labels | None = None

    def __init__(
        self, options: TrainOptions, base: Model | None, vocabulary: Vocabulary | None
    ) -> None:
        """`base` is the model to learn on from, and `vocabulary` that of a run to resume."""
        self._options, self._base = options, base
        self._say = options.report
        self._hash = hashlib.sha256()
        if base:
            self._hash.update("\n".join(base.vocabulary.words).encode())
        blank = Vocabulary.empty(Tokenizer(options.pretokenized))
        self.vocabulary = vocabulary or (base.vocabulary if base else blank)
        self._may_grow = vocabulary is None

    @property
    def fingerprint(self) -> str:
        return self._hash.hexdigest()

    def _learn_words(self, corpus: Corpus) -> Array:
        """Grow the vocabulary, say what was read, and return it as ids."""
        options = self._options
        if self._may_grow:
            self.vocabulary = self.vocabulary.grown(
                corpus,
                min_count=options.min_count,
                max_words=options.max_words,
                exclude=options.exclude,
            )
        ids = self._encode(corpus)
        known = np.count_nonzero(self.vocabulary.suggestible[ids])
        if not known:
            way_out = " besides those left out." if UNKNOWN_ID in ids else ". Give a file of text."
            raise InputError(f"{corpus.documents[0].name} has no words to learn{way_out}")
        for document in corpus.documents[:_LISTED]:
            kind = ", ".join(filter(None, [document.format, document.encoding]))
            self._say(f"Read {document.name}: {kind}")
        if len(corpus.documents) > _LISTED:
            self._say(f"Read {len(corpus.documents) - _LISTED:,} more files")
        words = known + np.count_nonzero(ids == UNKNOWN_ID)
        self._say(
            f"{words:,} words ({len(ids):,} tokens); a vocabulary of {len(self.vocabulary):,}"
        )
        return ids

    def _encode(self, corpus: Corpus) -> Array:
        for reason in corpus.skipped:
            self._say(reason)
        for passage in corpus:
            self._hash.update(passage.encode(errors="replace") + b"\n")
        return self.vocabulary.encode(corpus)


class NextWordLesson(_Lesson):
    def read(self, sources: Sources) -> None:
        options = self._options
        reading = Reading(options.encoding, options.column, self.vocabulary.tokenizer.pretokenized)
        valid_corpus = read(options.valid, reading) if options.valid else None
        ids = self._learn_words(read(sources, reading))
        if valid_corpus is None:
            train, valid = split.hold_out(ids, self.vocabulary.sentence_ends)
        elif np.any((valid := self._encode(valid_corpus)) != END_ID):
            train = ids
        else:
            raise InputError(f"{options.valid} has no text to validate on.")
        inherited = np.zeros(len(self.vocabulary), bool)
        if self._base:
            inherited = self._base.vocabulary.look_up(self.vocabulary.words) != UNKNOWN_ID
        self._streams = Streams(train, valid, inherited, self.vocabulary.sentence_ends)

    def recipe(self, options: TrainOptions) -> Recipe:
        base = self._base.architecture if self._base else None
        return recipe.for_next_word(options, len(self._streams.train), len(self.vocabulary), base)

    def course(self, chosen: Recipe) -> LanguageCourse:
        self._course = LanguageCourse(self._streams, list(self.vocabulary.ids), chosen)
        return self._course

    def judge(self, model: Model, workers: ThreadPool) -> Figures:
        """The last validation pass."""
        self._scored = self._course.verdict(model.parameters, workers)
        perplexity = self._scored[0] if self._scored else None
        return {"tokens": len(self._streams.train), "valid_perplexity": perplexity}

    def finish(self, model: Model) -> tuple[Model, Figures]:
        """What is no part of training the network: the baseline, and the cache's mixture."""
        baseline = self._streams.baseline_perplexity(self._scored[1]) if self._scored else None
        recall = Recall(**self._fit_cache(model), guesses=model.recall.guesses)
        return replace(model, recall=recall), {"baseline_perplexity": baseline}

    def _fit_cache(self, model: Model) -> dict[str, float]:
        words = self._streams.valid[:_RECALL_TOKENS].copy()
        if len(words) < 100:
            return {}
        ids = self._streams.as_scored(words)
        trace = encoder.forward(
            model.architecture, model.parameters, np.append(END_ID, ids[:-1])[:, None]
        )
        scorer = softmax.Scorer(model.parameters, rank=False, entropy=False)
        network = np.exp(-scorer(trace.features[:, 0], ids).loss)
        # The network can say that a new word is due, but only the cache can say it again.
        nameless = np.flatnonzero(words == UNKNOWN_ID)
        words[nameless] = -1 - nameless
        again = np.ones(len(words), bool)
        again[np.unique(words, return_index=True)[1]] = False
        network[again & (ids == UNKNOWN_ID)] = 0
        return cache.fit(trace.top[:, 0], words, network)


class LabelLesson(_Lesson):
    labels: Labels

    def read(self, sources: Sources) -> None:
        options, label = self._options, str(self._options.label)
        examples = read_examples(sources, label, options.column, options.encoding)
        names = sorted(set(examples.labels))
        if not 2 <= len(names) <= LIMITS.labels or 20 < len(names) > len(examples.labels) / 2:
            raise InputError(
                f"Column {label!r} has {len(names):,} different labels in {len(examples.labels):,} "
                f"rows ({examples.left_out:,} more have none, or N/A). A classifier needs 2 to "
                f"{LIMITS.labels:,} that recur; check --label."
            )
        self.labels = Labels(names, label, options.column and examples.column)
        whole = self._labelled(self._learn_words(examples.corpus), examples.labels)
        listed = ", ".join(f"{name} ({examples.labels.count(name):,})" for name in names[:_LISTED])
        self._say(f"{len(whole.texts):,} examples of {len(names)} labels: {listed}")
        if examples.left_out:
            self._say(f"Rows left out for lack of a label or text: {examples.left_out:,}")
        if options.valid:
            valid = read_examples(options.valid, label, options.column, options.encoding)
            self._train, self._valid = (
                whole,
                self._labelled(self._encode(valid.corpus), valid.labels),
            )
        else:
            self._train, self._valid = classifier.hold_out(whole)

    def _labelled(self, ids: Array, labels: list[str]) -> Labelled:
        numbers = {tables.key(name): n for n, name in enumerate(self.labels.names)}
        if strange := [name for name in set(labels) if tables.key(name) not in numbers]:
            raise InputError(f"--valid has the label {strange[0]!r}, which training has not.")
        by_name = {name: numbers[tables.key(name)] for name in set(labels)}
        result = Labelled(classifier.texts_of(ids), np.array([by_name[name] for name in labels]))
        self._hash.update(result.labels.data)
        return result

    def recipe(self, options: TrainOptions) -> Recipe:
        base = self._base.architecture if self._base else None
        return recipe.for_classifier(
            options, [len(text) for text in self._train.texts], len(self.labels.names), base
        )

    def course(self, chosen: Recipe) -> ClassifierCourse:
        sizes = self.vocabulary.words, len(self.labels.names)
        self._course = ClassifierCourse(self._train, self._valid, *sizes, chosen)
        return self._course

    def judge(self, model: Model, workers: ThreadPool) -> Figures:
        ours, baseline = (
            self._course.accuracies(model.parameters) if self._valid.texts else (None, None)
        )
        return {
            "examples": len(self._train.texts),
            "tokens": sum(map(len, self._train.texts)),
            "valid_accuracy": ours,
            "baseline_accuracy": baseline,
        }

    def finish(self, model: Model) -> tuple[Model, Figures]:
        """Examples that we held out have done that job, so their words are now counted too."""
        if self._valid.texts and not self._options.valid:
            evidence, before = self._course.evidence, self._course.evidence.vectors()
            evidence.count(self._valid.texts, self._valid.labels)
            embedding = model.parameters["embedding"] + evidence.vectors() - before
            model = replace(model, parameters=model.parameters | {"embedding": embedding})
        return model, {"valid_perplexity": None, "baseline_perplexity": None}


Lesson = NextWordLesson | LabelLesson
