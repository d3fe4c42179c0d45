"""Commands that suggest or write words."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from typer import Argument, Option

import nextword
from nextword.cli.common import (
    Commands,
    Encoding,
    Json,
    ModelPath,
    model_name,
    notice,
    open_model,
    print_json,
    show,
    show_line,
    text_of,
)
from nextword.config import TOP, Sampling
from nextword.errors import InputError, OptionError

if TYPE_CHECKING:
    from nextword.completion.predict import Prediction


def predict(
    text: Annotated[
        list[str] | None, Argument(help="The text so far, or - for one a line.")
    ] = None,
    model: ModelPath = None,
    top: Annotated[int, Option(help="How many suggestions.")] = TOP,
    partial: Annotated[bool, Option("--partial", help="The last word is unfinished.")] = False,
    phrase: Annotated[int | None, Option(help="Suggest phrases of this many words.")] = None,
    word: Annotated[
        list[str] | None, Option(help="Also give this word's probability. May be repeated.")
    ] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Suggest the next word.

    Example: nextword predict "I stay in India and I speak"
    """
    from nextword.cli import last_prompt
    from nextword.threads import ThreadPool
    from nextword.views.prediction import prediction

    if phrase is not None and (partial or word):
        raise OptionError(f"Give {'--partial' if partial else '--word'} or --phrase, not both.")
    loaded = open_model(model)

    def answers(texts: list[str]) -> Iterator["Prediction"]:
        if phrase is None:
            return nextword.predict_many(loaded, texts, top=top, partial=partial, words=word or ())
        return (nextword.predict_phrases(loaded, each, words=phrase, top=top) for each in texts)

    with ThreadPool(1):
        if text == ["-"]:
            _answer_each_line(answers, encoding, as_json)
        else:
            result = next(answers([text_of(text)]))
            show(result, prediction, as_json)
            last_prompt.remember(loaded, result.text)


def _answer_each_line(
    answers: Callable[[list[str]], Iterator["Prediction"]], encoding: str | None, as_json: bool
) -> None:
    from nextword.cli.arriving_lines import numbered_batches
    from nextword.views.prediction import unknown_notice

    for batch in numbered_batches(encoding):
        for (number, _), result in zip(batch, answers([line for _, line in batch]), strict=True):
            shown = result.words or result.suggestions
            show_line(result, ((each.word, each.probability) for each in shown), as_json)
            if result.unknown:
                notice(f"Line {number}: {unknown_notice(result.unknown)}")
        sys.stdout.flush()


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
    from nextword.threads import ThreadPool
    from nextword.views.style import safe_lines

    loaded, start = open_model(model), text_of(text)
    pieces = nextword.generate(
        loaded, start, length=length, temperature=temperature, top_k=top_k, top_p=top_p, seed=seed
    )
    with ThreadPool(1):
        if as_json:
            print_json({"text": start, "continuation": "".join(pieces)})
            return
        print(safe_lines(start), end="")
        for piece in pieces:
            print(safe_lines(piece), end="", flush=True)
        print()


def type_(
    file: Annotated[
        Path | None, Argument(help="The file to edit. Without one, the text is printed at the end.")
    ] = None,
    model: ModelPath = None,
    encoding: Encoding = None,
) -> None:
    """Type with suggestions.

    Example: nextword type letter.txt
    """
    from nextword.cli.typing_session import type_text
    from nextword.models.model import language_model

    loaded = language_model(open_model(model))
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise OptionError("`type` needs a terminal. For a program, use `nextword serve`.")
    type_text(loaded, file, encoding)


def serve(model: ModelPath = None) -> None:
    """Answer a program, with a line of JSON for each line of JSON.

    Example: echo '{"text": "I speak Hi", "top": 3}' | nextword serve
    """
    from nextword.servers.json_lines import answers

    for answer in answers(open_model(model), _requests()):
        print_json(answer)
        sys.stdout.flush()


def lsp(
    model: ModelPath = None,
    _stdio: Annotated[bool, Option("--stdio", hidden=True)] = False,  # some editors add it
) -> None:
    """Suggest words inside an editor, as a language server on standard input and output.

    Example, for the editor's settings: nextword lsp
    """
    from nextword.models.places import default_model, path_of
    from nextword.servers import lsp

    model_name(model)  # says which one it is
    streams = _requests(), sys.stdout.buffer
    lsp.serve(lambda: path_of(model or default_model()), *streams, nextword.__version__)


def _requests() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("Cannot read standard input: it is closed.")
    return sys.stdin.buffer


COMMANDS: Commands = [predict, type_, generate, serve, lsp]
