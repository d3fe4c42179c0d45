import io
import textwrap

import docx
import pypdf
import pytest
from test_readers import PARAGRAPHS, archive, passages

from nextword import InputError

WORD = 'xmlns:w="urn:w" xmlns:mc="urn:mc"'
ODF = 'xmlns:office="urn:o" xmlns:text="urn:t" xmlns:style="urn:s"'


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def pdf(*pages):
    font = "/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        stream = "BT /F 9 Tf 12 TL 9 90 Td " + " ".join(f"({x}) Tj T*" for x in lines) + " ET"
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]{contents}{font}>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Size 99>>\nstartxref\n0\n%%EOF".encode("cp1252")


@pytest.mark.parametrize(
    ("inner", "shown"),
    [
        (control(control(f"<w:hyperlink><w:ins>{run('deep')}</w:ins></w:hyperlink>")), "A deep"),
        (control(run("Click here"), "<w:showingPlcHdr/>"), "A"),
        (run("x", "<w:vanish/>") + run("seen", '<w:vanish w:val="0"/>'), "A seen"),
        (f"<w:del>{run('x')}</w:del><w:moveFrom>{run('x')}</w:moveFrom>", "A"),
        (f"<w:ruby><w:rt>{run('き')}</w:rt><w:rubyBase>{run('木')}</w:rubyBase></w:ruby>", "A 木"),
        (run("page") + '<w:r><w:br w:type="page"/></w:r>' + run("after"), "A page after"),
        ("<w:r><w:instrText>PAGE</w:instrText></w:r>" + run("field"), "A field"),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "A 10⁶"),
        (
            "<mc:AlternateContent><mc:Choice/><mc:Fallback><w:t>😊</w:t></mc:Fallback>"
            "</mc:AlternateContent>",
            "A 😊",
        ),
    ],
)
def test_docx_gives_what_word_shows(inner, shown):
    body = f"<w:document {WORD}><w:body><w:p>{run('A ')}{inner}</w:p></w:body></w:document>"
    assert passages("a.docx", archive({"word/document.xml": body})) == [shown]


def test_docx_with_a_table_and_a_header():
    document, data = docx.Document(), io.BytesIO()
    document.add_paragraph(PARAGRAPHS[0])
    document.add_table(1, 1).cell(0, 0).text = "In a cell"
    document.sections[0].header.add_paragraph("On every page")
    document.save(data)
    assert passages("a.docx", data.getvalue()) == [PARAGRAPHS[0], "In a cell"]


def test_odt():
    content = f"""<office:document-content {ODF}><office:automatic-styles>
      <style:style style:name="T1"><style:text-properties text:display="none"/></style:style>
      </office:automatic-styles><office:body><office:text>
      <text:tracked-changes><text:p>deleted</text:p></text:tracked-changes><text:h>Head</text:h>
      <text:list><text:list-item><text:p>One<text:s/>ca<text:span>fé</text:span><text:note>
        <text:note-citation>1</text:note-citation><text:note-body><text:p>A note.</text:p>
        </text:note-body></text:note>,<text:tab/>two<office:annotation><text:p>comment</text:p>
        </office:annotation><text:span text:style-name="T1">hidden</text:span>.</text:p>
      </text:list-item></text:list></office:text></office:body></office:document-content>"""
    assert passages("a.odt", archive({"content.xml": content})) == [
        "Head",
        "One café, two.",
        "A note.",
    ]


@pytest.mark.parametrize("name", ["a.rtf", "a.doc"])
def test_rtf(name):
    text = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 Arial;}}"
        r"{\info{\author Ann}}{\header Top\par}\f0 A caf\'e9 {\b in}deed \u-10179?\u-8704?\par "
        r'{\listtext 1.\tab}See {\field{\*\fldinst{HYPERLINK "http://a.b"}}{\fldrslt the map}}'
        r"{\v hidden}{\deleted gone} under\-stood.\par {\pict " + "0f" * 400 + "}"
        r"\trowd \bullet\tab m{\super 2}\cell {\f1 \'e4\'e0}\cell\row}"
    )
    assert passages(name, text) == ["A café indeed 😀", "See the map understood.", "m²", "да"]


def test_latex():
    text = r"""\documentclass{article}\usepackage{amsmath}\newcommand{\x}[1]{no #1}
        \begin{document}\maketitle \section*{The Start}\label{sec:a} % a comment
        A caf\'e~\citep[p.~3]{key} is 5\% \emph{na\"ive}\footnote{A note.}, or
        % between lines
        ``\texttt{so}'' \href{http://a.b/%20}{they} say $x_t$ (\ref{a}).
        \begin{align} a &= b

        \end{align} It goes on.
        \begin{lstlisting}
        cost = $5 % code
        \end{lstlisting}

        \begin{figure}[ht]\includegraphics[width=3cm]{a.png}\caption[s]{A view}\end{figure}
        \begin{itemize}\def\a{\b{no}}\item 10\textsuperscript{6}
        \item \textbf{Two} \unknown{three}\end{itemize}
        A stray } and an open $ spoil

        nothing else. \end{document} Notes to self"""
    assert passages("a.tex", text) == [
        "The Start",
        "A café is 5% naïve, or “so” they say. It goes on.",
        "A note.",
        "A view",
        "10⁶",
        "Two three",
        "A stray and an open",
        "nothing else.",
    ]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>He <label>said</label> <x-y>so</x-y><o:p></o:p> then.", ["He said so then."]),
        ("<p><ruby><rb>木<rp>(<rt>き<rp>)</ruby>だ", ["木だ"]),
        ("<p>Before <![ x ]> and <![if a]>after.", ["Before and after."]),
        ('<p>The war<a epub:type="noteref">a</a> ended.', ["The war ended."]),
        ('<p>It was <span role="doc-pagebreak">17</span>over.', ["It was over."]),
        ('<div>It was <div class="pagenum">17</div>over.', ["It was over."]),
        ('<p>War<a href="#n">[1]</a>, peace<sup>2</sup>, 10<sup>6</sup>', ["War, peace, 10⁶"]),
        ('<p>See part <a href="#c">3</a> on the 2<sup>nd</sup>', ["See part 3 on the 2nd"]),
        ("<p hidden>no<p>under&shy;stood<input hidden> well", ["understood well"]),
    ],
)
def test_html_gives_what_a_browser_shows(page, expected):
    assert passages("a.html", page) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nPart one: dawn\n\nProse.\n\n---\n\nMore.", ["Part one: dawn", "Prose.", "More."]),
        ("---\n# why\ntags:\n- a\n\nnote: >\n  long\n---\nProse.", ["Prose."]),
        ("See [[a/Roof]], [[x#^1|Ann]]![[a.png]]. #to/do ^a1b2", ["See Roof, Ann."]),
        ("One %% not\n\nthis %% ==two==[^1]\n\n[^1]: Three", ["One two", "Three"]),
        ("- [x] Ask ✅ 2026-12-20\n\n> [!tip]\n> Soon\n\ndue:: now", ["Ask", "Soon"]),
        ("C# is #1 at $5 or $6, `#a` $x_t$", ["C# is #1 at $5 or $6, #a"]),
        ("```\n%%time\n```\nKept\n```\n%%time\n```", ["Kept"]),
        ("un<b>believ</b>able<br>[link](#a)", ["unbelievable link"]),
    ],
)
def test_markdown_and_vaults(text, expected):
    assert passages("a.md", text) == expected


def test_a_deep_list_is_read_whole_or_refused():
    def nested(depth):
        return "".join(f"{'  ' * n}- item\n" for n in range(depth)) + "\nThe end."

    assert passages("a.md", nested(60)) == ["item"] * 60 + ["The end."]
    with pytest.raises(InputError, match="deep"):
        passages("b.md", nested(130))


def test_pdf_without_line_end_hyphens():
    lines = [
        "The ferry left the quay at dawn and the pas-",
        "sengers came down the hill, as was well under\xad",
        "stood by all of the gulls that were there to meet",
        "their dogs.",
        "7",
    ]
    assert passages("a.pdf", pdf(lines)) == [
        "The ferry left the quay at dawn and the passengers came down the hill, as was well "
        "understood by all of the gulls that were there to meet their dogs."
    ]


def test_pdf_without_headers_and_footers():
    lines = textwrap.wrap(text := " ".join(PARAGRAPHS), 45)
    pages = [
        [["The Ferry", f"Chapter one {n}"][n % 2], *lines[2 * n : 2 * n + 2], f"Draft, p. {n}"]
        for n in range((len(lines) + 1) // 2)
    ]
    assert " ".join(passages("a.pdf", pdf(*pages))) == text


def test_an_encrypted_pdf_is_read_unless_it_has_a_password():
    def locked(password):
        writer, data = pypdf.PdfWriter(io.BytesIO(pdf(["Open to all."]))), io.BytesIO()
        writer.encrypt(password, "owner", algorithm="AES-128")
        writer.write(data)
        return data.getvalue()

    assert passages("a.pdf", locked("")) == ["Open to all."]
    with pytest.raises(InputError, match="locked"):
        passages("b.pdf", locked("secret"))
