"""``nlpext train vectors`` beside gensim used directly, on ELTeC's novels.

The peer is the usual script: spaCy's tokenizer writes a file of words, which gensim trains on.
The accuracies differ as two seeds' do: one word of the novels is cut differently, and gensim's
random draws follow the words.
"""

import json
import sys
import tempfile
from pathlib import Path

from spacy_nlpext.formats.files import read_lines
from spacy_nlpext.vectors.word2vec import Settings

from .harness import CORPORA, NLPEXT, Row, command_cost, print_rows, seconds

NOVELS = CORPORA / "eltec_eng/train.txt.xz"
ANALOGIES = CORPORA / "google_analogies/questions-words.txt.gz"


def _train_directly(words: Path, algorithm: str, trained: list) -> None:
    import gensim
    import spacy

    n_words = 0
    with open(words, "w", encoding="utf-8") as file:
        for doc in spacy.blank("en").tokenizer.pipe(read_lines(NOVELS)):
            tokens = [token.lower_ for token in doc if not token.is_space]
            n_words += len(tokens)
            print(*tokens, file=file)
    settings = Settings(algorithm).suited_to(n_words).for_gensim()
    trained.append(gensim.models.Word2Vec(corpus_file=str(words), **settings).wv)


def rows(algorithm: str = "cbow") -> list[Row]:
    trained: list = []
    scores: list = []
    with tempfile.TemporaryDirectory() as name:
        vectors, metrics, words = (Path(name, file) for file in ("vectors", "a.json", "a.txt"))
        train = ["train", "vectors", NOVELS, "--algorithm", algorithm, "--output", vectors]
        our_training, _ = command_cost(*NLPEXT, *train)
        our_scoring, _ = command_cost(*NLPEXT, "evaluate", vectors, ANALOGIES, "--output", metrics)
        ours = json.loads(metrics.read_bytes())
        training = seconds(lambda: _train_directly(words, algorithm, trained))
    scoring = seconds(lambda: scores.extend(trained[0].evaluate_word_analogies(ANALOGIES)))
    print(f"{algorithm}: gensim's accuracy {scores[0]:.4f}; ours {ours}", file=sys.stderr)
    return [
        Row(f"train {algorithm} from raw text", "spaCy + gensim", our_training, training),
        Row("score the analogies", "gensim", our_scoring, scoring),
    ]


if __name__ == "__main__":
    print_rows(rows(*sys.argv[1:]))
