"""The network of `zh_nlpext_sm` in torch, for training. `tagger.biaffine.network` runs it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from spacy_nlpext.core.arrays import Array
from spacy_nlpext.layers import lexicon as columns
from spacy_nlpext.layers.dropout import use_cheap_dropout
from spacy_nlpext.tagger.biaffine.eisner import best_trees
from spacy_nlpext.tagger.biaffine.labels import Labels
from spacy_nlpext.tagger.biaffine.network import (
    ARC_WIDTH,
    CLASS_WIDTH,
    MAX_DISTANCE,
    MIXED_WIDTH,
    N_WORDS,
    RELATION_WIDTH,
    WIDTH,
    WORD_WIDTH,
    input_width,
)

BERT_WIDTH, WORD_DROPOUT = 768, 0.08


class Scores(NamedTuple):
    """The outputs for a padded batch, each ``[sentences, words, choices]``."""

    tags: Tensor
    names: Tensor
    #: A word is the root if it chooses itself.
    arcs: Tensor
    relations: Tensor
    states: Tensor


def padded(rows: Sequence[Tensor], value: float = 0) -> Tensor:
    """Stack sentences of unlike lengths."""
    return nn.utils.rnn.pad_sequence(list(rows), batch_first=True, padding_value=value)


class Network(nn.Module):
    """Two BiLSTMs under a biaffine parser (Dozat and Manning 2017), a tagger and a name finder.

    Each word also scores the distance to its head. The teacher is the same network, with
    BERT's states as one more input.
    """

    def __init__(self, lexicon: columns.Lexicon, characters: Array, labels: Labels) -> None:
        super().__init__()
        self.lexicon = lexicon
        self.characters = nn.Embedding.from_pretrained(torch.from_numpy(characters), freeze=False)
        self.words = nn.Embedding(N_WORDS, WORD_WIDTH)
        self.classes = nn.Embedding(columns.N_CLASSES * columns.CLASS_SIZE, CLASS_WIDTH)
        self.mix = nn.Linear(input_width(lexicon), MIXED_WIDTH)
        self.bert = nn.Linear(BERT_WIDTH, MIXED_WIDTH, bias=False)
        self.norm = nn.LayerNorm(MIXED_WIDTH)
        self.lower = nn.LSTM(MIXED_WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.upper = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.tags = nn.Linear(WIDTH + MIXED_WIDTH, len(labels.tags))
        self.names = nn.Linear(WIDTH + MIXED_WIDTH, len(labels.names))
        self.roles = nn.Linear(WIDTH, 2 * ARC_WIDTH + 2 * RELATION_WIDTH)
        self.bilinear = nn.Linear(ARC_WIDTH, ARC_WIDTH)
        self.distances = nn.Linear(ARC_WIDTH, 2 * MAX_DISTANCE + 1)
        self.relations = nn.Linear(3 * RELATION_WIDTH, len(labels.relations))
        self.dropout = nn.Dropout(0.2)
        nn.init.zeros_(self.bilinear.weight)
        nn.init.normal_(self.words.weight, std=0.2)
        use_cheap_dropout(self)

    def embed(self, features: Tensor) -> Tensor:
        rows, classes = features[..., columns.WORD], features[..., columns.CLASSES :]
        if self.training:  # as for a word that is not in the raw text, or in the dictionary either
            chance = torch.rand(rows.shape)
            rows = rows * (chance > WORD_DROPOUT)
            unlisted = torch.cat([classes[..., :-1] & -columns.CLASS_SIZE, classes[..., -1:]], -1)
            classes = torch.where(chance[..., None] > WORD_DROPOUT / 2, classes, unlisted)
        characters = self.characters(features[..., columns.FIRST : columns.CLASSES])
        parts = [
            torch.from_numpy(self.lexicon.vectors_of(rows.numpy())),
            self.words(rows * (rows < N_WORDS)),
            characters[..., :2, :].flatten(2),
            characters[..., 2:, :].mean(2),
            self.classes(classes).flatten(2),
        ]
        return torch.cat(parts, -1)

    def forward(
        self, features: Tensor, lengths: Tensor, bert: Tensor | None, heads: Tensor | None
    ) -> tuple[Scores, Tensor]:
        """Return the scores, with the relations to the given heads or else to the best ones."""
        places = torch.arange(features.shape[1])
        is_word = places < lengths[:, None]
        mixed = self.mix(self.dropout(self.embed(features)))
        if bert is not None:
            mixed = mixed + self.bert(self.dropout(bert))
        mixed = self.dropout(nn.functional.gelu(self.norm(mixed))) * is_word[..., None]
        lower = self.dropout(self.lower(mixed)[0].contiguous()) * is_word[..., None]
        states = lower + self.dropout(self.upper(lower)[0].contiguous())
        roles = self.roles(states).relu().split([ARC_WIDTH] * 2 + [RELATION_WIDTH] * 2, -1)
        steps = (places - places[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        arcs = self.bilinear(roles[0]) @ roles[1].mT / ARC_WIDTH**0.5
        arcs = arcs + self.distances(roles[0]).gather(2, steps.expand_as(arcs))
        arcs = arcs.masked_fill(~is_word[:, None], -1e4)
        if heads is None:
            heads = torch.from_numpy(best_trees(arcs.numpy(), lengths.numpy()))
        own, other = roles[2], roles[3][torch.arange(len(heads))[:, None], heads]
        relations = self.relations(torch.cat([own, other, own * other], -1))
        both = torch.cat([states, mixed], -1)
        return Scores(self.tags(both), self.names(both), arcs, relations, states), heads
