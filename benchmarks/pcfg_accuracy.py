"""The bundled English grammar's trees, tags and noun chunks on EWT's test set, with gold tokens.

EWT marks no noun chunks, so those are compared with ``en_core_web_sm``'s, on every fourth sentence.
"""

import spacy
from spacy.tokens import Doc

from spacy_nlpext.formats.conllu import read_sentences
from spacy_nlpext.learn.metrics import f_scores
from spacy_nlpext.pcfg.parseval import parseval
from spacy_nlpext.pcfg.treebank import read_treebank

from .harness import CORPORA


def docs_of(nlp: spacy.Language, sentences: list[list[str]]) -> list[Doc]:
    """Run a pipeline on tokenized sentences."""
    docs = (Doc(nlp.vocab, w, sent_starts=[not i for i in range(len(w))]) for w in sentences)
    return list(nlp.pipe(docs))


def chunks_of(docs: list[Doc]) -> set[tuple[int, int, int]]:
    """Return each noun chunk's sentence, start and end."""
    return {(i, chunk.start, chunk.end) for i, doc in enumerate(docs) for chunk in doc.noun_chunks}


def main() -> None:
    """Print the scores."""
    nlp = spacy.blank("en")
    nlp.add_pipe("nlpext_pcfg")
    gold = list(read_treebank(CORPORA / "ewt_propbank/test.ptb.gz"))
    sentences = [tree.leaves() for tree in gold]
    docs = docs_of(nlp, sentences)
    scores = parseval(gold, (doc[:]._.tree for doc in docs))
    for name in ("f1", "precision", "recall", "complete_match", "tag_accuracy"):
        print(f"{name}: {100 * scores[name]:.1f}")
    print(f"WHNP f1: {100 * scores['labels']['WHNP']['f1']:.1f}")
    tagged = read_sentences(CORPORA / "ewt_propbank/test.roles.conllu.gz")
    right = [
        token.pos_ == word.upos
        for doc, sentence in zip(docs, tagged, strict=True)
        for token, word in zip(doc, sentence.words, strict=True)
    ]
    print(f"UPOS: {100 * sum(right) / len(right):.1f}")
    ours = chunks_of(docs[::4])
    theirs = chunks_of(docs_of(spacy.load("en_core_web_sm", exclude=["ner"]), sentences[::4]))
    agreement = f_scores(len(ours & theirs), len(ours), len(theirs))["f1"]
    print(f"noun chunks, f1 against en_core_web_sm: {100 * agreement:.1f}")


if __name__ == "__main__":
    main()
