import json
import random
import time
from pathlib import Path

import numpy as np
import pexpect
import pyte
import pytest
from helpers import NEXTWORD, PROMPT, write
from nextword.tasks import autocomplete, serve
from nextword.text.forms import Forms

import nextword
from nextword import config
from nextword.completion.keystrokes import savings
from nextword.models.model import Model, Recall
from nextword.network import cache, encoder
from nextword.network.parameters import initial
from nextword.text.tokenizer import WordTokenizer
from nextword.text.vocabulary import Vocabulary


def offer(typing, text):
    return {each.word: each.probability for each in typing.suggest(text)}


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_give_the_answers_of_a_fresh_start(demo, seed, monkeypatch):
    monkeypatch.setattr(autocomplete, "_STRIDE", 60)
    rng, typing, text = random.Random(seed), nextword.Autocomplete(demo), ""
    pieces = [
        *"abcI  .,'-\n1。中",
        " speak ",
        " India ",
        " Zork ",
        " zo",
        " wal",
        "555 123 ",
        "a@b.org",
        "é",
        "\u0301",
    ]
    for _ in range(300):
        at = rng.choice([len(text), len(text), rng.randint(0, len(text))])
        cut = rng.choice([0, 0, 0, 1, 1, 6])
        text = (
            text[: max(0, at - cut)] + "".join(rng.choices(pieces, k=rng.randint(0, 2))) + text[at:]
        )
        assert offer(typing, text) == pytest.approx(
            offer(nextword.Autocomplete(demo), text), rel=1e-3
        )
        assert len(typing._states) <= 3 * 60


def test_a_key_reads_one_token_at_most(demo, monkeypatch):
    typing, text, read = nextword.Autocomplete(demo), "I live in Spain. " * 100, []
    typing.suggest(text)
    forward = encoder.forward
    monkeypatch.setattr(encoder, "forward", lambda *a: read.append(len(a[2])) or forward(*a))
    for typed in ["W", "We", "We ", "We", "We g", "We go "]:
        typing.suggest(text + typed)
    assert read == [1] * 4


def test_a_new_name_is_offered_after_one_use_but_an_address_never(demo):
    typing = nextword.Autocomplete(demo)
    text = "I met Zorblax, zo@mail.example or 07700900123. I like "
    assert list(offer(typing, text + "zo")) == ["Zorblax"]
    assert offer(typing, text + "077") == {}
    assert offer(typing, "I like zo") == {}


def test_the_mixture_is_a_distribution(demo):
    typing = nextword.Autocomplete(demo)
    typing.suggest("I met Zork and Zork met me ")
    assert typing._probabilities.sum() == pytest.approx(1, abs=1e-5)


def test_the_cache_gets_weight_only_where_it_helps():
    rng = np.random.default_rng(0)
    words, states = rng.integers(20, size=400), rng.normal(size=(20, 30)).astype(np.float32)
    assert cache.fit(states[words], words, np.full(400, 0.01))["similar"] > 0.9
    never_again = cache.fit(states[words], np.arange(400), np.full(400, 0.01))
    assert never_again["similar"] + never_again["recent"] < 0.02
    in_turn = cache.fit(states[words], np.arange(400) % 25, np.full(400, 0.01))
    assert in_turn["following"] > 0.9


def test_what_followed_a_new_word_follows_it_again():
    text = "Zork Blee met Quib Snarl. I saw Zork Blee. We saw Quib Snarl. They like "
    for first, second in [("Zork", "Blee"), ("Quib", "Snarl")]:
        assert offered(unigram(["tea", "jam"], following=0.9), f"{text}{first} ", 1) == [second]


def unigram(words, **recall):
    """A model that ignores the context, and has `words` in this order of probability."""
    vocabulary = Vocabulary(["<unk>", "\n", *words], WordTokenizer())
    shape, counts = config.Architecture("lstm", 2, 2), 1000 - np.arange(len(vocabulary))
    weights = initial(shape, len(vocabulary), counts, np.random.default_rng(0))
    weights["embedding"][:] = 0
    return Model(shape, vocabulary, weights, recall=Recall(0, 0, **{"following": 0} | recall))


def offered(model, text, top, **options):
    return [s.word for s in nextword.Autocomplete(model).suggest(text, top, **options)]


def test_passed_over_words_give_way_but_the_likeliest_stays():
    model = unigram(["that", "the", "this", "they", "then", "thus"])
    assert (
        offered(model, "so ", 3)
        == offered(model, "so t", 3, repeat=True)
        == ["that", "the", "this"]
    )
    assert offered(model, "so t", 3) == ["that", "they", "then"]
    assert offered(model, "so th", 3) == ["that", "the", "thus"]
    assert offered(model, "so the", 3) == ["the", "they", "then"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("We saw M", "Mary"),
        ("We saw m", "many"),
        ("We saw. M", "Many"),
        ("We saw MA", "MANY"),
        ("We saw b", "big"),
        ("we saw b", "Bob"),  # this writer uses no capitals
    ],
)
def test_a_typed_capital_counts_where_it_is_the_words_own(text, first):
    assert offered(unigram(["many", "Mary", "Bob", "big"]), text, 1) == [first]


VERBS = [stem + end for stem in ("walk", "talk", "cook") for end in ("", "ed", "ing")] + ["jump"]


def test_forms_worked_by_hand():
    # Of the 10 words, 3 take "ed": 3 / (10 + 15). The one in "p", and in "mp", does not.
    rate = 3 / 25 * (15 / 16) ** 2
    assert Forms(VERBS).starting_with("jumpe", []) == pytest.approx({"jumped": rate})


def test_an_unseen_form_is_guessed_and_marked(cli):
    nextword.save(unigram(VERBS, guesses=True))
    answer = cli("serve", stdin='{"text": "Jum"}').json["suggestions"]
    assert [(s["word"], s.get("guess")) for s in answer] == [
        ("Jump", None),
        ("Jumped", True),
        ("Jumping", True),
    ]
    assert offered(unigram(VERBS), "Jum", 5) == ["Jump"]


@pytest.mark.parametrize("leaving_out", [{"exclude": ["jumped"]}, {"min_count": 2}])
def test_a_word_that_was_left_out_is_never_guessed(leaving_out):
    text, tiny = write("a.txt", " ".join(VERBS * 2)), {"hidden": 4, "embedding": 4, "epochs": 1}
    assert "jumped" in offered(nextword.train(text, **tiny).model, "we jumpe", 5)
    secret = write("b.txt", " ".join([*VERBS * 2, "jumped"]))
    assert not offered(
        nextword.train(secret, model="m", **tiny, **leaving_out).model, "we jumpe", 5
    )
    assert not offered(nextword.train(text, start_from="m", epochs=1).model, "we jumpe", 5)


def test_keystrokes_worked_by_hand():
    # "Go" is offered at once: 1 key. "well-read" after two letters: 3. "on" never: 3. Of 16.
    offers = {0: ["go"], 6: ["Well-Read"]}
    assert savings("Go, well-read on!", lambda n: offers.get(n, [])) == 1 - 7 / 16


def test_eval_reports_the_savings(cli, demo_path):
    text = write("a.txt", f"{PROMPT} Hindi.")
    assert (
        0.6
        < cli("eval", text, "-m", demo_path, "--typing", "--json").json["keystroke_savings"]
        < 1 - 8 / 34
    )


def test_serve_answers_every_line_and_goes_on(cli, demo_path, monkeypatch):
    monkeypatch.setattr(serve, "LIMITS", config.Limits(serve_bytes=5000))
    bad = [
        b"",
        b"{",
        b"[]",
        b"\xff\xfe{",
        b'{"text": 1}',
        b'{"text": "", "top": true}',
        b"[" * 4000,
        b"x" * 12000,
    ]
    good = json.dumps({"text": "\ud800 I speak Hi", "top": 1}).encode()
    outcome = cli("serve", "-m", demo_path, stdin=b"\n".join([*bad, good]))
    *errors, answer = map(json.loads, outcome.out.splitlines())
    assert [list(each) for each in errors] == [["error"]] * len(bad)
    assert ([s["word"] for s in answer["suggestions"]], answer["replace"]) == (["Hindi"], 2)


def test_type_in_a_real_terminal(demo_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    line = " ".join([*NEXTWORD, "type", "-m", str(demo_path), "> typed.txt"])
    child, screen = pexpect.spawn("sh", ["-c", line], dimensions=(24, 80)), pyte.Screen(80, 24)
    stream = pyte.ByteStream(screen)

    def press(keys, *expected):
        child.send(keys)
        deadline = time.monotonic() + 30
        while not all(part in "\n".join(screen.display) for part in expected):
            assert time.monotonic() < deadline, screen.display
            if child.expect([r"(?s).+", pexpect.TIMEOUT], timeout=0.1) == 0:
                stream.feed(child.after)

    press("", "Tab takes")
    press(f"\x1b[200~{PROMPT} \x1b[201~", "1 Hindi", "speak: forget 0.")  # a paste
    press("\t.", "speak Hindi.")
    press(" I drink waxx\x7f\x7f", "1 water")
    press("\x1b1", "drink water")
    child.send("\x04")
    child.expect(pexpect.EOF)
    assert Path("typed.txt").read_text() == f"{PROMPT} Hindi. I drink water \n"
