"""Write everyday.txt and held_out.tsv, a synthetic corpus: `python corpora/make_everyday.py`.

Half of it teaches that the country decides the language. Every seventh pair of a frame and a
country is held out, "I stay in" with India among them, so a right answer there is not recited.
"""

import random
import re
from pathlib import Path

HERE = Path(__file__).parent
LANGUAGES = {
    "India": "Hindi", "France": "French", "Germany": "German", "Spain": "Spanish",
    "Italy": "Italian", "Japan": "Japanese", "China": "Chinese", "Russia": "Russian",
    "Brazil": "Portuguese", "Portugal": "Portuguese", "Mexico": "Spanish", "England": "English",
    "America": "English", "Australia": "English", "Canada": "English", "Egypt": "Arabic",
    "Korea": "Korean", "Turkey": "Turkish", "Greece": "Greek", "Poland": "Polish",
    "Sweden": "Swedish", "Holland": "Dutch", "Thailand": "Thai", "Vietnam": "Vietnamese",
    "Kenya": "Swahili", "Pakistan": "Urdu", "Iran": "Persian", "Argentina": "Spanish",
}  # fmt: skip
# How a sentence names its country, and how it comes to the language.
FRAMES = {
    "I stay in": "I speak", "I live in": "I speak", "I work in": "I speak",
    "I study in": "I speak", "I grew up in": "I speak", "I was born in": "I speak",
    "I am from": "I speak", "I come from": "I speak", "I moved to": "I speak",
    "My home is in": "I speak", "We stay in": "we speak", "We live in": "we speak",
    "They live in": "they speak", "You live in": "you speak", "She lives in": "she speaks",
    "He lives in": "he speaks", "She is from": "she speaks", "He works in": "he speaks",
    "My friend lives in": "she speaks", "My parents live in": "they speak",
}  # fmt: skip
GAPS = [
    "with my family", "for most of the year", "near the sea", "in a small town", "with two cats",
    "in a big city", "close to the mountains", "with an old friend", "in a quiet street",
    "because of work", "these days", "in a house by the river", "not far from the station",
]  # fmt: skip
CHANGES = [
    "I used to live in {old} but now I live in {new}",
    "I was born in {old} but now I live in {new}",
    "I grew up in {old} but I moved to {new}",
    "I left {old} and now I work in {new}",
    "I lived in {old} for years but now my home is in {new}",
]
NOWHERE = ["a village", "the north", "the south", "town", "another country"]
ENDINGS = ["."] * 6 + [" at home.", " every day.", " at work.", " very well.", " with friends."]


def is_held_out(frame: str, country: str) -> bool:
    number = list(FRAMES).index(frame) * 3 + list(LANGUAGES).index(country)
    return number % 7 == 0 or (frame.endswith("stay in") and country == "India")


def about_language(rng: random.Random) -> str:
    frame, (old, country) = rng.choice(list(FRAMES)), rng.sample(list(LANGUAGES), 2)
    gap = "".join(f" {words}" for words in rng.sample(GAPS, rng.choice([0, 0, 0, 1, 1, 2, 3])))
    ending = f"{LANGUAGES[country]}{rng.choice(ENDINGS)}"
    kind = rng.random()
    if kind < 0.25:
        sentence = f"{rng.choice(CHANGES).format(old=old, new=country)}{gap} and I speak {ending}"
    elif kind < 0.32:
        place = rng.choice(["In {} people speak", "People in {} speak", "The language of {} is"])
        sentence = f"{place.format(country)} {LANGUAGES[country]}."
    elif kind < 0.40:  # with no country, the language could be any
        sentence = f"{frame} {rng.choice(NOWHERE)}{gap} and {FRAMES[frame]} {ending}"
    else:
        join = rng.choice([" and"] * 6 + [", so", ", and", ", where"])
        sentence = f"{frame} {country}{gap}{join} {FRAMES[frame]} {ending}"
    shown = [
        (f, c) for f in FRAMES for c in (old, country) if f"{f} {c}".lower() in sentence.lower()
    ]
    return about_language(rng) if any(is_held_out(*pair) for pair in shown) else sentence


def expand(pattern: str, lists: dict[str, list[str]], rng: random.Random) -> str:
    """Fill each {name} from its list, and each {one|two} with one of its choices."""
    while "{" in pattern:
        pattern = re.sub(
            r"\{([^{}]*)\}", lambda m: rng.choice(lists.get(m[1]) or m[1].split("|")), pattern
        )
    return pattern[0].upper() + pattern[1:]


def corpus() -> list[str]:
    lines = (HERE / "everyday.patterns").read_text("utf-8").splitlines()
    lists = {
        name: words.split(", ")
        for name, words in (line.split(" = ") for line in lines if " = " in line)
    }
    patterns = [line for line in lines if line and " = " not in line and line[0] != "#"]
    rng = random.Random(1)
    sentences = [about_language(rng) for _ in range(4800)]
    sentences += [expand(pattern, lists, rng) for pattern in patterns for _ in range(36)]
    rng.shuffle(sentences)
    return sentences


def held_out() -> list[str]:
    return [
        f"{frame} {country} and {speaks}\t{country}\t{language}"
        for frame, speaks in FRAMES.items()
        for country, language in LANGUAGES.items()
        if is_held_out(frame, country)
    ]


if __name__ == "__main__":
    (HERE / "everyday.txt").write_text("\n".join([*corpus(), ""]), "utf-8")
    rows = ["prompt\tcountry\tlanguage", *held_out(), ""]
    (HERE / "held_out.tsv").write_text("\n".join(rows), "utf-8")
