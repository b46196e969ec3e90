"""jieba's calls on this package's segmenter: ``from spacy_nlpext.segmenter import jieba``.

The functions are the methods of `dt`, the `Tokenizer` that the whole program shares.

Example:
    >>> from spacy_nlpext.segmenter import jieba
    >>> jieba.lcut("研究生命的起源")
    ['研究', '生命', '的', '起源']
"""

import logging

from . import analyse as analyse
from . import posseg as posseg
from .tokenizer import Tokenizer as Tokenizer
from .tokenizer import dt as dt

default_logger = logging.getLogger(__name__)
setLogLevel = default_logger.setLevel

add_word = dt.add_word
cut = dt.cut
cut_for_search = dt.cut_for_search
del_word = dt.del_word
get_DAG = dt.get_DAG
get_FREQ = dt.FREQ.get
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize


def enable_parallel(processnum: int | None = None) -> None:
    """Do nothing: sending words between processes takes longer than finding them here.

    Args:
        processnum: Not used.
    """


def disable_parallel() -> None:
    """Do nothing, as `enable_parallel` does."""


def enable_paddle() -> None:
    """Do nothing: the one model serves with or without ``use_paddle``."""
