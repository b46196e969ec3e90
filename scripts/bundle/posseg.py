"""Build the bundled tagger of ``jieba.posseg``.

    python -m scripts.bundle.posseg TREEBANK OUTPUT

TREEBANK is the folder that `chinese_treebank` wrote. No open corpus has jieba's tags, so they are
derived: a word keeps the tag of jieba's dictionary if that fits its part of speech in the sentence,
and otherwise gets the tag that does. The project's own sentences add the words of speech and news.
"""

import re
import sys
from pathlib import Path

from spacy_nlpext import Segmenter
from spacy_nlpext.formats.conllu import read_sentences
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.segmenter.lexicon import TAG, TAGS
from spacy_nlpext.segmenter.pos import PosTagger

from .chinese_treebank import Row, rows_of

OWN_SENTENCES = Path(__file__).parents[2] / "assets/segmenter/tagged.txt"
OWN_COPIES = 6
SETTINGS = {"epochs": 8, "learning_rate": 0.1, "dropout": 0.3, "margin": 1.0, "min_count": 3}
#: Idioms, set phrases, abbreviations, interjections, onomatopoeia, modal particles, and words of
#: place and time are so in any sentence.
LEXICAL = {"i", "l", "j", "e", "o", "y", "s", "t"}
PARTICLES = {"的": "uj", "了": "ul", "着": "uz", "过": "ug", "地": "uv", "得": "ud", "们": "k"}
NAMES = {"PER": "nr", "LOC": "ns", "ORG": "nt"}


def table(default: str, kept: str = "", **changed: str) -> dict[str, str]:
    """Return what each listed tag becomes. The key ``*`` stands for any other."""
    return {"*": default, **{tag: tag for tag in kept.split()}, **changed}


NOUN = table("n", "f b r m ng vn an nz", v="vn", a="an", ad="an", vd="vn", g="ng")
VERB = table("v", "a p d z vg", ad="a", an="a")
BY_UPOS = {
    "NOUN": NOUN,
    "PROPN": table("nz", "n nr ns nt b vn", nrt="nr", nrfg="nr", v="vn"),
    "VERB": VERB,
    "AUX": table("v", "p d"),
    "ADJ": table("a", "b z m f n r v vn"),
    "ADV": table("d", "c r z m f p v ad n", a="ad", an="ad", vn="vd"),
    "SCONJ": table("d", "c r m f p v u ad", a="ad"),
    "CCONJ": table("c", "d"),
    "ADP": table("p", "v d"),
    "PRON": table("r"),
    "DET": table("r", "m b a f n"),
    "NUM": table("m", "r"),
    "PART": table("n", "a b d f h k m p q r u v c ng vg", g="ng"),
}


def tag_of(row: Row, number: int, listed: str, is_whole_name: bool) -> str:
    """Return the tag of the word at this place in its sentence, counting from 1."""
    upos, xpos, _ = row.tag
    name = row.name[2:]
    if listed in LEXICAL and name != "PER":
        return listed
    if name == "PER" or (is_whole_name and listed != "ns"):
        return NAMES[name]
    if listed == "nt" and name == "ORG":
        return listed
    if name == "LOC" and upos == "PROPN":
        return "ns"
    if row.form in PARTICLES and upos in ("PART", "AUX", "SCONJ") and xpos != "SFN":
        return PARTICLES[row.form]
    if (listed == "u" and upos != "VERB") or xpos == "DEC":
        return "u"
    if xpos == "NNB":
        return listed if listed in ("n", "f") and len(row.form) > 1 else "q"
    if upos == "ADP" and number > row.head:
        return listed if listed in ("v", "p", "m") else "f"
    if upos == "ADP" and listed == "c" and len(row.form) > 1:
        return "c"
    if listed == "p" and (xpos == "VC" or (upos == "VERB" and row.relation in ("root", "ccomp"))):
        return "v"
    choices = BY_UPOS.get(upos, NOUN)
    return choices.get(listed, choices["*"])


def tagged_sentences(path: Path, segmenter: Segmenter) -> list[list[tuple[str, str]]]:
    """Return a converted treebank's words with jieba's tags."""
    sentences = []
    for rows in map(rows_of, read_sentences(path)):
        entries = segmenter.lexicon.find(*segmenter.characters.fold([row.form for row in rows]))
        tags = []
        for i, row in enumerate(rows):
            goes_on = i + 1 < len(rows) and rows[i + 1].name[0] == "I"
            is_whole_name = row.name[0] == "B" and not goes_on
            tags.append(tag_of(row, i + 1, TAGS[int(entries[i, TAG])], is_whole_name))
        sentences.append([(row.form, tag) for row, tag in zip(rows, tags, strict=True)])
    return sentences


def main(treebank: Path, output: Path) -> None:
    segmenter = Segmenter.default()
    sentences = [
        sentence
        for split in ("train", "dev")
        for sentence in tagged_sentences(treebank / f"gsd-{split}.conllu", segmenter)
    ]
    own = [re.findall(r"(\S+)/(\w+)", line) for line in read_lines(OWN_SENTENCES)]
    sentences += own * OWN_COPIES
    PosTagger.train(segmenter, sentences, **SETTINGS).to_disk(output, compress=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
