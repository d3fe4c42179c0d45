import gzip
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, Popen, run

import numpy as np
import pytest
from helpers import NEXTWORD, PROMPT, SMALL, random_model, write

import nextword
from nextword.completion.generate import sample
from nextword.config import Sampling


def words(result):
    return [each.word for each in result.suggestions]


def test_predict_inspect_and_eval_agree(two_layers):
    model = nextword.load(two_layers)
    best = nextword.predict(model, PROMPT).suggestions[0]
    result = nextword.inspect(model, PROMPT)
    assert (result.word, result.probability) == (best.word, best.probability)
    row = list(nextword.surprisal(model, write("a.txt", f"{PROMPT} {best.word}")))[7]
    assert 2**-row.surprisal == pytest.approx(best.probability, rel=1e-4)


def test_only_words_are_suggested_and_their_probabilities_are_not_inflated(demo, cli, demo_path):
    result = nextword.predict(demo, "Thank you very much", top=10_000)
    assert all(word[0].isalnum() for word in words(result))
    assert sum(s.probability for s in result.suggestions) < 1 - result.end_probability + 1e-5
    assert "more likely to end" in cli("predict", "-m", demo_path, "Thank you very much").out


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("I speak hi", "Hindi"),
        ("I speak HI", "HINDI"),
        ("I drink Wat", "Water"),
        ("I drink wat", "water"),
        ("ok. tomo", "tomorrow"),
        ('"Oh!" sai', "said"),
        ("I don’", "don’t"),
        (f"{PROMPT} ", "Hindi"),
    ],
)
def test_completions_follow_the_capitals(demo, text, first):
    assert words(nextword.predict(demo, text, partial=True))[0] == first


def test_an_empty_prompt_an_unquoted_one_and_unknown_words(cli, demo_path):
    assert all(
        s["word"][0].isupper()
        for s in cli("predict", "-m", demo_path, "--json").json["suggestions"]
    )
    result = cli("predict", "-m", demo_path, "--json", "I", "met", "Zork", "and", "Zork").json
    assert (result["text"], result["unknown"]) == ("I met Zork and Zork", ["Zork"])


def test_many_prompts_give_a_line_each(cli, demo, demo_path):
    prompts = [PROMPT, "", "Good", "I want to go to the"] * 80
    lines = cli(
        "predict", "-", "-m", demo_path, "--json", stdin="\r\n".join(prompts)
    ).out.splitlines()
    alone = {prompt: words(nextword.predict(demo, prompt)) for prompt in set(prompts)}
    assert [[s["word"] for s in json.loads(line)["suggestions"]] for line in lines] == [
        alone[p] for p in prompts
    ]
    assert cli("predict", "-", "-m", demo_path, stdin=f"{PROMPT}\nGood").out.startswith("Hindi\t")


def test_many_prompts_name_unknown_words_and_an_overlong_line(cli, demo_path):
    outcome = cli("predict", "-", "-m", demo_path, stdin=f"Good\nI met Zork\n{'a ' * 50_001}\nGood")
    assert (outcome.code, len(outcome.out.splitlines())) == (1, 2)
    notice, error = outcome.err.splitlines()
    assert notice == "Line 2: Not in the model's vocabulary: Zork"
    assert "Line 3" in error


def test_a_line_is_answered_before_the_next_is_sent(demo_path):
    command = [*NEXTWORD, "predict", "-", "-m", demo_path, "--json"]
    with Popen(command, stdin=PIPE, stdout=PIPE) as program:
        for sent, text in [(b"Good\ncaf\xc3", "Good"), (b"\xa9\r\n", "café")]:
            program.stdin.write(sent)
            program.stdin.flush()
            assert json.loads(program.stdout.readline())["text"] == text
        assert json.loads(program.communicate(b"no line end")[0])["text"] == "no line end"


@pytest.mark.parametrize("data", ["é\nb\n".encode("utf-16"), gzip.compress("é\nb".encode())])
def test_a_pipe_may_carry_utf16_or_gzip(demo_path, data):
    done = run([*NEXTWORD, "predict", "-", "-m", demo_path, "--json"], input=data, stdout=PIPE)
    assert [json.loads(line)["text"] for line in done.stdout.splitlines()] == ["é", "b"]


def test_named_words_get_their_probabilities(cli, demo, demo_path):
    best = nextword.predict(demo, PROMPT).suggestions[0]
    asked = ["predict", "-m", demo_path, "--word", best.word.upper(), "--word", "Zork"]
    assert cli(*asked, PROMPT, "--json").json["words"] == [
        {"word": best.word.upper(), "probability": best.probability, "rank": 1, "unknown": False},
        {"word": "Zork", "probability": None, "rank": None, "unknown": True},
    ]
    assert "unknown word" in cli(*asked, PROMPT).out
    assert cli(*asked, "-", stdin=PROMPT).out.endswith("\tZork\tunknown\n")
    assert cli(*asked, "--word", "two words", PROMPT).failed(2, "one word")
    everything = nextword.predict(random_model(), "a", words=[*"abcdefg", "<eos>"]).words
    assert len({each.rank for each in everything}) == 8


def test_generation_repeats_by_seed_and_reads_naturally(demo):
    text, again, other = (
        "".join(nextword.generate(demo, length=200, seed=s, temperature=1.5)) for s in (1, 1, 2)
    )
    assert text == again != other
    assert sum(token[0].isalnum() for token in demo.vocabulary.tokenizer.split(text)) == 200
    assert "<unk>" not in text and " ." not in text
    assert all(not line[0].islower() for line in text.splitlines())
    assert next(nextword.generate(demo, PROMPT, temperature=0)) == " Hindi"


@pytest.mark.parametrize(
    ("sampling", "shares"),
    [
        (Sampling(temperature=1), [0.1, 0.6, 0.3]),
        (Sampling(temperature=0.5), [1 / 46, 36 / 46, 9 / 46]),
        (Sampling(temperature=1, top_k=2), [0, 2 / 3, 1 / 3]),
        (Sampling(temperature=1, top_p=0.5), [0, 1, 0]),
        (Sampling(temperature=1, top_p=0.7), [0, 2 / 3, 1 / 3]),
    ],
)
def test_sampling_follows_its_settings(sampling, shares):
    rng = np.random.default_rng(0)
    drawn = [sample(np.log([0.1, 0.6, 0.3]), sampling, rng) for _ in range(3000)]
    assert np.bincount(drawn, minlength=3) / 3000 == pytest.approx(shares, abs=0.03)


def test_beam_search_finds_what_trying_everything_finds():
    model = random_model()
    phrases = [[first, second] for first, second in itertools.product("abcdefg", [*"abcdefg", ""])]
    rows = list(
        nextword.surprisal(model, write("a.txt", "\n".join("a " + " ".join(p) for p in phrases)))
    )
    chances = {
        " ".join(phrase).strip(): 2
        ** -sum(r.surprisal for r in rows if r.line == n and r.position in (2, 3))
        for n, phrase in enumerate(phrases, 1)
    }
    found = {
        s.word: s.probability for s in nextword.predict_phrases(model, "a", words=2).suggestions
    }
    assert found == pytest.approx(dict(sorted(chances.items(), key=lambda p: -p[1])[:5]), rel=1e-4)


def test_one_model_serves_many_threads_quietly(demo, corpus, capsys):
    def work(n):
        text = PROMPT[: 5 + n]
        return nextword.predict(demo, text).to_dict(), nextword.evaluate(demo, corpus).top1

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [work(n) for n in range(8)]
    assert capsys.readouterr() == ("", "")


def test_results_draw_themselves_and_keep_text_as_text(demo, corpus):
    results = [
        nextword.predict(demo, "<b>"),
        nextword.inspect(demo, "<b>"),
        nextword.describe(demo),
        nextword.evaluate(demo, corpus),
        nextword.word_vectors(demo, ["tea"]),
        nextword.train(corpus, **SMALL),
    ]
    drawn = [result._repr_html_() for result in results]
    assert all(html.startswith("<pre") and "<b>" not in html for html in drawn)
    assert "&lt;b&gt;" in drawn[0]
    assert all(getattr(nextword, name) for name in nextword.__all__)


@pytest.mark.parametrize(
    "name", ["predict", "inspect", "classify", "word_vectors", "export", "save"]
)
def test_a_models_name_in_place_of_a_model_is_refused(name):
    with pytest.raises(nextword.OptionError, match="is not a model"):
        getattr(nextword, name)(":english", "text")


def test_a_named_word_has_the_rank_that_eval_gives_it():
    english, text = nextword.load(":english"), "We met Mr."
    (asked,) = nextword.predict_many(english, text, words=["Gray"])
    rows = list(nextword.surprisal(english, write("a.txt", f"{text} Gray")))
    assert asked.words[0].rank == rows[-2].rank > 1
