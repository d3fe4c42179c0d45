"""The language server, which suggests words inside an editor. docs/editors.md describes it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcParseError
from pygls.io_ import StdoutWriter, run
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from nextword.completion.autocomplete import Autocomplete
from nextword.completion.edits import Completion
from nextword.errors import NextwordError
from nextword.models.model import Model, language_model
from nextword.models.store import load
from nextword.servers.lsp_document import Document
from nextword.servers.lsp_markdown import is_in_code
from nextword.threads import ThreadPool

_MARKDOWN_LANGUAGES = ("markdown", "gfm", "mdx", "quarto", "rmd", "pandoc")
_MARKDOWN_FILES = (".md", ".markdown", ".mdx", ".qmd", ".rmd")


class _CurrentModel:
    """The model in the file that `find` names, loaded again whenever that is another file."""

    def __init__(self, find: Callable[[], Path]) -> None:
        self._find = find
        self._stamp = self._look()
        self.model = self._load()

    def refresh(self) -> bool:
        """Whether there is a new model. One that does not load raises its error, but only once."""
        old, self._stamp = self._stamp, self._look()
        if self._stamp in (old, None):
            return False
        self.model = self._load()
        return True

    def _look(self) -> tuple[int, int, int] | None:
        with suppress(OSError):
            status = self._find().stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def _load(self) -> Model:
        model = language_model(load(self._find()))
        Autocomplete(model).suggest("Now, l'aqzx")  # builds the indexes, so that no key must wait
        return model


class _Protocol(LanguageServerProtocol):
    """Keeps the open documents, and completes words in them."""

    current: _CurrentModel

    def __init__(self, *arguments: Any) -> None:
        self._documents: dict[str, Document] = {}
        self._typing: dict[str, Autocomplete] = {}
        super().__init__(*arguments)

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item, encoding = params.text_document, self.workspace.position_encoding or "utf-16"
        is_markdown = item.language_id in _MARKDOWN_LANGUAGES
        is_markdown |= item.uri.lower().endswith(_MARKDOWN_FILES)
        self._documents[item.uri] = Document(item.text, encoding, is_markdown=is_markdown)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.change(getattr(change, "range", None), change.text)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._documents.pop(params.text_document.uri, None)
        self._typing.pop(params.text_document.uri, None)

    def complete(self, params: types.CompletionParams) -> types.CompletionList:
        """The list is always incomplete, so that the editor asks again at the next letter."""
        uri = params.text_document.uri
        if (document := self._documents.get(uri)) is None:
            return types.CompletionList(is_incomplete=True, items=[])
        row, column = document.place(params.position)
        above, line = document.lines[:row], document.lines[row]
        if document.is_markdown and is_in_code(above, line[:column]):
            return types.CompletionList(is_incomplete=True, items=[])

        text = "".join([*above, line[:column]])
        found = self._typing_in(uri).suggest(text, repeat=True, after=line[column:])
        items = [_item(rank, each, document, row, column) for rank, each in enumerate(found)]
        return types.CompletionList(is_incomplete=True, items=items)

    def _typing_in(self, uri: str) -> Autocomplete:
        try:
            if self.current.refresh():
                self._typing.clear()
        except NextwordError as error:
            message = f"nextword keeps the model that it has. {error}"
            warning = types.ShowMessageParams(types.MessageType.Warning, message)
            self.notify(types.WINDOW_SHOW_MESSAGE, warning)
        if uri not in self._typing:
            self._typing[uri] = Autocomplete(self.current.model)
        return self._typing[uri]

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request that it cannot parse unanswered, and the editor would wait."""
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and isinstance(data.get("id"), int | str):
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def refuse(self, error: Exception, _kind: object) -> None:
        """Answer what is no JSON-RPC at all."""
        if not isinstance(error, JsonRpcException):
            kind = JsonRpcParseError if isinstance(error, ValueError) else JsonRpcInvalidRequest
            self._send_data({"jsonrpc": "2.0", "id": None, "error": kind().to_response_error()})


def _item(
    rank: int, completion: Completion, document: Document, row: int, column: int
) -> types.CompletionItem:
    start, stop = column - completion.replace, column + completion.replace_after
    line = document.lines[row]
    where = types.Range(document.position(row, start), document.position(row, stop))
    return types.CompletionItem(
        label=completion.word,
        kind=types.CompletionItemKind.Text,
        sort_text=f"{rank:02}",
        # An editor drops what does not begin as it was typed, such as appointment for "apoint".
        filter_text=line[start:column] + completion.word[completion.replace :],
        text_edit=types.TextEdit(where, completion.insert),
        data={"tail": line[column:stop]},  # for editors that ignore the end of the range
    )


def serve(
    find_model: Callable[[], Path], requests: BinaryIO, answers: BinaryIO, version: str
) -> None:
    """Answer an editor until it says to exit, or goes away."""
    # Editors keep a server's log in a file, and pygls would put the user's text in it.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = LanguageServer("nextword", version, protocol_cls=_Protocol)
    protocol = server.protocol
    assert isinstance(protocol, _Protocol)

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions([" ", "'", "’", "-"]))
    def complete(params: types.CompletionParams) -> types.CompletionList:
        return protocol.complete(params)

    with ThreadPool(1):
        protocol.current = _CurrentModel(find_model)
        protocol.set_writer(StdoutWriter(answers))
        run(Event(), requests, protocol, error_handler=protocol.refuse)
