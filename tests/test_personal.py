import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import NEXTWORD, random_model, write

import nextword
from nextword.models import file
from nextword.models.places import path_of


@pytest.fixture
def personal(demo):
    """A small personal model, so that updates are quick."""
    nextword.save(demo, ":personal")
    return path_of(":personal")


def knows(word, model=":personal"):
    return word in nextword.load(model).vocabulary.ids


def test_the_first_learn_starts_from_english_and_serves_every_folder(cli, monkeypatch, tmp_path):
    note = write("a.txt", "I had my first zumbathon today. I did not recieve the email.")
    assert cli("learn", note, "--json").json["base"] == ":english"
    monkeypatch.chdir(tmp_path)
    outcome = cli("predict", "my zumba", "--partial", "--json")
    assert "zumbathon" in [each["word"] for each in outcome.json["suggestions"]]
    assert ":personal" in outcome.err
    assert not knows("recieve")
    facts = cli("info", "--json").json
    assert (facts["name"], facts["training"]["words_learned"]) == (":personal", 12)


def test_another_language_starts_from_nothing(cli):
    assert cli("learn", write("a.txt", "Wir gehen heute schwimmen."), "--json").json["base"] is None
    assert cli("learn", write("a.txt", "Morgen regnet es wieder.")).code == 0
    assert knows("schwimmen") and knows("regnet") and not knows("the")


def test_what_was_learned_is_passed_over_and_no_passage_is_stored(cli, personal):
    write("notes/a.txt", "The falconer has a kestrel.\n")
    cli("learn", "notes")
    before = personal.read_bytes()
    assert "nothing new" in cli("learn", "notes").out
    assert personal.read_bytes() == before
    write("notes/a.txt", "The  falconer has a kestrel.\nIt flew.\n")
    assert cli("learn", "notes", "--json").json["tokens"] == 4
    assert not [path for path in personal.parent.iterdir() if b"has a kes" in path.read_bytes()]


def test_a_model_put_back_from_its_backup_learns_the_text_again(cli, personal):
    for text in ("The falconer came.", "The kestrel flew."):
        cli("learn", write("a.txt", text))
    os.replace(f"{personal}.bak", personal)
    cli("learn", write("a.txt", "The falconer came.\nThe kestrel flew."))
    assert knows("kestrel")
    assert (
        nextword.load().training["words_learned"]
        == nextword.load(f"{personal}.bak").training["words_learned"] + 3
    )


def test_after_unlearn_no_file_holds_the_word_and_learn_keeps_it_out(cli, personal, tmp_path):
    for text in ("Zebedee came by.", "It is Zebedee's kestrel.", "We had tea."):
        cli("learn", write("a.txt", text))
    stopped = file.Unfinished({"run": {"seconds": 1}}, {})
    write(f"{personal}.checkpoint", file.serialize(nextword.load(), stopped))
    cli("predict", "I saw Zebedee")
    before = nextword.predict(nextword.load(), "We had", top=2).suggestions

    assert cli("unlearn", "ZEBEDEE", "--json").json["removed"] == ["Zebedee", "Zebedee's"]
    after = nextword.predict(nextword.load(), "We had", top=2).suggestions
    assert after[0].probability / after[1].probability == pytest.approx(
        before[0].probability / before[1].probability, rel=1e-4
    )
    cli("learn", write("a.txt", "Zebedee and ex-Zebedee saw a merlin."))
    assert knows("merlin") and knows("kestrel")
    ours = [path for name in ("data", "state") for path in (tmp_path / name).rglob("*.*")]
    assert len(ours) > 6
    assert not [path for path in ours if b"zebedee" in path.read_bytes().lower()]


def test_unlearn_takes_a_word_of_the_english_model_out_of_a_new_personal_one(cli):
    assert cli("unlearn", "spinach").code == 0
    assert not knows("spinach") and knows("spinach", ":english")
    assert cli("unlearn", "spinach", "-m", ":english").failed(1, "stays as it is")
    assert cli("unlearn", "spinach", "-m", "gone").failed(1, "no model")
    assert cli("unlearn", "?").failed(2, "word")


def test_learn_never_replaces_someone_elses_file(cli):
    nextword.save(random_model(), "m")
    for name in ("m.learned", "m"):
        write(name, "my thesis")
        assert cli("learn", write("a.txt", "a b"), "-m", "m").failed(1, name, "--force")


def test_two_at_once_lose_nothing(personal):
    words = ["kestrel", "merlin"]
    runs = [subprocess.Popen([*NEXTWORD, "learn", write(w, f"I saw a {w}.")]) for w in words]
    assert [run.wait() for run in runs] == [0, 0]
    assert all(map(knows, words))


def test_kills_leave_a_model_that_opens_and_a_later_learn_makes_up_for_them(personal):
    rng, began = random.Random(0), time.monotonic()
    subprocess.run([*NEXTWORD, "learn", write("a.txt", "I saw a kestrel.")], check=True)
    whole, words = time.monotonic() - began, []
    for n in range(int(os.environ.get("NEXTWORD_KILLS", 4))):
        words.append("".join(rng.choices("bcdfg", k=9)))
        call = ["learn", write(f"notes/{n}.txt", f"I saw a {words[-1]}.")]
        run = subprocess.Popen([*NEXTWORD, *(call if n % 2 else ["unlearn", "tea"])])
        time.sleep(whole * rng.uniform(0.5, 1))
        run.kill()
        run.wait()
        assert knows("kestrel")
        write(f"notes/{n}.txt", f"I saw a {words[-1]}.")
    nextword.learn("notes")
    assert all(map(knows, words))
    assert not list(Path(personal.parent).glob("*.part"))


def test_train_on_the_personal_model_keeps_its_history(cli, personal):
    cli("learn", write("a.txt", "Zebedee saw a kestrel."))
    cli("unlearn", "Zebedee")
    cli("train", "a.txt", "--from", ":personal", "-m", ":personal", "--epochs", 1)
    assert not knows("zebedee")
    assert "nothing new" in cli("learn", "a.txt").out


def test_unlearn_says_when_commands_here_use_another_model(cli, personal):
    nextword.save(personal_model := nextword.load(":personal"), "nextword.safetensors")
    outcome = cli("unlearn", personal_model.vocabulary.words[-1])
    assert "--model nextword.safetensors" in outcome.err


def test_the_environment_does_not_make_train_replace_it(cli, personal, monkeypatch):
    monkeypatch.setenv("NEXTWORD_MODEL", ":personal")
    before = path_of(":personal").read_bytes()
    outcome = cli("train", write("a.txt", "uno dos tres"), "--epochs", 1, "--json")
    assert outcome.json["model"] == "nextword.safetensors"
    assert path_of(":personal").read_bytes() == before


def test_a_finished_learn_removes_the_checkpoint_of_a_stopped_one(personal):
    def stop(event):
        if not isinstance(event, str):
            signal.raise_signal(signal.SIGINT)

    text, checkpoint = (
        write("a.txt", "We met Zed. " * 400),
        Path(f"{path_of(':personal')}.checkpoint"),
    )
    with pytest.raises(nextword.TrainingInterruptedError):
        nextword.learn(text, on_event=stop)
    with pytest.raises(nextword.OptionError, match="Rename"):
        nextword.train(text, model=":personal", start_from=checkpoint)
    assert checkpoint.exists()
    nextword.learn(text)
    assert not checkpoint.exists()


def test_unlearn_names_what_it_did_not_find_and_what_looks_alike(cli, personal):
    cli("learn", write("a.txt", "Quenne met the Quennes at Müllerhof."))
    result = cli("unlearn", "quenne", "Mullerhof", "--json").json
    assert (result["removed"], result["not_found"]) == (["Quenne"], ["mullerhof"])
    assert result["alike"] == ["Müllerhof", "Quennes"]


def test_a_short_update_learns_every_sentence(personal):
    rng = random.Random(0)
    words = nextword.load().vocabulary.words[50:200]
    lines = [" ".join(rng.choices(words, k=9)) for _ in range(200)]
    figures = nextword.learn(write("a.txt", "\n".join(lines))).figures
    assert (figures["tokens"], figures["held_out_tokens"]) == (2_000, 0)
