import gzip
import mailbox
import textwrap
import tracemalloc
from email.message import EmailMessage

import pytest
from helpers import write

from nextword import InputError, config
from nextword.readers import Reading, read, sources

ANN, BOB = "Ann Lee <ann@example.org>", "Bob Ray <bob@example.org>"
OWN = "I’ll bring the keys to the café."
HEADERS = "From: Bob Ray <bob@example.org>\nSent: 3 May 2026 10:00\nTo: Ann\nSubject: Keys\n\n"


def mail(text, sender=ANN, **content):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "cy@example.org", "Keys"
    message.set_content(text, **content)
    return message


def mbox(name, *messages):
    box = mailbox.mbox(name)
    for message in messages:
        box.add(message)
    box.close()
    return box._path


def own(message, **reading):
    return list(read(write("a.eml", bytes(message)), Reading(**reading)))


@pytest.mark.parametrize(
    "rest",
    [
        "On Sun, 3 May 2026 at 10:00, Bob Ray <bob@example.org> wrote:\n\n> theirs\n> > older",
        "On Sun, 3 May 2026 at 10:00, Bob Ray <\nbob@example.org> wrote:\n> theirs",
        "On Sun, 3 May 2026 at 10:00, Bob Ray <bob@example.org>\nwrote:\n\ntheirs, unmarked",
        "Am 03.05.26 um 10:00 schrieb Bob Ray:\n> theirs",
        "Le 3 mai 2026 à 10:00, Bob a écrit :\n> theirs",
        "2026年5月3日(日) 10:00 Bob <bob@example.org>:\n> theirs",
        "Bob Ray writes:\n> theirs",
        f"{HEADERS}theirs",
        f"{'_' * 32}\n{HEADERS}theirs",
        f"-----Original Message-----\n{HEADERS}theirs",
        "Von: Bob Ray\nGesendet: Sonntag\nAn: Ann\nBetreff: Keys\n\ntheirs",
        f"---------- Forwarded message ---------\n{HEADERS}theirs",
        "-- \nAnn Lee, head of keys\nWe open at nine.",
        "Sent from my iPhone\n\n> On 3 May 2026, at 10:00, Bob wrote:\n> theirs",
        "Ann Lee | Head of keys\n01632 960000",
        "begin 644 keys.png\nM86)C\nend",
    ],
)
def test_quotations_and_signatures_are_left_out(rest):
    assert own(mail(f"{OWN}\n\n{rest}\n")) == [OWN]


@pytest.mark.parametrize(
    "rest",
    [
        '<div class="gmail_quote"><div class="gmail_attr">Bob:</div><blockquote>x</blockquote>',
        '<div class="gmail_quote"><div class="gmail_attr">Forwarded</div><p>theirs</p></div>',
        '<div>On 3 May 2026, Bob wrote:</div><blockquote type="cite"><p>theirs</p></blockquote>',
        '<hr><div id="divRplyFwdMsg"><b>From:</b> Bob</div><div>theirs</div>',
        "<p><b>From:</b> Bob<br><b>Sent:</b> Sunday<br><b>To:</b> Ann</p><p>theirs</p>",
        '<div class="yahoo_quoted"><div>theirs</div></div>',
        '<div class="gmail_signature"><div>We open at nine.</div></div>',
    ],
)
@pytest.mark.parametrize("with_plain", [False, True])
def test_so_they_are_in_html(rest, with_plain):
    message = mail(OWN)
    (message.add_alternative if with_plain else message.set_content)(
        f"<style>p {{}}</style><div>{OWN}</div>{rest}", subtype="html"
    )
    assert own(message) == [OWN]


def test_answers_between_quotations_are_kept():
    text = "On 3 May 2026, Bob wrote:\n> When?\nAt six.\n\n> Where?\n\nBy the gate.\n"
    assert own(mail(text)) == ["At six.", "By the gate."]


@pytest.mark.parametrize(
    "lines",
    [
        ["The train:", "From: Leeds", "To: York", "It is cheap."],
        ["In 1850 Dickens wrote:", "Something long."],
        ["Hi Bob,", "Thanks,", "Ann", "P.S. Bring a coat"],
        ["Hi Bob,", "Ann", "Oh, and bring a coat."],
        ["From here on it is easy.", "From 10:00 on, in May 2026."],
    ],
)
def test_ones_own_lines_are_not_taken_for_them(lines):
    assert list(read(mbox("a", mail("\n".join(lines))), Reading())) == lines


def test_a_signature_without_dashes_ends_at_the_name():
    text = f"{OWN}\n\nBest wishes,\nAnn\n\nHead of keys\nMill Lane Library\n"
    assert own(mail(text)) == [OWN, "Best wishes,", "Ann"]


def test_wrapped_lines_are_joined_again():
    long = "We could meet by the gate at six and walk down to the harbour together. " * 3
    assert own(mail(f"Hi,\n{textwrap.fill(long, 72)}\n\nBye")) == ["Hi,", long.strip(), "Bye"]
    flowed = mail("We could \nmeet.\nBye\n-- \nAnn\n", params={"format": "flowed"})
    assert own(flowed) == ["We could meet.", "Bye"]


@pytest.mark.parametrize("charset", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("transfer", ["base64", "quoted-printable"])
def test_character_sets_and_encoded_names(charset, transfer):
    message = mail("", sender='"Lée, Zoë" <zoe@example.org>')
    message.set_content(OWN.encode(charset), "text", "plain", transfer, params={"charset": charset})
    assert own(message, author="LÉE, ZOË") == [OWN]


def test_attachments_of_any_kind_are_left_out():
    message = mail(OWN)
    message.add_attachment("an attached note", filename="note.txt")
    message.add_attachment(mail("an attached mail", BOB))
    message.add_attachment(b"\0" * 99, "image", "png", disposition="inline")
    assert own(message) == [OWN]


@pytest.mark.parametrize("name", ["Sent", "sent.txt", "x.2026", "x.mbox.gz"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_an_mbox_is_told_by_its_content(name, newline):
    with open(mbox("box", mail("First."), mail("Theirs.", BOB), mail("Last.")), "rb") as file:
        data = file.read().replace(b"\n", newline)
    write(f"folder/{name}", gzip.compress(data) if name.endswith(".gz") else data)
    assert list(read("folder", Reading(author="ann@example.org"))) == ["First.", "Last."]


def test_a_maildir_with_its_hidden_folders_is_one_mailbox():
    box = mailbox.Maildir("Mail")
    box.add(mail("Theirs.", BOB))
    box.add_folder("Sent").add(mail("Mine."))
    write("Mail/dovecot-uidlist", "3 V1 N2")
    write("Mail/tmp/1.half", bytes(mail("Half written.")))
    corpus = read("Mail", Reading(author="ann lee"))
    assert (list(corpus), corpus.skipped) == (["Mine."], [])
    with pytest.raises(InputError, match="several authors"):
        read("Mail", Reading())


def test_authors_are_counted_over_all_files_and_documents_stay_whole():
    for n, sender in enumerate([ANN, BOB, ANN, "ann@example.org"]):
        write(f"folder/{n}.eml", bytes(mail(f"Mail {n}.", sender)))
    write("folder/notes.txt", "A note.")
    with pytest.raises(InputError, match=r"Ann Lee <ann@example.org> \(2\), Bob Ray .* \(1\)"):
        read("folder", Reading())
    with pytest.raises(InputError, match=r"no author 'Cy'.*Ann Lee.*Bob Ray"):
        read("folder", Reading(author="Cy"))
    for author in ("ANN LEE", "Ann@Example.org"):
        kept = list(read("folder", Reading(author=author)))
        assert kept == ["Mail 0.", "Mail 2.", "Mail 3.", "A note."]
    assert len(list(read("folder", Reading(author="All")))) == 5


def test_a_name_does_not_bring_others_who_share_its_address():
    box = mbox("a", mail("Mine.", "Ann <list@example.org>"), mail("No.", "Bob <list@example.org>"))
    assert list(read(box, Reading(author="ann"))) == ["Mine."]


def test_one_broken_mail_is_named_and_the_rest_is_read():
    broken = mail("")
    broken.set_content(bytes(range(256)), "text", "plain", params={"charset": "utf-8"})
    corpus = read(mbox("a", broken, mail(OWN)), Reading())
    assert list(corpus) == [OWN]
    assert "message 1" in corpus.skipped[0]


def test_attachments_count_neither_to_the_limit_nor_to_memory(monkeypatch):
    monkeypatch.setattr(sources, "LIMITS", config.Limits(corpus_bytes=10**5))
    message = mail(OWN)
    message.add_attachment(b"\0" * 3 * 10**6, "image", "png", filename="a.png")
    box = mbox("a", message)
    tracemalloc.start()
    kept, peak = list(read(box, Reading())), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert kept == [OWN]
    assert peak < 10**6
    with pytest.raises(InputError, match="limit"):
        read(mbox("b", *[mail("A line of text.\n" * 2000)] * 4), Reading())


def test_spaces_added_in_transport_do_not_split_a_word():
    data = f"From: {ANN}\nContent-Transfer-Encoding: quoted-printable \n\nunder= \nstood \n"
    assert list(read(write("a.eml", data), Reading())) == ["understood"]


def test_a_mail_among_notes_needs_an_author():
    write("notes/a.txt", "My own note.")
    write("notes/saved.eml", mail("From someone.").as_bytes())
    corpus = read("notes", Reading())
    assert list(corpus) == ["My own note."] and "--author" in corpus.skipped[0]
    assert len(list(read("notes", Reading(author="all")))) == 2
    assert len(list(read(["notes/a.txt", "notes/saved.eml"], Reading()))) == 2


def test_the_members_of_a_mailing_list_are_several_authors():
    senders = [f"{name} via List <list@mail.example>" for name in ("Ann", "Bob")]
    with pytest.raises(InputError, match="several authors"):
        read(mbox("list", *(mail("Hello.", each) for each in senders)), Reading())
