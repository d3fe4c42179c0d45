import re

import numpy as np
import pytest
from helpers import CORPORA, ROOT, SMALL, write

import nextword
from nextword.training.evidence import Evidence


@pytest.fixture(scope="module")
def classifier(classifier_path):
    return nextword.load(classifier_path)


def test_the_tutorials_verdict_rises_falls_and_rises(classifier):
    review = re.search(
        r'inspect -m reviews\S* "(.*?)"', (ROOT / "docs" / "tutorial.md").read_text()
    )[1]
    assert review not in (CORPORA / "reviews.tsv").read_text()
    result = nextword.inspect(classifier, review)
    good = dict(zip(result.tokens, result.running, strict=True))
    assert result.word == "good"
    assert good["crispy"] > 0.7 and good["fat"] < 0.3 and result.running[-5:].min() > 0.5


def test_a_verdict_does_not_depend_on_its_batch(classifier):
    texts = ["cold", "", "The soup was tasty, but the waiter was rude. " * 40, "not bad at all"]
    for text, together in zip(texts, nextword.classify_many(classifier, texts), strict=True):
        assert together.probabilities == pytest.approx(
            nextword.classify(classifier, text).probabilities, abs=1e-5
        )


def test_eval_remembers_the_columns_and_counts_by_hand(cli, classifier_path):
    rows = "Verdict;Review\nGOOD;It was delicious\ngood;It was awful\nbad;It was burnt\n;none\n"
    result = cli("eval", write("a.csv", rows), "-m", classifier_path, "--json").json
    assert result == {
        "examples": 3,
        "accuracy": 2 / 3,
        "majority_baseline": 2 / 3,
        "left_out": 1,
        "confusion": {"bad": {"bad": 1, "good": 0}, "good": {"bad": 1, "good": 1}},
    }
    assert "66.7%" in cli("eval", "a.csv", "-m", classifier_path).out


def test_three_labels_starting_from_a_next_word_model(cli, demo_path):
    kinds = {
        "drink": ["tea", "milk", "juice"],
        "food": ["rice", "bread", "soup"],
        "pet": ["cat", "dog", "bird"],
    }
    rows = [
        f"{who} a {word} {when}\t{kind}"
        for kind, names in kinds.items()
        for word in names
        for who in ("I have", "We want", "She likes")
        for when in ("today", "now", "")
    ]
    cli("train", write("a.txt", "\n".join(rows)), "--label", 2, "--from", demo_path)
    assert nextword.load().architecture.hidden == nextword.load(demo_path).architecture.hidden
    lines = cli("classify", "-", stdin="They have a dog\nThey want a tea\n").out.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["pet", "drink"]


def test_the_wrong_kind_of_model_is_named(cli, classifier_path, demo_path, corpus):
    for call in (["predict", "a"], ["generate"], ["serve"], ["eval", corpus, "--words"]):
        assert cli(*call, "-m", classifier_path).failed(1, "is a classifier")
    assert cli("classify", "a", "-m", demo_path).failed(1, "next-word model")
    assert cli("train", write("a.csv", "t,y\na b c,1\nd e f,1\n"), "--label", "y").failed(
        1, "1 different"
    )


def test_a_text_sees_the_odds_as_they_would_be_without_it():
    words, text, other = ["<unk>", "\n", "good", "poor"], np.array([1, 2, 2]), np.array([1, 2, 3])
    both, rest = Evidence(words, 2, 4), Evidence(words, 2, 4)
    both.count([text, other], np.array([0, 1]))
    rest.count([other], np.array([1]))
    seen = both.vectors()[2] + both.without_own(np.array([[2]]), np.array([[0]]))[0, 0]
    totals = [np.log(each._counts.sum(axis=1))[:, None] @ each._pulls for each in (both, rest)]
    assert seen + totals[0].sum(axis=0)[0] == pytest.approx(
        rest.vectors()[2] + totals[1].sum(axis=0)[0], abs=1e-6
    )


def test_words_lie_near_their_kind(cli, classifier_path, demo):
    result = cli(
        "words", "tasty", "greasy", "--axes", "good,bad", "-m", classifier_path, "--json"
    ).json
    tasty, greasy = (each["axes"] for each in result["words"])
    assert tasty["good"] > tasty["bad"] and greasy["bad"] > greasy["good"]
    assert "Tuesday" in nextword.word_vectors(demo, ["monday"]).words[0].neighbours
    assert cli("words", "zork", "-m", classifier_path).failed(1, "zork")


def test_vectors_start_the_embedding(corpus):
    events = []
    vectors = write("v.txt", "Tea 9 0 0\nzork 1 1 1\ncoffee 9 0.1 0\n")
    model = nextword.train(
        corpus, vectors=vectors, on_event=events.append, **SMALL | {"embedding": None, "epochs": 1}
    ).model
    assert any(str(event).startswith("Vectors cover 2 of") for event in events)
    assert model.architecture.embedding == 3
