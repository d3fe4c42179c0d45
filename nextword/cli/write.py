"""Commands that suggest or write words."""

import sys
from typing import Annotated

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    Commands,
    Encoding,
    Json,
    ModelPath,
    input_lines,
    open_model,
    print_json,
    show,
    show_each,
    text_of,
)
from nextword.config import TOP, Sampling
from nextword.errors import OptionError


def predict(
    text: Annotated[
        list[str] | None, Argument(help="The text so far, or - for one a line.")
    ] = None,
    model: ModelPath = None,
    top: Annotated[int, Option(help="How many suggestions.")] = TOP,
    partial: Annotated[bool, Option("--partial", help="The last word is unfinished.")] = False,
    phrase: Annotated[int | None, Option(help="Suggest phrases of this many words.")] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Suggest the next word.

    Example: nextword predict "I stay in India and I speak"
    """
    from nextword.cli import last_prompt
    from nextword.views.prediction import prediction

    if partial and phrase is not None:
        raise OptionError("Give --partial or --phrase, not both.")
    loaded, many = open_model(model), text == ["-"]
    texts = input_lines(encoding) if many else [text_of(text)]
    if phrase is None:
        results = nextword.predict_many(loaded, texts, top=top, partial=partial)
    else:
        results = (nextword.predict_phrases(loaded, each, words=phrase, top=top) for each in texts)
    if many:
        show_each(results, lambda r: ((s.word, s.probability) for s in r.suggestions), as_json)
    else:
        show(next(results), prediction, as_json)
        last_prompt.remember(loaded, texts[0])


def generate(
    text: Annotated[list[str] | None, Argument(help="How to begin.")] = None,
    model: ModelPath = None,
    length: Annotated[int, Option(help="Words to write.")] = Sampling.length,
    temperature: Annotated[
        float, Option(help="0 is the likeliest word; 1 is the model's own odds.")
    ] = Sampling.temperature,
    top_k: Annotated[int | None, Option(help="Choose among this many tokens only.")] = None,
    top_p: Annotated[
        float, Option(help="Choose among the likeliest with this sum.")
    ] = Sampling.top_p,
    seed: Annotated[int | None, Option(help="The same seed gives the same text.")] = None,
    as_json: Json = False,
) -> None:
    """Let the model write.

    Example: nextword generate "It was a" --length 30 --seed 1
    """
    from nextword.views.style import safe_lines

    loaded, start = open_model(model), text_of(text)
    pieces = nextword.generate(
        loaded, start, length=length, temperature=temperature, top_k=top_k, top_p=top_p, seed=seed
    )
    if as_json:
        print_json({"text": start, "continuation": "".join(pieces)})
        return
    print(safe_lines(start), end="")
    for piece in pieces:
        print(safe_lines(piece), end="", flush=True)
    print()


def type_(model: ModelPath = None) -> None:
    """Type with suggestions. At the end, the text goes to standard output.

    Example: nextword type > letter.txt
    """
    from nextword.threads import ThreadPool
    from nextword.views.style import safe_lines
    from nextword.views.typewriter import Typewriter

    loaded = open_model(model)
    typing = nextword.Autocomplete(loaded)
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise OptionError("`type` needs a terminal. For a program, use `nextword serve`.")
    with ThreadPool(1):
        text = Typewriter(typing, loaded.vocabulary.tokenizer).run()
    print(safe_lines(text) if sys.stdout.isatty() else text)


def serve(model: ModelPath = None) -> None:
    """Answer an editor, with a line of JSON for each line of JSON.

    Example: echo '{"text": "I speak Hi", "top": 3}' | nextword serve
    """
    from nextword.servers.json_lines import answers

    for answer in answers(open_model(model), sys.stdin.buffer):
        print_json(answer)
        sys.stdout.flush()


COMMANDS: Commands = [predict, type_, generate, serve]
