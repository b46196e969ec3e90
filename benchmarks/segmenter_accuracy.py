"""The bundled segmenter's accuracy on text unlike its training data, beside its peers.

    python -m benchmarks.segmenter_accuracy [ZH_CORE_WEB_SM]

The argument is the name or folder of spaCy's Chinese pipeline, whose tokenizer is pkuseg.

Corpora disagree on what a word is (1998年 or 1998 年), and F1 counts that as error. So each cell
also gives the share of words that straddle a gold word's edge without holding it whole or lying
inside it, which a difference of standard seldom explains.
"""

import logging
import sys
from collections.abc import Callable
from itertools import groupby

import jieba
import numpy as np
import opencc
import spacy

from spacy_nlpext import Segmenter
from spacy_nlpext.core.arrays import offsets_of
from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.segmenter.corpus import read_sentences, with_needed_spaces
from spacy_nlpext.segmenter.scoring import score_words

from .harness import CORPORA

Sentences = list[list[str]]


def gold_sets() -> dict[str, Sentences]:
    rows = (line.split("\t") for line in read_lines(CORPORA / "xsid/zh.test.conll.gz"))
    requests = [
        [word for row in sentence for word in row[1].split()]
        for is_token, sentence in groupby(rows, lambda row: row[0].isdigit())
        if is_token
    ]
    sets = {
        "PKU": read_sentences(CORPORA / "sighan2005/pku_test_gold.utf8.gz"),
        "MSR": read_sentences(CORPORA / "sighan2005/msr_test_gold.utf8.gz"),
        "xSID": with_needed_spaces(requests),
        "GSDSimp": read_sentences(CORPORA / "ud_chinese_gsdsimp/zh_gsdsimp-ud-test.conllu.gz"),
    }
    convert = opencc.OpenCC("s2twp").convert  # Taiwan's characters and vocabulary
    return sets | {
        f"{name}, Traditional": [list(map(convert, words)) for words in sets[name]]
        for name in ("PKU", "xSID", "GSDSimp")
    }


def straddling(predicted: Sentences, gold: Sentences) -> float:
    guesses, truths = (
        offsets_of([word.strip() for words in side for word in words if word.strip()])
        for side in (predicted, gold)
    )
    is_shared = np.isin(guesses, truths)
    n_inside = np.searchsorted(truths, guesses[1:]) - np.searchsorted(truths, guesses[:-1], "right")
    return float(np.mean((n_inside > 0) & ~(is_shared[:-1] & is_shared[1:])))


def main() -> None:
    jieba.setLogLevel(logging.ERROR)
    cutters: dict[str, Callable[[str], list[str]]] = {
        "ours": Segmenter.default().cut,
        "jieba": jieba.lcut,
    }
    for name in sys.argv[1:2]:
        tokenizer = spacy.load(name).tokenizer
        cutters["zh_core_web_sm"] = lambda text, cut=tokenizer: [token.text for token in cut(text)]
    print(f"| Test set | {' | '.join(cutters)} |\n|---|{'---|' * len(cutters)}")
    for name, gold in gold_sets().items():
        cells = []
        for cut in cutters.values():
            predicted = [cut("".join(words)) for words in gold]
            f1 = score_words(predicted, gold)["f1"]
            cells.append(f"{100 * f1:.1f} ({straddling(predicted, gold):.2%})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
