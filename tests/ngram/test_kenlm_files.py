"""KenLM's binary files. `python -m tests.ngram.test_kenlm_files` writes those in kenlm_files."""

import copy
import pickle
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_nlpext import LimitError, ModelError, NgramModel, NlpextError
from spacy_nlpext.ngram import kenlm as our_kenlm
from tests.ngram.oracle import zipf_lines
from tests.ngram.test_arpa import ARPA

FOLDER = Path(__file__).with_name("kenlm_files")
OPTIONS = {
    "probing": ["probing"],
    "no-words": ["-v", "-p", "1.1", "probing"],
    "trie": ["trie"],
    "array-trie": ["-a", "22", "trie"],
    "quantised-array-trie": ["-q", "7", "-b", "6", "-a", "255", "trie"],
}
TRAIN = [*zipf_lines(60, 0, 60), "naïve extraordinarily long-windedness 猫"]
TEST = [*zipf_lines(60, 1, 80), *TRAIN[-9:], "", "w1 </s> w2 <s> <unk>", " ".join(TRAIN * 9)]


def build_binary(arpa, path, options):
    command = ["build_binary", "-S", "20M", "-T", Path(arpa).parent, *options, arpa, path]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def assert_identical(model, theirs, lines=TEST):
    for bos, eos in [(True, True), (False, False)]:
        expected = [list(theirs.full_scores(line, bos, eos)) for line in lines]
        assert [words.tolist() for words in model.full_scores_many(lines, bos, eos)] == expected
        assert [model.full_scores(line, bos, eos) for line in lines] == expected
        totals = [theirs.score(line, bos, eos) for line in lines]
        assert model.score_many(lines, bos, eos) == totals
        assert [model.score(line, bos, eos) for line in lines] == totals


@pytest.fixture(scope="module")
def source():
    return NgramModel.train(TRAIN, 4)


@pytest.mark.parametrize("name", OPTIONS)
def test_a_file_scores_as_the_model_that_it_was_built_from(source, name):
    model = NgramModel.from_file(FOLDER / f"{name}.bin")
    found, expected = (np.concatenate(m.full_scores_many(TEST)) for m in (model, source))
    assert found["log_prob"] == approx(expected["log_prob"], abs=0.2 if "quant" in name else 1e-5)
    assert found[["ngram_length", "oov"]].tolist() == expected[["ngram_length", "oov"]].tolist()
    assert (model.ngram_counts, "猫" in model, "dog" in model) == (source.ngram_counts, True, False)


@pytest.mark.slow
@pytest.mark.parametrize("name", OPTIONS)
def test_scores_and_states_are_kenlms_to_the_last_bit(name):
    kenlm, path = pytest.importorskip("kenlm"), str(FOLDER / f"{name}.bin")
    ours, theirs = NgramModel.from_file(path), kenlm.Model(path)
    assert_identical(ours, theirs)

    def decode(model, new_state):
        state, steps, numbers = new_state(), [], {}
        model.BeginSentenceWrite(state)
        for word in " ".join(TEST[:-1]).split():
            before, state = state, new_state()
            steps.append((model.BaseScore(before, word, state), numbers.setdefault(state, word)))
        return steps, len(numbers)

    assert decode(ours, ours.State) == decode(ours, kenlm.State) == decode(theirs, kenlm.State)


@pytest.mark.slow
@pytest.mark.parametrize("order", [2, 3, 6, "pruned by SRILM", "no <unk>"])
def test_whatever_build_binary_writes(tmp_path, order):
    kenlm, arpa = pytest.importorskip("kenlm"), tmp_path / "lm.arpa"
    if not shutil.which("build_binary"):
        pytest.skip("needs KenLM's build_binary on PATH")
    choices = [*OPTIONS.values(), ["-q", "4", "trie"], ["-a", "1", "trie"]]
    if isinstance(order, int):
        NgramModel.train(zipf_lines(3000, 0), order, prune=[0, 0, 1][:order]).to_arpa(arpa)
    elif order == "no <unk>":
        arpa.write_text(ARPA.replace("-1.5\t<unk>\n", "").replace("1=6", "1=5"))
    else:
        arpa.write_text(ARPA)
    if order == 3:
        for n in (1, 2):
            NgramModel.train(zipf_lines(3000, 0), n).to_arpa(tmp_path / f"{n}.arpa")
        choices.append(["-r", f"{tmp_path}/1.arpa {tmp_path}/2.arpa", "probing"])
    if isinstance(order, str):
        choices = [["-p", "3", "probing"], ["trie"], ["-q", "4", "-a", "9", "trie"]]
    for number, options in enumerate(choices):
        build_binary(arpa, path := tmp_path / f"{number}.bin", options)
        lines = [*TEST, "a b c", "b c a b z c", "c b c"]
        assert_identical(NgramModel.from_file(path), kenlm.Model(str(path)), lines)


@pytest.mark.parametrize("name", ["probing", "array-trie"])
def test_next_words_and_samples(source, name):
    model = NgramModel.from_file(FOLDER / f"{name}.bin")
    assert sorted(model.vocab) == sorted(source.vocab)
    for context in ("", "w1 w7", "zz"):
        expected = dict(source.next_words(context, None))
        assert dict(model.next_words(context, None)) == approx(expected, abs=1e-5)
    assert model.sample("naïve", temperature=0.01) == TRAIN[-1]


def test_a_file_goes_into_a_pipeline(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_ngram").initialize(data=FOLDER / "trie.bin")
    nlp.to_disk(tmp_path)
    model = pickle.loads(pickle.dumps(NgramModel.from_file(FOLDER / "trie.bin")))
    assert spacy.load(tmp_path)(TEST[0])._.log10_prob == approx(model.score(TEST[0]))


def test_what_a_file_cannot_do_is_explained(tmp_path):
    model = NgramModel.from_file(FOLDER / "no-words.bin")
    with pytest.raises(NlpextError, match="does not list its words"):
        model.next_words()
    with pytest.raises(NlpextError, match="cannot be written as ARPA: load the ARPA file"):
        model.to_arpa(tmp_path / "lm.arpa")
    with pytest.raises(ModelError, match=r"KenLM binary model, which NgramModel\.from_file"):
        NgramModel.from_disk(FOLDER / "trie.bin")


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda data: data[:40], "cut short"),
        (lambda data: data[:5000], "cut short: it has 5,000 bytes"),
        (lambda data: data.replace(b"version 5", b"version 4"), "not in format version 5"),
        (lambda data: data.replace(b"format version 5", b"incomplete\n"), "did not finish"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, change, cause):
    (tmp_path / "lm.bin").write_bytes(change((FOLDER / "probing.bin").read_bytes()))
    with pytest.raises(ModelError, match=f"lm.bin: .*{cause}"):
        NgramModel.from_file(tmp_path / "lm.bin")


@given(st.sampled_from(list(OPTIONS)), st.integers(88, 200) | st.integers(88, 9000), st.integers())
def test_no_content_sends_a_kernel_out_of_bounds(tmp_path, name, start, seed):
    data, rng = bytearray((FOLDER / f"{name}.bin").read_bytes()), random.Random(seed)
    damage = rng.randbytes(min(rng.choice([1, 8, 5000]), max(len(data) - start, 0)))
    data[start : start + len(damage)] = damage
    (tmp_path / "lm.bin").write_bytes(data)
    try:
        model = NgramModel.from_file(tmp_path / "lm.bin")
    except ModelError as error:
        assert "lm.bin" in str(error)
    else:
        assert np.concatenate(model.full_scores_many(TEST))["ngram_length"].max() <= model.order


def test_the_modules_small_habits(tmp_path):
    scores = our_kenlm.Model(FOLDER / "trie.bin").full_scores("w1 zz")
    assert [next(scores)[2], next(scores)[2], len(list(scores))] == [False, True, 1]
    assert our_kenlm.Config().load_method == our_kenlm.LoadMethod.POPULATE_OR_READ
    with pytest.raises(OSError, match=r"absent\.bin"):
        our_kenlm.Model(tmp_path / "absent.bin")


def test_kenlms_own_states_hold_our_context(source):
    kenlm = pytest.importorskip("kenlm")
    state, scores = kenlm.State(), []
    source.BeginSentenceWrite(state)
    for word in TRAIN[0].split():
        scores.append(source.BaseScore(copy.copy(state), word, state))
    assert sum(scores) == approx(source.score(TRAIN[0], eos=False))
    assert state != kenlm.State()
    source.NullContextWrite(state)
    assert state == kenlm.State()
    with pytest.raises(TypeError, match=r"expected a State, got builtins\.object"):
        source.BaseScore(object(), "w1", state)
    long = NgramModel.train(["a b c d e f g h i j k"], 10)
    with pytest.raises(LimitError, match=r"kenlm\.install"):
        for word in "abcdefghij":
            long.BaseScore(state, word, state)


LABELS = ["", " ", "w", *"0123456789"]


def logits_of(text):
    """Frames that favour each character of a text, and leave its digits in doubt."""
    frames = np.random.default_rng(0).normal(0, 1, (2 * len(text), len(LABELS)))
    frames[::2][np.arange(len(text)), list(map(LABELS.index, text))] += [
        2 if c.isdigit() else 9 for c in text
    ]
    frames[1::2, 0] += 9
    return frames


@pytest.mark.parametrize("name", ["probing.bin", "lm.arpa"])
def test_pyctcdecode_decodes_as_with_kenlm(source, tmp_path, name):
    kenlm, ctc = pytest.importorskip("kenlm"), pytest.importorskip("pyctcdecode")
    source.to_arpa(tmp_path / "lm.arpa")
    path = str((FOLDER if name.endswith("bin") else tmp_path) / name)

    def beams(model):
        language_model = model and ctc.LanguageModel(model, source.vocab)
        decoder = ctc.BeamSearchDecoderCTC(ctc.Alphabet.build_alphabet(LABELS), language_model)
        return {beam[0]: beam[-1] for beam in decoder.decode_beams(logits_of("w1 w7 w49 w0"), 20)}

    expected = beams(kenlm.Model(path))
    assert beams(our_kenlm.Model(path)) == approx(expected, abs=1e-4)
    assert beams(NgramModel.from_file(path)) == approx(expected, abs=1e-4)
    assert beams(None).keys() != expected.keys()


def test_install_serves_libraries_that_import_kenlm(monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)  # as if it were not installed
    our_kenlm.install()
    import kenlm

    assert kenlm.Model is our_kenlm.Model


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        NgramModel.train(TRAIN, 4).to_arpa(f"{folder}/lm.arpa")
        for name, options in OPTIONS.items():
            build_binary(f"{folder}/lm.arpa", FOLDER / f"{name}.bin", options)
