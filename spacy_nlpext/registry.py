"""The entry point: importing this registers every name with spaCy.

Any ``spacy.load`` on the machine imports it, so each ``factory`` module holds only signatures
and defaults, and imports its component when that is built.
"""

from .aspects import factory as aspects
from .coref import factory as coref
from .dates import factory as dates
from .dialogue import factory as dialogue
from .encoders import factory as encoders
from .events import factory as events
from .graphs import factory as graphs
from .keywords import factory as keywords
from .linker import factory as linker
from .multiword import factory as multiword
from .ner import factory as ner
from .neural_lm import factory as neural_lm
from .ngram import factory as ngram
from .nlu import factory as nlu
from .pcfg import factory as pcfg
from .pipeline import factory as pipeline
from .relations import factory as relations
from .responder import factory as responder
from .roles import factory as roles
from .segmenter import factory as segmenter
from .senses import factory as senses
from .sentences import factory as sentences
from .sql import factory as sql
from .stems import factory as stems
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
    "sql",
    "stems",
    "subwords",
    "tagger",
    "textcat",
    "vectors",
]
