"""The CoNLL scorer beside scorch, on GUM test with mentions grouped by their text."""

from spacy_nlpext.coref.clusters import components, grouped
from spacy_nlpext.coref.metrics import conll_scores
from spacy_nlpext.coref.readers import read_chains

from .harness import CORPORA, Row, compare, print_rows


def rows() -> list[Row]:
    from scorch.scores import conll2012

    pairs = []
    for sample in read_chains(CORPORA / "gum/test.conllu.xz"):
        entities = components(len(sample.spans), [link[:2] for link in sample.links])
        texts = [sample.text[start:end].lower() for start, end, _ in sample.spans]
        pairs.append([list(map(set, grouped(sample.spans, keys))) for keys in (entities, texts)])
    return [
        compare(
            "CoNLL F1 of 30 documents",
            lambda: conll_scores(pairs),
            "scorch",
            lambda: [conll2012(*pair) for pair in pairs],
        )
    ]


if __name__ == "__main__":
    print_rows(rows())
