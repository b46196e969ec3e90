"""Gather the science answerer's passages: OpenStax, and the science in Simple English Wikipedia.

    python -m scripts.prepare.science corpora OUTPUT_FOLDER

The articles have no categories, so ridge regression picks them, from weak labels: an article is
science if the textbooks' glossaries define its title or its first sentence names a scientific
kind. Its score is raised or lowered by which subjects the article's static vector is near.
"""

import re
import sys
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from scipy.sparse import hstack
from scipy.sparse.linalg import lsqr
from scipy.special import logsumexp

from spacy_nlpext.formats.files import read_jsonl
from spacy_nlpext.responder.formats import read_entries
from spacy_nlpext.subwords.vectors import StaticVectors
from spacy_nlpext.text.tfidf import Tfidf

PAIRS = Path(__file__).parents[2] / "assets/science/en.csv"
OURS = "spacy-nlpext's model-labelled pairs"
_KIND = (
    r"^[^.]{{0,120}}?\b(?:is|are|was|were) (?:an?|the|any|one)? ?(?:[\w-]+,? ){{0,3}}?(?:{})s?\b"
)
_SCIENCE = re.compile(
    _KIND.format(
        "species|genus|mammal|bird|fish|insect|reptile|animal|plant|tree|fruit|vegetable|fungus|"
        "dinosaur|disease|infection|symptom|organ|muscle|bone|hormone|protein|vitamin|drug|"
        "chemical|element|compound|metal|mineral|gas|liquid|acid|material|substance|particle|force|"
        "phenomenon|planet|moon|galaxy|constellation|spacecraft|telescope|device|machine|engine|"
        "physicist|chemist|biologist|astronomer|ocean|cloud"
    )
)
_OTHER = re.compile(
    _KIND.format(
        "player|footballer|wrestler|actor|actress|singer|musician|composer|writer|author|poet|"
        "politician|president|king|queen|emperor|band|album|song|movie|series|show|book|novel|game|"
        "sport|team|club|city|town|village|commune|municipality|county|district|province|state|"
        "country|capital|company|party|language|religion|god|goddess|church|war|battle|character|"
        "station|university|school|building|award|holiday|currency|program|software|dish|hurricane"
    )
)
_SCIENCE_SUBJECTS = (
    "animals, mammals, birds, fish and insects",
    "plants, trees, flowers and seeds",
    "cells, genes, bacteria and evolution",
    "the human body, its organs, skin, hair and muscles",
    "diseases, symptoms and medical treatment",
    "the brain, the senses, sleep and memory",
    "nutrition, vitamins and digestion",
    "chemical elements, compounds and reactions",
    "materials, metals, plastic and glass",
    "physics: force, motion, energy and pressure",
    "light, sound, waves and heat",
    "electricity, magnets and circuits",
    "atoms, particles and radiation",
    "engines, machines and how devices work",
    "planets, stars, galaxies and spaceflight",
    "rocks, minerals, volcanoes and earthquakes",
    "weather, clouds, wind and climate",
    "oceans, water, ice, erosion and landforms",
    "ecosystems, pollution and the environment",
    "fossils and prehistoric life",
    "scientists, experiments and discoveries",
    "units of measurement and instruments",
)
_OTHER_SUBJECTS = (
    "music, songs, bands and instruments",
    "movies, television and actors",
    "books, poems and fictional characters",
    "sports, teams and players",
    "games, toys and video games",
    "politics, government and elections",
    "law, crime and courts",
    "money, business, companies and economics",
    "religion, gods and mythology",
    "history, kings, wars and empires",
    "armies, weapons and military aircraft",
    "cities, towns, countries and regions",
    "buildings, monuments and architecture",
    "roads, railways, stations and car models",
    "language, words and grammar",
    "cooking, recipes, dishes and desserts",
    "clothes, fashion and furniture",
    "art, painting and crafts",
    "software, websites and programming",
    "mathematics, algebra and geometry",
    "philosophy, society and culture",
    "schools, jobs and organizations",
    "holidays, festivals and customs",
    "a hurricane of one season",
)
_LEAD_LENGTH, _MIN_PARAGRAPH_LENGTH = 700, 40
_MIN_SCORE, _SUBJECT_WEIGHT, _SHARPNESS = 0.45, 2, 20


def science_articles(articles: list[dict[str, str]], terms: set[str]) -> list[dict[str, str]]:
    """Return the articles that are about science."""
    leads = [article["text"][:_LEAD_LENGTH] for article in articles]
    is_other = np.array([bool(_OTHER.match(lead)) for lead in leads])
    is_science = ~is_other & [
        article["title"].lower() in terms or bool(_SCIENCE.match(lead))
        for article, lead in zip(articles, leads, strict=True)
    ]
    # Most of the unlabelled articles are not science, and a sample of them shows the other kinds.
    labelled = np.flatnonzero(is_science | (np.arange(len(leads)) % np.where(is_other, 3, 12) == 0))
    tfidf = Tfidf.train(
        (leads[i] for i in labelled), min_df=3, word_ngrams=(1, 1), char_ngrams=None
    )
    rows = tfidf.transform_many(leads).to_scipy(len(tfidf))
    rows = hstack([rows, np.ones((len(leads), 1))], "csr")
    weights = lsqr(rows[labelled], is_science[labelled].astype(float), damp=2, iter_lim=100)[0]
    scores = rows @ weights
    titled = [f"{article['title']}. {lead}" for article, lead in zip(articles, leads, strict=True)]
    both = scores + _SUBJECT_WEIGHT * subject_margins(titled)
    # Either may keep an article that the other has some doubt of.
    kept = (both > _MIN_SCORE) | ((scores > _MIN_SCORE) & (both > _MIN_SCORE / 2))
    return list(compress(articles, kept))


def subject_margins(texts: list[str]) -> np.ndarray:
    """Return how much nearer each text is to a subject of science than to any other."""
    static = StaticVectors.default()
    vectors = static.embed_many(texts)
    science, other = (
        logsumexp(_SHARPNESS * vectors @ static.embed_many(subjects).T, 1) / _SHARPNESS
        for subjects in (_SCIENCE_SUBJECTS, _OTHER_SUBJECTS)
    )
    return science - other


def passages(corpora: Path) -> list[dict[str, Any]]:
    """Return each distinct passage with its source and section."""
    return list({row["passage"]: row for row in _all_passages(corpora)}.values())


def _all_passages(corpora: Path) -> Iterator[dict[str, Any]]:
    def rows(name: str) -> list[dict[str, str]]:
        return [row for _, row in read_jsonl(corpora / name)]

    for row in rows("openstax/passages.jsonl.xz"):
        section = row["section"].replace(" / ", " > ")
        yield {"passage": row["text"], "source": f"OpenStax {row['book']}", "section": section}
    glossary = rows("openstax/glossary.jsonl.gz")
    for row in glossary:
        text = f"{row['term'][0].upper()}{row['term'][1:]}: {row['definition'].rstrip('.')}."
        source = f"OpenStax {row['book']} glossary"
        yield {"passage": text, "source": source, "section": row["term"]}
    terms = {row["term"].lower() for row in glossary}
    for article in science_articles(rows("wikipedia_simple/articles.jsonl.xz"), terms):
        cited = {"source": "Simple English Wikipedia", "section": article["title"]}
        for paragraph in article["text"].split("\n"):
            # The corpus has no lists, so a sentence that leads into one is left out.
            text = (
                re.sub(r"(?:^|(?<=[.!?]) )[^.!?]*:$", "", paragraph)
                if paragraph[-1:] == ":"
                else paragraph
            )
            if len(text) >= _MIN_PARAGRAPH_LENGTH and text.endswith(tuple('.!?")')):
                yield {"passage": text, **cited, "url": article["url"]}


def main(corpora: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    distinct = passages(corpora)
    srsly.write_jsonl(output / "passages.jsonl", distinct)
    pairs = ((entry.question, entry.answer) for entry in read_entries(PAIRS))
    cited = ({"question": asked, "answer": answer, "source": OURS} for asked, answer in pairs)
    srsly.write_jsonl(output / "pairs.jsonl", cited)
    print(f"Wrote {len(distinct):,} passages to {output}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
