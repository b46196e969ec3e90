import os
import pickle
import time
from dataclasses import dataclass

import numpy as np
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

from spacy_nlpext.core import mapping
from spacy_nlpext.core.atomic import atomic_file, atomic_folder
from spacy_nlpext.core.container import find_declarations
from spacy_nlpext.core.errors import ModelError
from spacy_nlpext.core.record import Notice, Record
from spacy_nlpext.core.storage import Stored


@dataclass
class Toy(Stored):
    kind = "toy"
    words: list
    ids: np.ndarray

    def to_record(self):
        inner = Record({"name": "ids"}, {"ids": self.ids})
        record = Record()
        record.add_strings("words", self.words)
        record.add_part("inner", inner)
        return record

    @classmethod
    def from_record(cls, record):
        words = record.strings("words")
        ids = record.part("inner").array("ids", np.int32, (None, 2), within=(0, 100))
        return cls(words, ids)


def toy(words=("a", "我")):
    return Toy(list(words), np.arange(6, dtype=np.int32).reshape(3, 2))


@given(st.lists(st.text(st.characters() | st.sampled_from("\0\ud800\udc00"))), st.booleans())
def test_any_strings_survive(tmp_path, words, compress):
    toy(words).to_disk(tmp_path / "toy", compress=compress)
    loaded = Toy.from_disk(tmp_path / "toy")
    assert loaded.words == words
    assert loaded.ids.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert loaded.ids.flags.writeable


def test_bytes_and_pickles_give_writable_arrays():
    for loaded in (Toy.from_bytes(toy().to_bytes()), pickle.loads(pickle.dumps(toy()))):
        assert loaded.words == ["a", "我"]
        assert loaded.ids.flags.writeable


def test_a_mapped_model_outlives_its_file_and_never_writes_to_it(tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "MIN_MAPPED_BYTES", 1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    toy().to_disk(tmp_path)
    mapped = Toy.from_disk(tmp_path)
    mapped.ids[0, 0] = 7
    assert Toy.from_disk(tmp_path).ids[0, 0] == 0
    toy(["other"]).to_disk(tmp_path)
    assert mapped.ids.tolist() == [[7, 1], [2, 3], [4, 5]]


def test_every_cut_and_every_changed_byte_is_refused(tmp_path):
    data = toy().to_bytes()
    for i in range(len(data)):
        for damaged in (data[:i], data[:i] + bytes([data[i] ^ 1]) + data[i + 1 :]):
            with pytest.raises(ModelError):
                Toy.from_bytes(damaged)
    (tmp_path / "toy.nlpext").write_bytes(data[:-1])
    with pytest.raises(ModelError, match=r"toy\.nlpext is damaged"):
        Toy.from_disk(tmp_path)


@pytest.mark.parametrize(
    "ids", [np.full((1, 2), 100, np.int32), np.zeros((1, 3), np.int32), np.zeros((1, 2))]
)
def test_an_array_that_a_kernel_could_not_trust_is_refused(ids):
    with pytest.raises(ModelError, match="array 'ids'"):
        Toy.from_bytes(Toy([], ids).to_bytes())


@pytest.mark.parametrize("offsets", [[], [1, 3], [0, 2], [0, 4, 3]])
def test_offsets_are_checked(offsets):
    with pytest.raises(ValueError, match="offsets"):
        Record({}, {"o": np.array(offsets, np.int64)}).offsets("o", 3)


def test_another_kind_and_a_newer_version_are_named():
    class Newer(Toy):
        format_version = 2

        @classmethod
        def migrate(cls, record, version):
            record.add_strings("words", [f"from {version}"])
            return record

    class Other(Toy):
        kind = "other"

    with pytest.raises(ModelError, match="holds a toy model, not a other model"):
        Other.from_bytes(toy().to_bytes())
    with pytest.raises(ModelError, match=r"format version 2.*upgrade"):
        Toy.from_bytes(Newer([], toy().ids).to_bytes())
    assert Newer.from_bytes(toy().to_bytes()).words == ["from 1"]


def test_a_pipeline_folder_gives_its_one_model(tmp_path):
    with pytest.raises(ModelError, match="holds no toy model"):
        Toy.from_disk(tmp_path)
    toy(["one"]).to_disk(tmp_path / "first/toy.nlpext")
    assert Toy.from_disk(tmp_path).words == ["one"]
    toy().to_disk(tmp_path / "second/toy.nlpext")
    with pytest.raises(ModelError, match="several toy models"):
        Toy.from_disk(tmp_path)


def test_a_failed_write_leaves_what_was_there(tmp_path):
    (tmp_path / "folder").mkdir()
    kept = tmp_path / "folder/kept"
    kept.write_bytes(b"whole")
    with pytest.raises(OSError, match="full"), atomic_file(kept) as file:
        file.write(b"ha")
        raise OSError("the disk is full")
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "folder") as folder:
        (folder / "half").touch()
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "folder", kept]
    assert kept.read_bytes() == b"whole"
    with atomic_folder(tmp_path / "folder") as folder:
        (folder / "new").touch()
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "folder", tmp_path / "folder/new"]


@pytest.mark.parametrize("dtype", [b"<,4", b"<U1", b"|O4"])
def test_an_array_that_is_not_of_numbers_is_refused(dtype):
    body = toy().to_bytes()[:-8].replace(b"<i4", dtype)
    with pytest.raises(ModelError, match="not of numbers"):
        Toy.from_bytes(body + xxhash.xxh3_64_digest(body))


def test_notices_and_extras_follow_a_model_into_whatever_holds_it():
    class Holder(Toy):
        def to_record(self):
            record = Record()
            record.add_part("held", held.to_record())
            record.extras.add("torch")
            return record

    held = toy()
    held.notices = (Notice("a model", "MIT"),)
    assert Toy.from_bytes(Toy.from_bytes(held.to_bytes()).to_bytes()).notices == held.notices
    (found,) = find_declarations(b"a layer" + Holder([], None).to_bytes() + toy().to_bytes())
    assert (found.notices, found.extras) == (set(held.notices), {"torch"})


def test_a_large_file_is_verified_once_and_again_after_any_change(tmp_path, monkeypatch):
    monkeypatch.setattr(mapping, "MIN_MAPPED_BYTES", 1)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path = tmp_path / "toy.nlpext"
    toy().to_disk(path)
    time.sleep(0.03)
    Toy.from_disk(path)
    with monkeypatch.context() as patch:
        patch.delattr(xxhash, "xxh3_64_digest")
        assert Toy.from_disk(path).words == ["a", "我"]
    before = path.stat()
    path.write_bytes(path.read_bytes().replace("我".encode(), "你".encode()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for _ in range(2):
        with pytest.raises(ModelError, match="checksum"):
            Toy.from_disk(path)
