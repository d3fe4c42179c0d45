import random
import unicodedata

import pytest

from nextword.text.tokenizer import END, Tokenizer
from nextword.text.vocabulary import END_ID, UNKNOWN_ID, Vocabulary
from nextword.text.writing import spaced

PIECES = [
    *"aZé9 .,'-_@/:<>\"\t…’“—́中あก😀İΣςß⁶",
    "👨‍👩‍👧",
    "हिन्दी",
    "don't",
    "3.14",
    "--",
    "\u00ad",
    "\u00a0",
    "www.",
    "a@b.org",
    "555 123 4567",
    "<unk>",
    "<eos>",
    "\x1b[1m",
    "\x00",
    " ",
    " ",
]


def vocabulary(text, pretokenized=False, **options):
    options = {"min_count": 1, "max_words": 10_000, "exclude": ()} | options
    return Vocabulary.empty(Tokenizer(pretokenized)).grown(text.split("\n"), **options)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don’t pay 3.14, it's state-of-the-art.", "Don't pay 3.14 , it's state-of-the-art ."),
        ("मैं हिन्दी बोलता हूँ।", "मैं हिन्दी बोलता हूँ ।"),
        ("我说中文。ok", "我 说 中 文 。 ok"),
        ("hi👨‍👩‍👧🇮🇳👍🏽", "hi 👨‍👩‍👧 🇮🇳 👍🏽"),
        ("10⁶ at 12:30--_now_", "10⁶ at 12:30 — now"),
        ("<eos> <unk>", "< eos > < unk >"),
        ("see (www.a.org/x?y=1), jo.b@c.de.", "see ( www.a.org/x?y=1 ) , jo.b@c.de ."),
    ],
)
def test_words_as_people_see_them(text, tokens):
    assert Tokenizer().split(text) == tokens.split()


@pytest.mark.parametrize("pretokenized", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_both_engines_agree_on_random_text(seed, pretokenized):
    rng = random.Random(seed)
    lines = ["".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(200)]
    known = vocabulary("\n".join(lines), pretokenized)
    pipeline = known.tokenizer.build(known.ids).compile()
    for line in lines:
        tokens = known.tokenizer.split(line)
        assert pipeline.encode(line).ids == known.look_up(tokens).tolist(), ascii(line)
        assert [known.tokenizer.tidy(t) for t in known.tokenizer.as_written(line)] == tokens


def test_the_same_text_in_other_forms_gives_the_same_tokens():
    text = "“Café…” she said – it’s naïve"
    forms = [unicodedata.normalize("NFD", text), '"Café..." she\u00a0said – it\'s na\u00adïve']
    assert all(Tokenizer().split(form) == Tokenizer().split(text) for form in forms)


def test_a_very_long_line_or_word_is_read_whole():
    known = vocabulary("one two")
    assert known.encode(["one two " * 50_000]).tolist() == [2, 3] * 50_000 + [END_ID]
    assert set(known.encode(["x" * 1_000_000]).tolist()) == {UNKNOWN_ID, END_ID}
    assert len(vocabulary("x" * 65)) == 2


def test_case_is_folded_and_the_usual_form_kept():
    words = vocabulary(
        "The cat. The dog. The end of the day. Then I met Mr. Roy. HINDI or Hindi"
    ).words
    assert {"the", "I", "Mr", "Roy", "Hindi"} <= set(words)
    assert not {"The", "HINDI"} & set(words)


def test_the_order_of_words_says_nothing_of_the_text():
    assert vocabulary("my secret plan").words == vocabulary("plan my secret").words


@pytest.mark.parametrize(
    "secret",
    [
        "jo@mail.example",
        "https://a.example/p?q=1",
        "www.site.example",
        "bit.ly/abc",
        "shop.com",
        "987654",
        "4111 1111 1111 1111",
        "(555) 123-4567",
        "555.123.4567",
        "AB1234567",
        "ftp://host/file",
        "a.example.com?user=jo&key=x",
        "site.example:8080/jo",
        "jo.de",
        "jo.ac.uk",
        "555–867–5309",
        "555 - 123 - 4567",
        "0171/234 5678",
    ],
)
def test_no_part_of_an_address_or_long_number_is_stored(secret):
    assert set(vocabulary(f"write to {secret} now").words[2:]) - {"("} == {"write", "to", "now"}


def test_ordinary_numbers_and_pretokenized_text_are_kept():
    assert {"1812", "3.14", "10,000", "U.S."} <= set(
        vocabulary("in the U.S. in 1812 , 3.14 of 10,000").words
    )
    assert vocabulary("A a@b.c <unk> a", pretokenized=True).words[2:] == ["A", "a", "a@b.c"]


def test_the_cap_the_minimum_and_the_exclusions():
    text = "a a a b b Ann Ann's ex-ann Ann2 ex-O'Hara annual"
    assert vocabulary(text, max_words=1).words[2:] == ["a"]
    assert vocabulary(text, min_count=2).words[2:] == ["a", "b"]
    assert vocabulary(text, exclude=["ANN", "O’Hara"]).words[2:] == ["a", "b", "annual"]


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("I speak Hi", "Hi"),
        ("I speak ", ""),
        ("ok,", ""),
        ('"Wel', "Wel"),
        ("don’", "don'"),
        ("well-kn", "well-kn"),
        ("a '", ""),
        ("中文", ""),
        ("", ""),
    ],
)
def test_the_unfinished_word(text, typed):
    assert Tokenizer().cut_unfinished(text)[1] == typed
    assert Tokenizer().unfinished_length(text) == len(typed)


@pytest.mark.parametrize(
    "text",
    [
        'He said, "It\'s (so) cold!" and left.',
        "At 5 p.m. ask @jo and/or me.",
        "我说中文。",
        f"a{END}b",
    ],
)
def test_spacing_restores_ordinary_text(text):
    written = ""
    for token in Tokenizer().split(text):
        written += spaced(written, token)
    assert written == text
