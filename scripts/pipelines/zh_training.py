"""Train the tagger, parser and name finder of `zh_nlpext_sm`.

    python -m scripts.pipelines.zh_training FOLDER teacher|student

FOLDER holds what `zh_corpus` and `zh_lexicon` wrote. The teacher learns from the
treebank, and also reads BERT's states. The student starts from the teacher's weights, and learns
to do without BERT: from the treebank, and from the teacher's scores and states for the raw text.
Those labels are also written to ``silver.conllu``, and the student to the pipeline ``trained``.
A run that was stopped goes on from its last epoch.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.language import Language
from torch import Tensor, nn

from spacy_nlpext.core.arrays import offsets_of
from spacy_nlpext.layers.lexicon import Lexicon
from spacy_nlpext.layers.runtime.quantization import quantize
from spacy_nlpext.layers.torch_utils import module_record
from spacy_nlpext.learn.batching import of_equal_length, shuffled_batches
from spacy_nlpext.learn.schedule import rate_at
from spacy_nlpext.tagger.biaffine.labels import Labels
from spacy_nlpext.tagger.biaffine.model import BiaffineModel
from spacy_nlpext.tagger.biaffine.network import shapes_of

from ..bundle.chinese_treebank import Row, conllu, names_of, read_rows
from .zh_corpus import UNFINISHED_SHARE, read_states, read_words
from .zh_network import Network, Scores, padded

NAMES = ["O", *(f"{place}-{label}" for label in ("PER", "ORG", "LOC") for place in "BILU")]
MIN_TAG_COUNT = 4
#: Epochs, words in a batch, the peak learning rate and dropout.
TEACHER, STUDENT = (12, 350, 3e-3, 0.2), (6, 600, 3e-3, 0.1)
#: The weights of the losses, in the order of `Scores`.
WEIGHTS = 1, 2, 1, 1, 2


@dataclass
class Example:
    """A sentence, and what to learn from it."""

    words: list[str]
    features: Tensor
    bert: Tensor | None = None
    rows: list[Row] | None = None
    heads: Tensor | None = None
    #: A distribution over each kind of label, and maybe the teacher's states.
    targets: Sequence[Tensor] = ()


def labels_of(treebank: list[list[Row]]) -> Labels:
    counts = Counter(row.tag for rows in treebank for row in rows)
    tags = sorted(tag for tag, count in counts.items() if count >= MIN_TAG_COUNT)
    return Labels(tags, NAMES, sorted({row.relation for rows in treebank for row in rows}))


def read_examples(folder: Path, name: str, sentences: list[list[str]]) -> list[Example]:
    """Return the sentences that BERT has read."""
    lexicon, states = Lexicon.from_disk(folder), torch.from_numpy(read_states(folder, name))
    sample = torch.from_numpy(read_states(folder, "dev")).float()
    states.sub_(sample.mean(0)).div_(sample.std(0))
    sentences = list(compress(sentences, offsets_of(sentences)[1:] <= len(states)))
    return [
        Example(words, torch.from_numpy(lexicon.features(words)), bert)
        for words, bert in zip(sentences, states.split([*map(len, sentences)]), strict=True)
    ]


def gold_examples(folder: Path, split: str, labels: Labels) -> Iterator[Example]:
    treebank, random = read_rows(folder / f"gsd-{split}.conllu"), np.random.default_rng(0)
    examples = read_examples(folder, split, [[row.form for row in rows] for rows in treebank])
    for example, rows in zip(examples, treebank, strict=True):
        if split == "train" and rows[-1].form == "。" and random.random() < UNFINISHED_SHARE:
            rows = rows[:-1]
            example = Example(example.words[:-1], example.features[:-1], example.bert[:-1])
        names = [
            (row.name[0] if after[0] == "I" else {"B": "U", "I": "L"}.get(row.name[0], "O"))
            + row.name[1:]
            for row, after in zip(rows, [*(row.name for row in rows[1:]), "O"], strict=True)
        ]
        heads = [row.head - 1 if row.head else i for i, row in enumerate(rows)]
        kinds = [
            ([row.tag for row in rows], labels.tags),
            (names, labels.names),
            (heads, range(len(rows))),
            ([row.relation for row in rows], labels.relations),
        ]
        targets = [np.array([[a == b for b in known] for a in own]) for own, known in kinds]
        tensors = [torch.from_numpy(target).half() for target in targets]
        yield replace(example, rows=rows, heads=torch.tensor(heads), targets=tensors)


def run(network: Network, batch: list[Example], with_bert: bool) -> tuple[Scores, Tensor]:
    features = padded([example.features for example in batch])
    lengths = torch.tensor([len(example.words) for example in batch])
    bert = padded([example.bert for example in batch]).float() if with_bert else None
    heads = padded([example.heads for example in batch]) if network.training else None
    return network(features, lengths, bert, heads)


@torch.no_grad()
def labelled(
    network: Network, examples: list[Example], labels: Labels, with_bert: bool
) -> list[Example]:
    """Return the examples with the network's own labels and targets."""
    network.eval()
    found = examples.copy()
    for batch in of_equal_length([len(example.words) for example in examples], 1024):
        scores, trees = run(network, [examples[i] for i in batch], with_bert)
        for i, heads, *own in zip(batch, trees, *scores, strict=True):
            words, is_root = examples[i].words, heads.numpy() == np.arange(len(heads))
            names = labels.best_names(own[1].numpy(), offsets_of([words]))
            relations = labels.best_relations(own[3].numpy(), is_root)
            numbers = np.where(is_root, 0, heads.numpy() + 1).tolist()
            bio = [NAMES[name].replace("U-", "B-").replace("L-", "I-") for name in names]
            columns = words, own[0].argmax(1).tolist(), numbers, relations, bio
            rows = [
                Row(word, labels.tags[tag], head, labels.relations[relation], name)
                for word, tag, head, relation, name in zip(*columns, strict=True)
            ]
            targets = [*(field.softmax(1).half() for field in own[:-1]), own[-1].half()]
            found[i] = Example(words, examples[i].features, None, rows, heads, targets)
    return found


def accuracy(gold: list[Example], found: list[Example]) -> dict[str, float]:
    """Return UPOS, UAS, LAS (without subtypes, as in CoNLL 2018) and the names' F1."""
    counts = Counter[str]()
    for pair in zip(gold, found, strict=True):
        for a, b in zip(pair[0].rows, pair[1].rows, strict=True):
            same = a.relation.split(":")[0] == b.relation.split(":")[0]
            counts.update(words=1, upos=int(a.tag[0] == b.tag[0]), uas=int(a.head == b.head))
            counts["las"] += a.head == b.head and same
        wanted, got = ({*names_of((r.form, r.name) for r in own.rows)} for own in pair)
        counts.update(names=len(wanted) + len(got), right=2 * len(wanted & got))
    shares = {name: counts[name] / counts["words"] for name in ("upos", "uas", "las")}
    shares["names"] = counts["right"] / counts["names"]
    return {name: round(100 * share, 1) for name, share in shares.items()}


def loss_of(scores: Scores, batch: list[Example]) -> Tensor:
    """Return the cross-entropy with the targets, and the squared error of any target states."""
    losses = []
    for number, field in enumerate(scores):
        wanted, known = torch.zeros_like(field), torch.zeros(field.shape[:2])
        for row, example in enumerate(batch):
            for target in example.targets[number : number + 1]:
                wanted[row, : len(target), : target.shape[1]], known[row, : len(target)] = target, 1
        if field is scores.states:
            losses.append(((field - wanted).square().mean(2) * known).sum())
        else:
            losses.append(-(field.log_softmax(2) * wanted).sum())
    return sum(weight * loss for weight, loss in zip(WEIGHTS, losses, strict=True))


def fit(
    network: Network, examples: list[Example], dev: list[Example], labels: Labels, path: Path
) -> None:
    is_teacher = path.stem == "teacher"
    n_epochs, size, rate, network.dropout.p = TEACHER if is_teacher else STUDENT
    lengths, random = np.array([len(e.words) for e in examples]), np.random.default_rng(0)
    epochs = [shuffled_batches(lengths, size, random, lengths, 0.04) for _ in range(n_epochs)]
    optimizer = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.96), 1e-8, 0.02, fused=True)
    starts = offsets_of(epochs).tolist()
    saved = torch.load(path) if path.exists() else {"epoch": 0}
    if saved["epoch"]:
        network.load_state_dict(saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
    for epoch in range(saved["epoch"], n_epochs):
        network.train()
        for step, numbers in enumerate(epochs[epoch], starts[epoch]):
            optimizer.param_groups[0]["lr"] = rate_at(step, starts[-1], rate, 0.25)
            batch = [examples[i] for i in numbers]
            (loss_of(run(network, batch, is_teacher)[0], batch) / size).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            optimizer.zero_grad()
        scored = accuracy(dev, labelled(network, dev, labels, is_teacher))
        print(f"epoch {epoch + 1}, {time.process_time():.0f} s: {scored}", flush=True)
        saved = {"weights": network.state_dict(), "optimizer": optimizer.state_dict()}
        torch.save(saved | {"epoch": epoch + 1}, path)


def exported(network: Network, labels: Labels) -> BiaffineModel:
    """Return the model that runs without torch, with its large matrices in 8 bits."""
    arrays, lexicon = module_record(network).arrays, network.lexicon
    weights = quantize({name: arrays[name] for name in shapes_of(lexicon, labels)}, {})
    return BiaffineModel(lexicon, labels, weights)


def pipeline_of(model: BiaffineModel) -> Language:
    tokenizer = {"@tokenizers": "spacy-nlpext.Segmenter.v1"}
    nlp = spacy.blank("zh", config={"nlp": {"tokenizer": tokenizer}})
    nlp.add_pipe("nlpext_biaffine").engine = model
    return nlp


def main(folder: Path, role: str) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    labels = labels_of(read_rows(folder / "gsd-train.conllu"))
    train, dev = (list(gold_examples(folder, split, labels)) for split in ("train", "dev"))
    lexicon = Lexicon.from_disk(folder)
    network = Network(lexicon, np.load(folder / "characters.npy"), labels)
    if role == "student":
        network.load_state_dict(torch.load(folder / "teacher.pt")["weights"])
        silver = read_examples(folder, "silver", read_words(folder / "silver.txt"))
        silver = labelled(network, silver, labels, with_bert=True)
        blocks = (conllu("".join(example.words), example.rows) for example in silver)
        (folder / "silver.conllu").write_text("".join(blocks), encoding="utf-8")
        train += silver
    fit(network, train, dev, labels, folder / f"{role}.pt")
    if role == "student":
        pipeline_of(exported(network, labels)).to_disk(folder / "trained")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
