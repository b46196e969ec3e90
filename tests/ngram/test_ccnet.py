"""CCNet's and datatrove's perplexities, against their steps done with sentencepiece and KenLM."""

import json
import re
import unicodedata
from pathlib import Path

import pytest
import spacy
from pytest import approx

from spacy_nlpext import NgramModel, NlpextError
from spacy_nlpext.ngram import kenlm as our_kenlm
from spacy_nlpext.ngram.normalizers import normalize, source_offsets
from tests.ngram.test_component import run
from tests.ngram.test_filtering import SAMPLE
from tests.ngram.test_kenlm_files import build_binary

FOLDER = Path(__file__).with_name("kenlm_files")
DOCUMENTS = [
    "The “Café” opened in 1999—at 10.30…\nOur team said so.",
    "  İT COST 1,250 (三 € ☃) ＡＢ！\t\x85The end ",
    "a snowman ☃ and ½ ｶ more",
    *SAMPLE[::9],
]


@pytest.mark.parametrize(
    "text, ccnet, datatrove",
    [
        ("Café “Zoë” — 1,250.5…", 'cafe "zoe"  -  0,000.0...', 'cafe "zoe"  -  0.0...'),
        ("one\ntwo\x7f İ", "onetwo i", "onetwo i"),
        ("《他》说：１２个。", '"他"说:00个.', '"他"说:0个.'),
        ("한 ٣٫٥", "\u1112\u1161\u11ab 0٫0", "\u1112\u1161\u11ab 0"),
    ],
)
def test_normalisation(text, ccnet, datatrove):
    for how, expected in (("ccnet", ccnet), ("datatrove", datatrove)):
        assert normalize(text, how) == expected
        assert len(source_offsets([text, text], how)) == 2 * len(expected)


def by_hand(text, how):
    text = unicodedata.normalize("NFD", text.strip().lower())
    text = "".join(c for c in text if unicodedata.category(c) not in ("Mn", "Cc"))
    text = re.sub(r"\d" if how == "ccnet" else r"\d+([.,]\d+)?", "0", text)
    return text.translate(str.maketrans({"“": '"', "”": '"', "—": " - ", "…": "...", "！": "!"}))


@pytest.mark.parametrize("how", [None, "ccnet", "datatrove"])
def test_perplexities_are_theirs(how):
    kenlm, spm = pytest.importorskip("kenlm"), pytest.importorskip("sentencepiece")
    pieces = spm.SentencePieceProcessor(str(FOLDER / "en.sp.model"))
    theirs, expected = kenlm.Model(str(FOLDER / "en.arpa.bin")), []
    for text in DOCUMENTS:
        line = " ".join(pieces.encode_as_pieces(by_hand(text, how or "ccnet")))
        expected.append(10 ** (-theirs.score(line) / (len(line.split()) + 1)))

    model = NgramModel.from_file(FOLDER / "en.arpa.bin", normalize=how)
    assert model.perplexity_many(DOCUMENTS) == approx(expected, rel=1e-12)
    assert list(map(model.perplexity, DOCUMENTS)) == approx(expected, rel=1e-12)
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_ngram").engine = NgramModel.from_bytes(model.to_bytes())
    assert [doc._.perplexity for doc in nlp.pipe(DOCUMENTS)] == approx(expected, rel=1e-5)
    records = "\n".join(json.dumps({"text": text}) for text in DOCUMENTS)
    options = ["--model", FOLDER / "en.arpa.bin", "--jsonl", *["--normalize", how] * bool(how)]
    written = map(json.loads, run("score", *options, stdin=records).stdout.split("\n")[:-1])
    assert [record["perplexity"] for record in written] == approx(expected, abs=0.006)


def test_scores_go_to_the_tokens_of_the_text_as_it_was():
    model = NgramModel.train(["a 0 b ... c"], 2, tokenizer="words", normalize="datatrove")
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_ngram").engine = model
    scores = [score for score, _, _ in model.full_scores("a 0 b ... c", eos=False)]
    assert [token._.log10_prob for token in nlp("Á 1,250 B … c")] == approx(scores)


def test_the_kenlm_module_takes_text_that_is_already_split():
    assert our_kenlm.Model(FOLDER / "en.arpa.bin").tokenize("▁The 12") == ["▁The", "12"]
    with pytest.raises(NlpextError, match="normalize must be ccnet or datatrove"):
        NgramModel.from_file(FOLDER / "en.arpa.bin", normalize="nfkc")


if __name__ == "__main__":  # writes the two files
    import os
    import shutil
    import tempfile

    import sentencepiece

    with tempfile.TemporaryDirectory() as folder:
        # A few of NFKC's rules: all of them would take 240 KB.
        forms = {c: unicodedata.normalize("NFKC", c) for c in "ａｂ½ｶ"}
        rules = [f"{ord(c):X}\t{' '.join(f'{ord(d):X}' for d in to)}\n" for c, to in forms.items()]
        os.chdir(folder)  # the model records the name of the rules' file
        Path("rules.tsv").write_text("".join(rules))
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(by_hand(text, "ccnet") for text in [*SAMPLE, DOCUMENTS[0]]),
            model_prefix="en.sp",
            vocab_size=80,
            normalization_rule_tsv="rules.tsv",
            minloglevel=2,
        )
        split = sentencepiece.SentencePieceProcessor("en.sp.model").encode_as_pieces
        texts = [*SAMPLE[::3], *DOCUMENTS[:3]]
        NgramModel.train([" ".join(split(by_hand(t, "ccnet"))) for t in texts]).to_arpa("en.arpa")
        build_binary("en.arpa", FOLDER / "en.arpa.bin", ["probing"])
        shutil.copy("en.sp.model", FOLDER)
