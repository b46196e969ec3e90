"""Names on the test set of Universal NER: as search terms, and from a pipeline's recognizer.

    python -m benchmarks.segmenter_names [ZH_CORE_WEB_SM]

With the name of spaCy's Chinese pipeline, it scores that with its own tokenizer and with ours.
"""

import logging
import sys

import jieba
import spacy

from scripts.bundle.chinese_treebank import read_names
from spacy_nlpext import Segmenter, use_segmenter
from spacy_nlpext.learn.metrics import f_scores
from spacy_nlpext.segmenter.corpus import read_sentences

from .harness import CORPORA

LABELS = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def main() -> None:
    jieba.setLogLevel(logging.ERROR)
    sentences = read_sentences(CORPORA / "ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz")
    texts = ["".join("".join(words).split()) for words in sentences]
    gold = {(i, *name) for i, names in enumerate(read_names(CORPORA, "test")) for name in names}
    organisations = {name[:3] for name in gold if name[3] == "ORG"}
    searchers = {"Ours": Segmenter.default().search, "jieba": lambda t: jieba.tokenize(t, "search")}
    for name, search in searchers.items():
        terms = {(i, start, end) for i, text in enumerate(texts) for _, start, end in search(text)}
        share = len(terms & organisations) / len(organisations)
        print(f"{name}: {share:.1%} of {len(organisations)} organisations, {len(terms):,} terms")
    for name in sys.argv[1:2]:
        nlp = spacy.load(name, enable=["ner"])
        for tokenizer in "its own tokenizer", "ours":
            found = {
                (i, entity.start_char, entity.end_char, LABELS[entity.label_])
                for i, doc in enumerate(nlp.pipe(texts))
                for entity in doc.ents
                if entity.label_ in LABELS
            }
            f1 = f_scores(len(found & gold), len(found), len(gold))["f1"]
            print(f"{name} with {tokenizer}: F1 {100 * f1:.1f}")
            use_segmenter(nlp)


if __name__ == "__main__":
    main()
