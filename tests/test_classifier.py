import re

import numpy as np
import pytest
from helpers import CORPORA, ROOT, SMALL, write
from nextword.text.cues import cues, denied
from nextword.training.evidence import Evidence

import nextword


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


WORDS = ["<unk>", "\n", "good", "poor", "not", ",", "but", "tea"]


def ids(text):
    return np.array([1, *map(WORDS.index, text.split())])


def counted(*examples):
    evidence = Evidence(WORDS, 2, 16)
    evidence.count([ids(text) for text, _ in examples], np.array([y for _, y in examples]))
    return evidence


def test_a_denial_reaches_four_tokens_or_the_next_pause():
    words = ["tea", "Isn't", "a", "b", "c", "d", "e", "not", "f", ",", "g", "never", "but", "h"]
    assert np.array(words)[denied(cues(words))].tolist() == ["a", "b", "c", "d", "f"]


@pytest.mark.parametrize(
    ("text", "denials", "contrasts"),
    [
        ("não mas no mais", ["não"], ["mas"]),
        ("no pero mas", ["no"], ["pero"]),
        ("non ma no", ["non"], ["ma"]),
        ("pas mais non", ["pas"], ["mais"]),
    ],
)
def test_the_cues_are_those_of_one_language(text, denials, contrasts):
    words = np.array(text.split())
    assert [words[kind].tolist() for kind in cues(text.split()).T[:2]] == [denials, contrasts]


def test_forty_labels_from_ten_examples_each():
    rng = np.random.default_rng(0)
    words = ["".join(row) for row in rng.choice(list("abcdefghiklmnop"), (500, 5))]

    def text(label):
        own = rng.choice(words[5 * label : 5 * label + 5], 2)
        return " ".join(rng.permutation([*own, *rng.choice(words[200:], 5)]))

    rows = "\n".join(f"{text(n % 40)}\tkind{n % 40}" for n in range(400))
    model = nextword.train(write("a.tsv", rows), label="2", column="1").model
    answers = nextword.classify_many(model, [text(n % 40) for n in range(200)])
    assert np.mean([each.label == f"kind{n % 40}" for n, each in enumerate(answers)]) > 0.9


def test_the_odds_of_a_word_by_hand():
    # Each label has 3 counts, and 1 to start with. "good" has 1 of the 8, so it weighs 1 / 13.5.
    evidence = counted(("good good tea", 0), ("poor tea", 1))
    along = evidence.axes @ evidence.vectors()[2] / np.vecdot(evidence.axes, evidence.axes)
    odds = np.log(2.2 / 1.2) / 2 / 13.5
    assert along == pytest.approx([odds, -odds, -odds / 2, odds / 2, 0, 0, 0], abs=1e-6)


@pytest.mark.parametrize("text", ["good good", "not good"])
def test_a_text_sees_no_evidence_in_a_word_that_it_alone_has(text):
    evidence, own = counted((text, 0), ("poor tea", 1)), ids(text)[:, None]
    seen = evidence.vectors()[2] + evidence.without_own(own, np.zeros_like(own))[-1, 0]
    assert np.abs(evidence.vectors()[2]).max() > 1e-3
    assert seen == pytest.approx(0, abs=1e-6)


def test_a_word_that_labels_use_alike_says_nothing_however_rare_a_label_is():
    evidence = counted(*[("good tea", 0)] * 900, *[("poor tea", 1)] * 100)
    assert np.abs(evidence.vectors()[7]).max() < 0.01 * np.abs(evidence.vectors()[3]).max()


def test_not_and_but_work_on_words_never_seen_with_them():
    good, bad = ["tasty", "fresh", "crisp", "lovely"], ["stale", "burnt", "soggy", "awful"]
    rows = [
        f"{start} the dish{n} was {word}\t{label}"
        for label, words in (("good", good), ("bad", bad))
        for word in words
        for n, start in enumerate(["", "but", "never mind,", "not far, and"] * 8)
    ]
    rows += [
        f"dish{n} was not {w}\t{y}"
        for n in range(8)
        for w, y in (("crisp", "bad"), ("soggy", "good"))
    ]
    model = nextword.train(write("a.tsv", "\n".join(rows)), label="2", column="1").model
    verdicts = {
        "it was not tasty": "bad",
        "it was never stale": "good",
        "not far, and tasty": "good",
        "tasty and fresh but stale": "bad",
        "stale and burnt but tasty": "good",
    }
    assert {text: nextword.classify(model, text).label for text in verdicts} == verdicts


@pytest.mark.parametrize(
    "options", [{"cell": "gru"}, {"cell": "rnn"}, {"layers": 2}, {"embedding": 4}]
)
def test_networks_without_tallies_learn_from_a_small_set(options):
    rows = (CORPORA / "reviews.tsv").read_text().splitlines()
    model = nextword.train(write("a.tsv", "\n".join(rows[:600])), label="verdict", **options).model
    texts, labels = zip(*(row.split("\t") for row in rows[-300:]), strict=True)
    answers = [verdict.label for verdict in nextword.classify_many(model, texts)]
    assert np.mean(np.array(answers) == labels) > 0.8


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
