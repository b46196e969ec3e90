"""Take contact details out of a trained grammar: python -m scripts.bundle.pcfg_contacts FILE.

Such words leave the lexicon and the span scorer's embeddings. The grammar then reads them as it
reads any unknown word, by their shape and their endings.
"""

import sys

import numpy as np

from spacy_nlpext import Grammar

from .contacts import has_contact

_LEXICON, _SCORER = "parser/lexicon/", "parser/scorer/"


def remove_contacts(grammar: Grammar) -> Grammar:
    """Return a latent grammar without the entries of contact details."""
    record = grammar.to_record()
    arrays, parser = record.arrays, record.meta["parser"]

    words = record.strings(f"{_LEXICON}words")
    kept = np.ones(len(arrays[f"{_LEXICON}backoff"]), bool)  # the words, then their classes
    kept[: len(words)] = [not has_contact(word) for word in words]
    new_entries, n_tags = np.cumsum(kept) - 1, parser["inventory"]["n_tags"]
    entries, tags = np.divmod(np.cumsum(arrays[f"{_LEXICON}steps"]), n_tags)
    rows = kept[entries]
    record.add_strings(
        f"{_LEXICON}words", [w for w, keep in zip(words, kept, strict=False) if keep]
    )
    arrays[f"{_LEXICON}backoff"] = new_entries[arrays[f"{_LEXICON}backoff"][kept]].astype(np.int32)
    arrays[f"{_LEXICON}steps"] = np.diff((new_entries[entries] * n_tags + tags)[rows], prepend=0)
    emissions = [f"parser/grammar{i}/emissions" for i in range(parser["n_grammars"])]
    for name in (f"{_LEXICON}counts", *emissions):
        arrays[name] = arrays[name][rows]

    # A feature's name is a letter for its kind, then its text. Row 0 is the unknown feature's.
    features = record.strings(f"{_SCORER}features")
    rows = [0, *(row for row, name in enumerate(features, 1) if not has_contact(name[1:]))]
    record.add_strings(f"{_SCORER}features", [features[row - 1] for row in rows[1:]])
    for name in (f"{_SCORER}embeddings", f"{_SCORER}embeddings.steps"):
        arrays[name] = arrays[name][rows]
    return Grammar.from_record(record)


if __name__ == "__main__":
    remove_contacts(Grammar.from_disk(sys.argv[1])).to_disk(sys.argv[1], compress=True)
