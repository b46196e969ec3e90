"""Entity linking beside spaCy's stock knowledge base and context model, on GUM test.

Both get the same names and candidates. The peer's model is untrained, which costs it no time.
"""

from collections import Counter, defaultdict

import spacy
from spacy.kb import InMemoryLookupKB
from spacy.training.initialize import init_nlp

from spacy_nlpext.cli.configs import build_config
from spacy_nlpext.ner.linker.kb import examples_of
from spacy_nlpext.ner.linker.readers import NIL, read_linked
from spacy_nlpext.ner.linker.task import TASK

from .harness import CORPORA, Row, compare, print_rows

TRAIN, TEST = CORPORA / "gum/train.conllu.xz", CORPORA / "gum/test.conllu.xz"


def stock_linker(vocab):
    links = defaultdict(Counter)
    for sample in read_linked(TRAIN):
        for start, end, entity in sample.spans:
            if entity != NIL:
                links[sample.text[start:end]][entity] += 1
    kb = InMemoryLookupKB(vocab, 64)
    for entity in {entity for counts in links.values() for entity in counts}:
        kb.add_entity(entity, 1, [1.0] * 64)
    for name, counts in links.items():
        kb.add_alias(name, list(counts), [n / counts.total() for n in counts.values()])
    nlp = spacy.blank("en", vocab=vocab)
    linker = nlp.add_pipe("entity_linker")
    linker.set_kb(lambda _: kb)
    nlp.initialize()
    return linker


def rows() -> list[Row]:
    nlp = init_nlp(build_config(TASK, "en", None, {"paths.train": TRAIN}))
    ours, peer = nlp.get_pipe("entity_linker"), stock_linker(nlp.vocab)
    docs = [example.x for sample in read_linked(TEST) for example in examples_of(nlp, sample)]
    return [
        compare(
            "link given names",
            lambda: ours.predict(docs),
            "spaCy's InMemoryLookupKB",
            lambda: peer.predict(docs),
            repeats=1,
            amount=sum(len(doc.ents) for doc in docs),
            unit="names",
        )
    ]


if __name__ == "__main__":
    print_rows(rows())
