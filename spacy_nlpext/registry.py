"""The entry point: importing this registers every name with spaCy.

Any ``spacy.load`` on the machine imports it, so each ``factory`` module holds only signatures
and defaults, and imports its component when that is built.
"""

from .aspects import factory as aspects
from .aspects.sentiment import factory as sentiment
from .coref import factory as coref
from .dialogue import factory as dialogue
from .layers.tok2vec import factory as encoders
from .ner import factory as ner
from .ner.linker import factory as linker
from .ngram import factory as ngram
from .nlu import factory as nlu
from .pcfg import factory as pcfg
from .pipeline import factory as pipeline
from .pipes.dates import factory as dates
from .pipes.keywords import factory as keywords
from .pipes.multiword import factory as multiword
from .pipes.neural_lm import factory as neural_lm
from .pipes.sentences import factory as sentences
from .pipes.stems import factory as stems
from .relations import factory as relations
from .relations.events import factory as events
from .relations.graphs import factory as graphs
from .relations.roles import factory as roles
from .relations.senses import factory as senses
from .responder import factory as responder
from .responder.sql import factory as sql
from .segmenter import factory as segmenter
from .subwords import factory as subwords
from .tagger import factory as tagger
from .textcat import factory as textcat
from .vectors import factory as vectors

__all__ = [
    "aspects",
    "coref",
    "dates",
    "dialogue",
    "encoders",
    "events",
    "graphs",
    "keywords",
    "linker",
    "multiword",
    "ner",
    "neural_lm",
    "ngram",
    "nlu",
    "pcfg",
    "pipeline",
    "relations",
    "responder",
    "roles",
    "segmenter",
    "senses",
    "sentences",
    "sentiment",
    "sql",
    "stems",
    "subwords",
    "tagger",
    "textcat",
    "vectors",
]
