"""How much good text and how much junk ``nlpext score --like`` keeps.

    python -m benchmarks.ngram_filter [dev]

Each corpus of good text is halved: one half is the sample, and the other is filtered together
with junk of the same lengths. The method was chosen on ``dev``, which has other corpora and
lacks the last five kinds of junk. The junk is generated here, or is another language or code.
"""

import base64
import codecs
import json
import random
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

import numpy as np

from spacy_nlpext import NgramModel
from spacy_nlpext.formats.files import read_json, read_jsonl, read_lines

from .harness import CORPORA

N_JUNK = 150  # of each kind
BOILERPLATE = [
    "Click here to subscribe to our newsletter.",
    "All rights reserved.",
    "Thank you for your comment!",
    "Buy now and save",
    "We use cookies to give you the best experience on our website.",
]
MENU = "Home About Contact Login Cart Search News Shop FAQ Blog Careers Sitemap Terms Help"
LOREM = "lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor ut"


def treebank(name: str) -> list[str]:
    return [line[9:] for line in read_lines(CORPORA / name) if line.startswith("# text = ")]


def paragraphs(sentences: list[str]) -> list[str]:
    return [" ".join(sentences[i : i + 4]) for i in range(0, len(sentences), 4)]


def good_texts(split: str) -> dict[str, list[str]]:
    gum = treebank(f"gum/{split}.conllu.xz")
    ewt = treebank(f"ud_english_ewt/en_ewt-ud-{split}.conllu.gz")
    found = {"GUM, paragraphs": paragraphs(gum), "EWT, paragraphs": paragraphs(ewt)}
    found["GUM, sentences"] = gum
    if split == "test":
        lines = read_lines(CORPORA / "semeval2010_task8/TEST_FILE_FULL.TXT.gz")
        web = [line.split("\t")[1].strip('"') for line in lines if "\t" in line]
        for tag in ("<e1>", "</e1>", "<e2>", "</e2>"):
            web = [text.replace(tag, "") for text in web]
        found["SemEval-2010, web sentences"] = web
        articles = read_json(CORPORA / "xquad/xquad.en.json.gz")["data"]
        found["XQuAD, paragraphs"] = [p["context"] for a in articles for p in a["paragraphs"]]
    return {name: list(dict.fromkeys(texts)) for name, texts in found.items()}


def junk_makers(rng: random.Random, split: str) -> dict[str, Callable[[list[str]], str]]:
    """Return functions from the words of a good text to junk of about that length."""

    def requests(locale: str) -> list[str]:
        rows = read_jsonl(CORPORA / f"massive/{locale}.{split}.jsonl.gz")
        return [word for _, row in rows for word in row["text"].split()]

    def stretch(words: list[str], n: int) -> str:
        start = rng.randrange(len(words) - n)
        return " ".join(words[start : start + n])

    def garble(word: str) -> str:
        return "".join(rng.choice("aeilrnc1") if rng.random() < 0.25 else c for c in word)

    foreign = requests("de-DE" if split == "dev" else "es-ES")
    module = "argparse.py" if split == "dev" else "_pydecimal.py"
    source = Path(sysconfig.get_path("stdlib"), module).read_text("utf-8").splitlines()
    code = [w for line in source if "#" not in line and {*"=(["} & {*line} for w in line.split()]
    makers = {
        "shuffled": lambda w: " ".join(rng.sample(w, len(w))),
        "garbled": lambda w: " ".join(map(garble, w)),
        "another language": lambda w: stretch(foreign, len(w)),
        "code": lambda w: stretch(code, len(w)),
        "keywords": lambda w: ", ".join(rng.sample(w, len(w) // 2 + 1)),
        "numbers": lambda w: " ".join(f"{rng.random() * 500:.{rng.randrange(3)}f}" for _ in w),
        "repeated": lambda w: " ".join([rng.choice(BOILERPLATE)] * rng.randint(3, 3 + len(w) // 4)),
        "empty": lambda w: rng.choice(["", " ", "---", "* * *", "..."]),
    }
    if split == "test":
        makers |= {
            "menus": lambda w: " | ".join(rng.choices(MENU.split(), k=len(w) // 2 + 1)),
            "Base64": lambda w: base64.b64encode(rng.randbytes(4 * len(w))).decode(),
            "JSON": lambda w: json.dumps({word: rng.randrange(99) for word in w[::2]}),
            "lorem ipsum": lambda w: (
                " ".join(rng.choices(LOREM.split(), k=len(w))).capitalize() + "."
            ),
            "ROT13": lambda w: codecs.encode(" ".join(w), "rot13"),
        }
    return makers


def cases(split: str):
    """Yield each corpus's name, its sample, the good texts to filter, and the junk by kind."""
    rng = random.Random(split)
    makers = junk_makers(rng, split)
    for name, texts in good_texts(split).items():
        rng.shuffle(texts)
        sample, good = texts[::2], texts[1::2]
        words = [text.split() for text in good if len(text.split()) >= 5]
        junk = {
            kind: list(map(make, rng.choices(words, k=N_JUNK))) for kind, make in makers.items()
        }
        yield name, sample, good, junk


def main(split: str = "test") -> None:
    model = NgramModel.default()
    print(
        "| Good text | Sample | Good kept | Junk kept | The junk most kept |\n|---|---|---|---|---|"
    )
    for name, sample, good, junk in cases(split):
        shares = {k: len(model.filter(texts, like=sample)) / N_JUNK for k, texts in junk.items()}
        worst = sorted(shares, key=shares.__getitem__)[::-1][:2]
        print(
            f"| {name} | {len(sample):,} | {len(model.filter(good, like=sample)) / len(good):.1%} "
            f"| {np.mean([*shares.values()]):.1%} "
            f"| {', '.join(f'{kind} {shares[kind]:.0%}' for kind in worst if shares[kind])} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
