import json
import zipfile

import pytest
from helpers import write

from nextword import InputError, config
from nextword.readers import Reading, read, sources

STAMPS = [
    "14/12/2026, 09:05 - ",
    "12/14/26, 9:05\u202fPM - ",
    "14.12.26, 09:05 - ",
    "2026-12-14 9:05 p.\xa0m. - ",
    "14.12.2026 klo 9.05 - ",
    "2026/12/14 下午9:05 - ",
    "2026. 12. 14. 오후 9:05 - ",
    "١٤\u200f/١٢\u200f/٢٠٢٦، ٩:٠٥ م - ",
    "[14/12/2026, 09:05:31] ",
    "[12/14/26, 9:05:31\u202fAM] ",
    "[09:05, 14/12/2026] ",
]


def chat(*lines, stamp=STAMPS[0]):
    return "".join(f"{stamp}{line}\n" for line in lines)


def by(author, name, content):
    return list(read(write(name, content), Reading(author=author)))


@pytest.mark.parametrize("stamp", STAMPS)
def test_whatsapp_in_any_region(stamp):
    text = chat(
        "Messages and calls are end-to-end encrypted. Tap to learn more.",
        "Ann: Note: bring keys\n\nand a coat",
        "Bob: theirs\nand more of theirs",
        'Bob changed the subject from "a" to "b: c"',
        "Ann: at 9:30 - or so",
        stamp=stamp,
    )
    assert by("ann", "a.txt", text) == ["Note: bring keys", "and a coat", "at 9:30 - or so"]
    with pytest.raises(InputError, match=r"authors: Ann \(2\), Bob \(1\)\. .*--author all"):
        by(None, "a.txt", text)


def test_androids_notes_are_left_out():
    notes = ["<Media omitted>", "<Medien ausgeschlossen>", "You deleted this message", "null"]
    notes += ["POLL:\nLunch?\nOPTION: yes (1 vote)", "location: https://maps.google.com/?q=1,2"]
    notes += ["IMG-1.jpg (file attached)\nmy caption", "fine <This message was edited>"]
    notes += ["look\n[13/12, 10:01] Bob: pasted"]
    text = chat(*(f"Ann: {note}" for note in notes))
    assert by(None, "a.txt", text) == ["my caption", "fine", "look"]


def test_an_iphones_notes_are_left_out_in_any_language():
    notes = ["Club: \u200eNachrichten sind verschlüsselt.", "Ann: \u200eBild weggelassen"]
    notes += ["Ann: a.pdf • \u200e2 Seiten \u200eDokument weggelassen", "Ann: gut \u200e<Neu>"]
    assert by(None, "_chat.txt", chat(*notes, stamp="\u200e[14.12.26, 09:05:31] ")) == ["gut"]


def test_a_phone_number_is_a_name():
    text = chat("\u202a+44\xa07700 900123\u202c: mine", "Bob: theirs")
    assert by("+447700900123", "a.txt", text) == ["mine"]


def test_a_diary_is_not_a_chat():
    text = chat("Woke late.", "Walked to town.", "Bought these: eggs, tea.")
    corpus = read(write("a.txt", text), Reading(author="Ann"))
    assert list(corpus) == text.splitlines()
    assert "--author" in corpus.skipped[0]


def test_whatsapps_zip_counts_only_its_chat(monkeypatch):
    monkeypatch.setattr(sources, "LIMITS", config.Limits(corpus_bytes=10**4))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("IMG-1.jpg", b"\0" * 10**5)
        archive.writestr("sent to me.txt", "theirs")
        archive.writestr("WhatsApp Chat with Bob.txt", chat("Ann: café", "Bob: theirs"))
    assert list(read("a.zip", Reading(author="Ann"))) == ["café"]


@pytest.mark.parametrize("whole_account", [False, True])
@pytest.mark.parametrize("indent", [None, 1])
def test_telegram(whole_account, indent):
    ann = {"type": "message", "from": "Ann", "from_id": "user1"}
    spans = [{"type": "blockquote", "text": "theirs"}, "so ", {"type": "bold", "text": "good"}]
    messages = [
        {"type": "service", "actor": "Ann", "action": "phone_call", "text": ""},
        {**ann, "text": "café"},
        {**ann, "text": spans},
        {**ann, "text": "theirs", "forwarded_from": None},
        {**ann, "text": "", "photo": "photos/1.jpg"},
        {**ann, "text": "theirs", "from": None, "from_id": "user2"},
    ]
    export = {"name": "Bob", "type": "personal_chat", "messages": messages}
    export = {"about": "Your data", "chats": {"list": [export]}} if whole_account else export
    assert by("ann", "result.json", json.dumps(export, indent=indent)) == ["café", "so good"]


def test_messenger_is_decoded_twice_and_read_oldest_first():
    said = [("Zoë Li", text) for text in ("café 😀", "Zoë sent a photo.", "I sent a photo.")]
    said += [("Zoë Li", "Reacted 👍 to your message"), ("Bob", "theirs")]
    messages = [
        {
            "sender_name": name.encode().decode("latin-1"),
            "timestamp_ms": n,
            "content": text.encode().decode("latin-1"),
        }
        for n, (name, text) in enumerate(said)
    ]
    messages.append({**messages[0], "content": "You called Bob.", "call_duration": 0})
    messages.append({"content": "by nobody"})
    export = json.dumps({"participants": [], "messages": messages[::-1]}, indent=2)
    assert by("zoë li", "message_1.json", export) == ["café 😀", "I sent a photo."]


def test_messengers_encrypted_chats_are_encoded_once():
    export = {"messages": [{"senderName": "Zoë", "text": "café", "timestamp": 1, "type": "text"}]}
    assert by("Zoë", "a.json", json.dumps(export)) == ["café"]


def test_a_chat_as_a_web_page_is_refused():
    with pytest.raises(InputError, match="JSON"):
        by(None, "messages.html", '<div class="message default clearfix">theirs</div>')


def test_a_chat_without_the_author_is_reported():
    paths = [write("a.txt", chat("Ann: mine")), write("b.txt", chat("Bob: theirs"))]
    corpus = read(paths, Reading(author="Ann"))
    assert [each.format for each in corpus.documents] == ["WhatsApp, 1 message by Ann"]
    assert corpus.skipped == ["Skipped: b.txt has no text by Ann."]


@pytest.mark.parametrize("name", ["chat.txt", "chat.md"])
def test_a_message_may_end_in_a_files_name(name):
    lines = ["Ann: Send me the report.pdf", "Bob: Here", "Ann: my a.pdf (file attached)\nmy a.pdf"]
    assert list(read(write(name, chat(*lines)), Reading(author="Ann"))) == [
        "Send me the report.pdf"
    ]
