"""A project of 500 examples with the default settings: ``python -m benchmarks.nlu.latency``."""

import time
import warnings
from statistics import median

from spacy_nlpext.nlu.model import Nlu

from .corpora import first_of_each_intent, language_of, splits


def main() -> None:
    """Print the processor time of training, with loading the encoder, and of a median call."""
    warnings.simplefilter("ignore")
    for corpus in ("hwu64", "de-DE"):
        (train, test), lang = splits(corpus), language_of(corpus)
        # The download, the imports and the kernels are not timed.
        Nlu.train(first_of_each_intent(train, 2)[:6], lang=lang)
        start = time.process_time()
        model = Nlu.train(first_of_each_intent(train, 9, seed=1)[:500], lang=lang)
        training, calls = time.process_time() - start, []
        for utterance in test[:: len(test) // 100]:
            start = time.process_time()
            model.parse(utterance.text)
            calls.append(time.process_time() - start)
        print(f"| {corpus} | {training:.1f} s | {1000 * median(calls):.1f} ms |", flush=True)


if __name__ == "__main__":
    main()
