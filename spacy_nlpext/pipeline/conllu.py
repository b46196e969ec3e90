"""CoNLL-U sentences as Docs."""

from collections.abc import Sequence
from typing import Any

from spacy.parts_of_speech import IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..formats.conllu import Sentence, Word

#: What spaCy's parser calls UD's ``root``.
ROOT = "ROOT"


def doc_of(vocab: Vocab, sentences: Sequence[Sentence], *, annotated: bool = True) -> Doc:
    """Return one Doc with a token for each syntactic word, in order, and with sentence starts.

    A multiword token becomes its words with no space between them (``do``, ``n't``), and empty
    nodes are left out. If `annotated`, the Doc has the lemmas, tags, features and basic tree that
    the file has; a blank cell stays unset, except that a tagged word's blank FEATS is "none".
    """
    words = [word for sentence in sentences for word in sentence.words]
    spaces = [space for sentence in sentences for space in sentence.spaces()]
    spaces[-1:] = [False] * bool(words)
    starts: list[Any] = [i == 0 for sentence in sentences for i in range(len(sentence.words))]
    columns = _columns(sentences, words) if annotated else {}
    # spaCy takes the sentences from the heads where it has any.
    if "heads" not in columns:
        columns["sent_starts"] = starts
    doc = Doc(vocab, [word.form for word in words], spaces, **columns)
    for i, word in enumerate(words if annotated else ()):
        if word.upos is None and word.feats is None:
            doc[i].set_morph(None)  # type: ignore[attr-defined]
    if "heads" in columns and None in columns["heads"]:
        _keep_sentences(doc, starts)
    return doc


def universal_tag(tag: str) -> str:
    """Return a UPOS as UD writes it today. Its first version had ``CONJ``."""
    return "CCONJ" if tag.upper() == "CONJ" else tag.upper()


def _columns(sentences: Sequence[Sentence], words: list[Word]) -> dict[str, Any]:
    heads: list[int | None] = []
    for sentence in sentences:
        before = len(heads) - 1
        heads += [
            None if word.head is None else before + (word.head or number)
            for number, word in enumerate(sentence.words, 1)
        ]
    columns = {
        "lemmas": [word.lemma or "" for word in words],
        "tags": [word.xpos or "" for word in words],
        "pos": [_checked_tag(s, word) for s in sentences for word in s.words],
        "morphs": [_features(s, word) for s in sentences for word in s.words],
    }
    if any(head is not None for head in heads):
        columns |= {"heads": heads, "deps": list(map(_relation, words))}  # type: ignore[dict-item]
    return columns


def _checked_tag(sentence: Sentence, word: Word) -> str:
    if (tag := universal_tag(word.upos or "")) not in IDS:
        cause = f"{word.upos!r} is not a universal tag: other tags go in the fifth column, XPOS"
        raise sentence.error(cause, word)
    return tag


def _features(sentence: Sentence, word: Word) -> str:
    if word.feats is not None and any(item.count("=") != 1 for item in word.feats.split("|")):
        raise sentence.error(f"FEATS must read Name=Value|Name=Value, not {word.feats!r}", word)
    return word.feats or ""


def _relation(word: Word) -> str:
    if word.head is None:
        return ""
    return ROOT if word.head == 0 else word.deprel or "dep"


def _keep_sentences(doc: Doc, starts: list[bool]) -> None:
    """Undo what a word with no head does to the sentences: it would start one."""
    marks: Any = doc.to_array("SENT_START")
    marks.view("int64")[:] = [1 if start else -1 for start in starts]
    doc.from_array(["SENT_START"], marks)
