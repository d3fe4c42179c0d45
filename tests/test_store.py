import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from helpers import ROOT, random_model, same_weights, write

import nextword
from nextword.models import store


@pytest.mark.parametrize("seed", range(8))
def test_save_then_load_is_exact(seed):
    rng = random.Random(seed)
    sizes = [rng.randint(1, 4) for _ in range(3)]
    model = random_model(rng.choice(["lstm", "gru", "rnn"]), *sizes, tied=rng.random() < 0.5)
    model.parameters["projection"] = np.asfortranarray(model.parameters["projection"])
    nextword.save(model, "m")
    loaded = nextword.load("m")
    assert same_weights(model, loaded)
    assert (loaded.architecture, loaded.vocabulary.words) == (
        model.architecture,
        model.vocabulary.words,
    )


@pytest.mark.parametrize("number", range(1, store.FORMAT + 1))
def test_a_model_of_each_format_opens_whole(number):
    """Every release must pass this test with these very files."""
    model = nextword.load(ROOT / "tests" / "data" / f"format-{number}.safetensors")
    expected = json.loads((ROOT / "tests" / "data" / f"format-{number}.json").read_text("utf-8"))
    assert nextword.describe(model).to_dict() == expected["info"]
    result = nextword.predict(model, expected["text"])
    assert {s.word: s.probability for s in result.suggestions} == pytest.approx(
        expected["words"], abs=1e-5
    )
    assert model.recall.guesses == (number > 1)


def test_any_cut_or_changed_byte_is_noticed():
    data, rng = store.serialize(random_model()), random.Random(0)
    for size in [0, 3, 8, 20, 40, len(data) - 1, *rng.sample(range(len(data)), 40)]:
        with pytest.raises(nextword.ModelError, match="cut short"):
            nextword.load(write("m", data[:size]))
    for place in rng.sample(range(len(data)), 300):
        changed = bytearray(data)
        changed[place] ^= 1 << rng.randrange(8)
        with pytest.raises(nextword.ModelError):
            nextword.load(write("m", changed))
    with pytest.raises(nextword.ModelError, match="altered"):
        nextword.load(write("m", data[:-1] + bytes([data[-1] ^ 1])))


def test_foreign_newer_and_oversized_files_are_told_apart(monkeypatch):
    for foreign in (b"my notes", safetensors.numpy.save({"w": np.zeros(2)}), b"\0" * 99):
        with pytest.raises(nextword.ModelError, match="not a nextword model"):
            nextword.load(write("m", foreign))
    with pytest.raises(nextword.ModelError, match="cut short"):
        nextword.load(
            write("m", (2**60).to_bytes(8, "little") + store.serialize(random_model())[8:])
        )
    lying = replace(random_model(), architecture=random_model(hidden=9).architecture)
    with pytest.raises(nextword.ModelError, match="do not fit"):
        nextword.load(write("m", store.serialize(lying)))
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", store.FORMAT + 1)
        write("m", store.serialize(random_model()))
    with pytest.raises(nextword.ModelError, match="newer version"):
        nextword.load("m")


def test_the_old_model_is_kept_but_a_damaged_one_does_not_replace_the_backup():
    first, second = random_model(seed=1), random_model(seed=2)
    assert nextword.save(first, "m") is None
    assert same_weights(nextword.load(nextword.save(second, "m")), first)
    write("m", Path("m").read_bytes()[:-5])
    nextword.save(second, "m")
    assert same_weights(nextword.load("m.bak"), first)


@pytest.mark.parametrize("name", ["m", "m.bak", "m.checkpoint"])
def test_training_never_replaces_someone_elses_file(cli, name):
    nextword.save(random_model(), "m")
    write(name, "my thesis")
    assert cli("train", "not even read.txt", "--model", "m").failed(1, name, "--force")
    assert Path(name).read_text() == "my thesis"


def test_the_file_holds_no_passage(demo_path):
    assert b"speak Hindi" not in demo_path.read_bytes()
    assert demo_path.stat().st_mode & 0o077 == 0
