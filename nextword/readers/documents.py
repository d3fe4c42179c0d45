"""Documents that are not text files: PDF, DOCX and EPUB."""

import io
import logging
import posixpath
import re
import zipfile
from urllib.parse import unquote
from xml.etree import ElementTree

from nextword.errors import InputError
from nextword.readers import markup, plain
from nextword.readers.sources import Budget, decode

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read(name: str, data: bytes, budget: Budget) -> tuple[str, list[str]] | None:
    """The format and the passages, or None if `data` is no such document."""
    try:
        if data.startswith(b"%PDF-"):
            return "PDF", _pdf(name, data, budget)
        if not data.startswith(b"PK\x03\x04"):
            return None
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            budget.spend(name, sum(item.file_size for item in archive.infolist()) - len(data))
            if "META-INF/container.xml" in archive.namelist():
                return "EPUB", _epub(name, archive)
            if any(part.startswith("word/") for part in archive.namelist()):
                return "DOCX", _docx(data)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # these parsers have no common error for a bad file
        raise InputError(f"{name} is damaged or locked ({error}). Save it again as text.") from None
    raise InputError(f"{name} is an archive, but not DOCX or EPUB. Unpack it, or save it as text.")


def _docx(data: bytes) -> list[str]:
    import docx

    # Not `.paragraphs`, which misses tables. A fallback repeats a text box for older programs.
    body = docx.Document(io.BytesIO(data)).element.body
    paragraphs = body.xpath(".//w:p[not(ancestor::*[local-name() = 'Fallback'])]")
    prose = [p for p in paragraphs if not re.search("Code|Preformatted", p.style or "")]
    # Nor `.text`, which misses tracked insertions and form fields.
    runs = (p.xpath("(. | * | */*)[not(self::w:moveFrom)]/w:r") for p in prose)
    return [" ".join("".join(run.text for run in each).split()) for each in runs]


def _epub(name: str, archive: zipfile.ZipFile) -> list[str]:
    container = ElementTree.fromstring(archive.read("META-INF/container.xml"))
    path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = ElementTree.fromstring(archive.read(path))
    files = {item.attrib["id"]: item.attrib["href"] for item in package.findall(".//{*}item")}
    chapters = [files[entry.attrib["idref"]] for entry in package.findall(".//{*}itemref")]
    passages = []
    for chapter in dict.fromkeys(chapters):
        place = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(chapter)))
        passages += markup.read_html(decode(f"{place} in {name}", archive.read(place), None)[0])
    return passages


def _pdf(name: str, data: bytes, budget: Budget) -> list[str]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages = []
    for page in pypdf.PdfReader(io.BytesIO(data)).pages:
        pages.append(page.extract_text().translate(_LIGATURES))
        budget.spend(name, len(pages[-1]))
    text = "\n".join(pages)
    if not text.strip():
        raise InputError(f"{name} holds no text. If it is a scan, run OCR on it first.")

    # A hyphen at a line's end is the typesetter's, unless the word has it elsewhere too.
    compounds = set(re.findall(r"\b\w+-\w+", text.lower()))

    def keeps_hyphen(line: str, following: str) -> bool:
        word = re.search(r"\b\w+-\w+", line.rpartition(" ")[2] + following.partition(" ")[0])
        return not following[0].islower() or (word is not None and word[0].lower() in compounds)

    lines = [line.strip() for line in text.splitlines()]
    without_page_numbers = [line for line in lines if not line.isdigit()]
    return plain.unwrapped(without_page_numbers, keeps_hyphen)
