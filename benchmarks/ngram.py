"""N-gram models beside KenLM. Needs the ``kenlm`` module, and build_binary on PATH.

    python -m benchmarks.ngram [wikitext2:3 wikitext2:5 eltec:3 eltec:5]

With no arguments it runs WikiText-2, which takes about a minute. Beside the timings it prints
the sizes, and how far each word's score is from KenLM's. Training is timed only if lmplz is
on PATH too; otherwise KenLM gets our ARPA file.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import kenlm
import numpy as np

from spacy_nlpext import NgramModel
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.text.sentences import sentence_starts

from .harness import CORPORA, Row, compare, print_rows

FILES = {
    "wikitext2": ("wikitext2/wiki.train.tokens.gz", "wikitext2/wiki.test.tokens.gz"),
    "eltec": ("eltec_eng/train.txt.xz", "eltec_eng/test.txt.xz"),
}


def load(name: str) -> list[str]:
    """Return a file's lines. lmplz refuses <unk>, so that becomes an ordinary word."""
    return [line.replace("<unk>", "UNKTOK") for line in read_lines(CORPORA / name)]


def run(*command: Any) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def building(name: str, order: int, folder: Path) -> Iterator[Row]:
    """Time the way from a text file to a binary file, and then the loading of both formats."""
    text, arpa, probing, ours = (folder / file for file in ("text", "arpa", "probing", "ours"))

    def train() -> None:
        NgramModel.train(read_lines(text), order, keep_blank=True).to_disk(ours)

    def train_kenlm() -> None:
        run("lmplz", "-o", order, "-S", "4G", "-T", folder, "--text", text, "--arpa", arpa)
        run("build_binary", arpa, probing)

    if shutil.which("lmplz"):
        yield compare(f"{name}: text to model", train, "KenLM", train_kenlm, repeats=1, target=5)
    else:
        train()
        NgramModel.from_disk(ours).to_arpa(arpa)
        run("build_binary", arpa, probing)
    quiet = kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    for kind, our_file, their_file, repeats, target in [
        ("mapped", ours, probing, 5, 1),
        ("ARPA", arpa, arpa, 1, 2),
    ]:
        yield compare(
            f"{name}: load {kind}",
            lambda file=our_file: NgramModel.from_file(file).score("the"),
            "KenLM",
            lambda file=their_file: kenlm.Model(str(file), quiet).score("the"),
            repeats=repeats,
            target=target,
        )


def scoring(name: str, ours: NgramModel, theirs: Any, lines: list[str]) -> Iterator[Row]:
    """Time each way to score. The lines are paragraphs, so single calls also get sentences."""
    sentences = [line[a:b] for line in lines for a, b in pairwise([*sentence_starts(line), None])]
    split = [line.split() for line in lines]

    def one_by_one(model: Any, texts: list[str]) -> Any:
        return lambda: [model.score(text) for text in texts]

    def per_word(model: Any) -> Any:
        return lambda: [list(model.full_scores(line)) for line in lines]

    def decode(model: Any, make_state: Any) -> Any:
        def work() -> None:
            state, following = make_state(), make_state()
            for words in split:
                model.BeginSentenceWrite(state)
                for word in words:
                    model.BaseScore(state, word, following)
                    state, following = following, state

        return work

    size = {"amount": sum(len(words) + 1 for words in split) / 1e6, "unit": "M words"}
    for work, mine, peer, target in [
        ("score_many", lambda: ours.score_many(lines), one_by_one(theirs, lines), 3),
        ("full_scores_many", lambda: ours.full_scores_many(lines), per_word(theirs), 4),
        ("full_scores", per_word(ours), per_word(theirs), None),
        ("score, a line", one_by_one(ours, lines), one_by_one(theirs, lines), 0.7),
        ("score, a sentence", one_by_one(ours, sentences), one_by_one(theirs, sentences), 0.7),
        ("BaseScore", decode(ours, ours.State), decode(theirs, kenlm.State), None),
    ]:
        yield compare(f"{name}: {work}", mine, "KenLM", peer, repeats=5, target=target, **size)


def kenlm_files(name: str, lines: list[str], folder: Path) -> Iterator[Row]:
    """Time both sides on KenLM's own files, and check that the scores are the same."""
    run("build_binary", "-T", folder, "trie", folder / "arpa", folder / "trie")
    size = {"amount": sum(len(line.split()) + 1 for line in lines) / 1e6, "unit": "M words"}
    for kind in ("probing", "trie"):
        ours, theirs = NgramModel.from_file(folder / kind), kenlm.Model(str(folder / kind))
        assert ours.score_many(lines) == list(map(theirs.score, lines))
        yield compare(
            f"{name}: score_many, KenLM's {kind} file",
            lambda model=ours: model.score_many(lines),
            "KenLM",
            lambda model=theirs: list(map(model.score, lines)),
            repeats=5,
            target=2,
            **size,
        )


def quality(ours: NgramModel, theirs: Any, lines: list[str], folder: Path) -> str:
    """Describe the agreement with KenLM, the sizes, and what quantisation costs."""
    mine = np.concatenate(ours.full_scores_many(lines))
    peer = np.array([word for line in lines for word in theirs.full_scores(line)], mine.dtype)
    small = ours.quantize()
    small.to_disk(folder / "quantised")
    sizes = {f: (folder / f).stat().st_size for f in ("ours", "quantised", "probing", "trie")}
    exact, rounded = (m.evaluate(lines, keep_blank=True)["perplexity"] for m in (ours, small))
    return (
        f"largest difference {np.abs(mine['log_prob'] - peer['log_prob']).max():.1e} on "
        f"{len(mine):,} words ({mine['oov'].sum():,} unknown), "
        f"{(mine['ngram_length'] != peer['ngram_length']).sum()} other n-gram lengths; "
        f"perplexity {exact:.3f}, quantised {rounded:.3f}; "
        + ", ".join(f"{file} {size / 1e6:.1f} MB" for file, size in sizes.items())
    )


def rows(jobs: Sequence[str] = ("wikitext2:3", "wikitext2:5")) -> list[Row]:
    """Return the comparisons for each ``corpus:order``."""
    if not shutil.which("build_binary"):
        raise SystemExit("this benchmark needs KenLM's build_binary on PATH")
    found = []
    for job in jobs:
        corpus, order = job.split(":")
        train, test = map(load, FILES[corpus])
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "text").write_text("\n".join([*train, ""]), "utf-8")
            NgramModel.train(train[:100], 5).to_arpa(folder / "arpa")  # loads the kernels
            NgramModel.from_file(folder / "arpa").score("the")
            found += building(job, int(order), folder)
            ours, theirs = NgramModel.from_disk(folder / "ours"), kenlm.Model(f"{name}/probing")
            found += scoring(job, ours, theirs, test)
            found += kenlm_files(job, test, folder)
            print(f"{job}: {quality(ours, theirs, test, folder)}", file=sys.stderr)
    return found


if __name__ == "__main__":
    print_rows(rows(sys.argv[1:]) if sys.argv[1:] else rows())
