import gzip
import pickle
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from spacy_nlpext import DataError, LimitError, NgramModel, NlpextError
from spacy_nlpext.core.errors import NlpextWarning
from spacy_nlpext.ngram import arpa_reader
from spacy_nlpext.ngram import kenlm as our_kenlm
from tests.ngram.oracle import OWLS, zipf_lines

TRAIN, TEST = zipf_lines(1500, 0), [*zipf_lines(150, 1, 500), "", "w1 </s> w2 <s> <unk>"]
# Pruned as SRILM does it: "a b c" is listed, and its suffix "b c" is not.
ARPA = """\\data\\
ngram 1=6
ngram 2=2
ngram 3=1

\\1-grams:
-1.5\t<unk>
-99\t<s>\t-0.25
-0.75\t</s>
-0.5\ta\t-0.125
-1\tb\t-2.5e-1
-1.25\tc

\\2-grams:
-0.375\ta b\t0.0625
-0.25\t<s> a

\\3-grams:
-0.125\ta b c

\\end\\
"""
BY_HAND = {
    "a b c": [(-0.25, 2, False), (-0.375, 2, False), (-0.125, 3, False), (-0.75, 1, False)],
    "a b z": [(-0.25, 2, False), (-0.375, 2, False), (-1.6875, 1, True), (-0.75, 1, False)],
    "b c": [(-1.25, 1, False), (-1.5, 1, False), (-0.75, 1, False)],
}


def load(tmp_path, text, **options):
    path = tmp_path / "模型 1.arpa"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return NgramModel.from_file(path, **options)


def assert_same_scores(ours, theirs, lines=TEST):
    for bos, eos in [(True, True), (False, False), (True, False)]:
        mine = np.concatenate(ours.full_scores_many(lines, bos, eos))
        peer = [word for line in lines for word in theirs.full_scores(line, bos, eos)]
        assert mine["log_prob"] == approx(np.array([word[0] for word in peer]), abs=1e-5)
        assert [word[1:] for word in mine.tolist()] == [word[1:] for word in peer]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t", "   ").replace("\n", " \n\n ").replace("=", " =  "),
        lambda text: "A model of 2019\n# notes\n" + text.replace("\n\n", "\n").rstrip(),
        lambda text: text.replace("<unk>", "<UNK>").replace("data", "DATA").replace("e-1", "E-01"),
    ],
    ids=["clean", "windows", "cr", "spaces", "title", "capitals"],
)
@pytest.mark.parametrize("block", [7, 1 << 18])
def test_a_file_is_read_however_it_was_saved(tmp_path, monkeypatch, change, block):
    monkeypatch.setattr(arpa_reader, "_BLOCK", block)
    model = load(tmp_path, change(ARPA))
    assert {line: model.full_scores(line) for line in BY_HAND} == BY_HAND


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    data = ARPA.replace("\tc", "\t中").replace(" c", " 中").encode(encoding)
    with pytest.raises(DataError, match=r"1\.arpa:\d+: .*--encoding"):
        load(tmp_path, data)
    assert load(tmp_path, data, encoding=encoding).full_scores("a b 中") == BY_HAND["a b c"]


def test_a_closed_vocabulary_gets_an_unknown_word(tmp_path):
    with pytest.warns(NlpextWarning, match="no <unk>"):
        model = load(tmp_path, ARPA.replace("-1.5\t<unk>\n", "").replace("1=6", "1=5"))
    assert model.score("z", False, False) == -100


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("\\data\\", "", r"arpa: not an n-gram model"),
        ("2=2", "2=3", r":17: the header declares 3 2-grams, and there are 2"),
        ("2=2", "2=1", r":17: the header declares 1 2-grams, and there are 2"),
        ("ngram 2=2\n", "", r":3: expected the number of 2-grams"),
        ("\\end\\", "", r"expected \\end\\ but found the end of the file"),
        ("\\end\\", "\\end\\\nmore", r":22: there is more text"),
        ("\\3-grams", "\\4-grams", r":18: expected \\3-grams:"),
        ("-0.25\t<s> a", "-0.25\ta", r":16: a line of the 2-grams must be"),
        ("-0.25\t<s> a", "-0.25\t<s> a b", r":16: .* what follows them must be a number"),
        ("-0.25\t<s> a", "0.25\t<s> a", r":16: a log probability must be"),
        ("-0.25\t<s> a", "-0,25\t<s> a", r":16: a log probability must be"),
        ("-0.25\t<s> a", "nan\t<s> a", r":16: a log probability must be"),
        ("<s> a", "<s> q", r":16: the word 'q' is not among the 1-grams"),
        ("<s> a", "a b", r":16: 'a b' is listed twice"),
        ("-1.25\tc", "-1.25\ta", r":12: 'a' is listed twice"),
        ("a b c", "b b c", r":19: 'b b c' has a context that is not listed"),
        ("</s>", "end", r"must include </s>"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(DataError, match=cause):
        load(tmp_path, ARPA.replace(old, new))


def test_a_model_past_the_limits_is_refused(tmp_path):
    with pytest.raises(LimitError, match="order 11"):
        load(tmp_path, "\\data\\\n" + "".join(f"ngram {n}=1\n" for n in range(1, 12)))
    with pytest.raises(LimitError, match="may hold"):
        load(tmp_path, ARPA.replace("3=1", "3=99999999999"))


@pytest.mark.filterwarnings("ignore::spacy_nlpext.core.errors.NlpextWarning")
@given(st.lists(st.tuples(st.integers(0, len(ARPA)), st.integers(0, 9), st.binary(max_size=3))))
def test_a_damaged_file_gives_a_model_or_our_error(tmp_path, edits):
    data = bytearray(ARPA.encode())
    for start, length, replacement in edits[:2]:
        data[start : start + length] = replacement
    try:
        model = load(tmp_path, bytes(data))
    except NlpextError as error:
        assert "1.arpa" in str(error)
    else:
        assert len(model.full_scores("a b c")) == 4


@given(st.floats(-1e6, 0, width=32), st.sampled_from(["{!r}", "{:.8e}", "{:.20f}"]))
def test_numbers_are_read_as_python_reads_them(tmp_path, value, form):
    model = load(tmp_path, ARPA.replace("-1.25", form.format(value)))
    assert model.score("c", False, False) == np.float32(form.format(value))


@pytest.mark.parametrize(
    "name, options",
    [
        ("lm.arpa", {"order": 1}),
        ("lm.arpa.gz", {"order": 10}),
        ("lm.arpa.xz", {"order": 4, "prune": [0, 1, 1, 1000]}),
        ("lm.arpa", {"smoothing": "add_one"}),
        ("lm.arpa", {"order": 5, "tokenizer": "characters"}),
    ],
)
def test_a_written_file_reads_back_exactly(tmp_path, name, options):
    model = NgramModel.train([*TRAIN[:300], "é\0 \ud800 \\end\\ -1 <sp"], **options)
    model.to_arpa(tmp_path / name)
    loaded = NgramModel.from_file(tmp_path / name, tokenizer=options.get("tokenizer"))
    assert loaded.vocab == model.vocab
    assert loaded.score_many(TEST) == model.score_many(TEST)


def test_impossible_events_are_written_as_minus_99(tmp_path):
    NgramModel.train(OWLS, 2, "mle").to_arpa(tmp_path / "lm.gz")
    assert b"\n-99\t<unk>\t0\n0\t<s>\t-99\n" in gzip.decompress((tmp_path / "lm.gz").read_bytes())


@pytest.mark.parametrize(
    "build",
    [
        lambda: NgramModel.train(TRAIN, 5),
        lambda: NgramModel.train(TRAIN, 4, prune=[1, 1, 2]).quantize(5),
        lambda: NgramModel.train(TRAIN, 3, "add_k", k=0.1, vocab_size=100),
        lambda: NgramModel.mix([NgramModel.train(TRAIN, 3), NgramModel.train(TEST, 4)], [1, 1]),
    ],
)
def test_kenlm_reads_our_files(tmp_path, build):
    kenlm = pytest.importorskip("kenlm")
    model = build()
    model.to_arpa(tmp_path / "lm.arpa")
    assert_same_scores(model, kenlm.Model(str(tmp_path / "lm.arpa")))


@pytest.mark.parametrize(
    "lines, order, prune",
    [(TRAIN, 5, [0]), (TRAIN, 4, [0, 1, 2]), (TRAIN, 3, [1]), (TRAIN[:60], 3, [0]), (OWLS, 4, [0])],
)
def test_training_and_reading_agree_with_lmplz(tmp_path, lines, order, prune):
    kenlm = pytest.importorskip("kenlm")
    if not shutil.which("lmplz"):
        pytest.skip("needs KenLM's lmplz on PATH")
    path = tmp_path / "lm.arpa"
    command = ["lmplz", "-o", order, "-S", "40M", "--vocab_estimate", 1000, "--discount_fallback"]
    command += ["-T", tmp_path, "--arpa", path, "--prune", *prune]
    text = "\n".join([*lines, ""]).encode()
    subprocess.run(list(map(str, command)), input=text, check=True, capture_output=True)
    for model in (NgramModel.train(lines, order, prune=prune), NgramModel.from_file(path)):
        assert_same_scores(model, kenlm.Model(str(path)), TEST + lines[-20:])


def test_a_program_for_the_kenlm_module_runs_unchanged(tmp_path):
    def program(kenlm):
        config = kenlm.Config()
        config.show_progress, config.load_method = False, kenlm.LoadMethod.LAZY
        model = kenlm.Model(str(tmp_path / "lm.arpa"), config)
        model = pickle.loads(pickle.dumps(model))
        figures, states = [model.order, "w1" in model, "<unk>" in model, "zz" in model], set()
        for line in TEST:
            figures += [model.score(line.encode()), model.perplexity(line)]
            state = kenlm.State()
            model.BeginSentenceWrite(state)
            for word in line.split():
                before, state = state, kenlm.State()
                scored = model.BaseFullScore(before, word, state)
                figures += [scored.log_prob, scored.ngram_length, scored.oov]
                states.add(state)
        return np.array([*figures, len(states)], float)

    NgramModel.train(TRAIN, 3, prune=[0, 0, 1]).to_arpa(tmp_path / "lm.arpa")
    assert program(our_kenlm) == approx(program(pytest.importorskip("kenlm")), rel=1e-5)


def test_a_word_may_hold_a_form_feed_as_lmplz_writes_it(tmp_path):
    (tmp_path / "a.arpa").write_text(
        ARPA.replace("b", "\fa").replace("\tc", "\t\v").replace(" c", " \v")
    )
    model = NgramModel.from_file(tmp_path / "a.arpa")
    assert {"a", "\fa", "\v"} <= set(model.vocab)
    model.to_arpa(tmp_path / "b.arpa")
    assert NgramModel.from_file(tmp_path / "b.arpa").vocab == model.vocab


@pytest.mark.parametrize("tokenizer", ["words", "characters"])
def test_our_files_name_their_tokenizer_in_a_comment(tmp_path, tokenizer):
    model = NgramModel.train(["Owls hunt, at night."], tokenizer=tokenizer, lowercase=True)
    model.to_arpa(tmp_path / "lm.arpa")
    assert NgramModel.from_file(tmp_path / "lm.arpa").score("OWLS hunt.") == model.score(
        "owls hunt."
    )
    assert pytest.importorskip("kenlm").Model(str(tmp_path / "lm.arpa")).order == 3


def test_a_file_of_subwords_asks_for_its_vocabulary(tmp_path):
    NgramModel.train(OWLS, tokenizer="subwords").to_arpa(tmp_path / "lm.arpa")
    with pytest.raises(DataError, match=r"lm\.arpa: .* split by 'subwords'.*name that tokenizer"):
        NgramModel.from_file(tmp_path / "lm.arpa")
