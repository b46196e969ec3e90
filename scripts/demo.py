"""Shows the ready pipelines' layers, then the small assistant and responder that the demo trains.

Usage, in the project's folder: python -m scripts.demo TRAINING_FOLDER

The training runs meanwhile, in another process: a first run spends most of its time compiling
kernels, and the two share those that they have finished.

With NLPEXT_DEMO_TEXT set, it shows that text, in the pipelines of its language.
"""

import os
import subprocess
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_nlpext import Assistant
from spacy_nlpext.pcfg.tree import Tree
from spacy_nlpext.pictures.strips import readable_pieces
from spacy_nlpext.text.languages import is_mostly_chinese

# No model was trained on any of these.
NEWS = [
    "Harbor Foods bought a bakery in Leeds for $4 million on Monday. "
    "Its founder, Maria Lopez, said that she was delighted.",
    "国家博物馆周五在北京展出了一百多件新发现的文物。",
]
REQUESTS = [
    "Help me book a flight to Beijing tomorrow.",
    "What makes the sky look blue?",
    "帮我订一张明天去北京的机票。",
    "为什么天空是蓝的？",
]
CONVERSATIONS = {
    "en": ["Help me book a flight to Beijing tomorrow", "Oslo", "yes"],
    "zh": ["帮我订一张明天去北京的机票", "上海", "好的"],
}

Rows = dict[str, Iterable[str]]


def layers(nlp: Language, doc: Doc) -> Rows:
    """Return the lines of each layer of a ready pipeline."""
    words = [token for token in doc if not token.is_space]
    pieces = readable_pieces(doc._.subword_ids, nlp.get_pipe("nlpext_subwords").engine)
    rows: Rows = {
        "Words": [" ".join(f"{word}/{word.pos_}" for word in words)],
        "Heads": [" ".join(f"{word}-{word.dep_}->{word.head}" for word in words)],
        "Names": [f"{span} ({span.label_})" for span in doc.ents],
        "Values": [f"{x['text']} = {x['value']} {x['unit'] or ''}" for x in doc._.dates],
        "Keywords": [", ".join(term for term, _ in doc._.keywords[:5])],
        "Subwords": [" ".join(pieces)],
        "Perplexity": [f"{doc._.perplexity:,.1f}"],
        "Tree": [Tree.from_string(s._.parse_string).draw() for s in doc.sents if s.text.strip()],
    }
    return rows | meaning(doc) if nlp.lang == "en" else rows


def meaning(doc: Doc) -> Rows:
    """Return the layers that only the English pipeline has."""

    def listed(pairs: Iterable[tuple[str, object]]) -> str:
        return ", ".join(f"{label} = {value}" for label, value in pairs)

    def event(found) -> str:
        values = [(name, getattr(found, name)) for name in ("date", "amount")]
        values = [(name, mention["value"]) for name, mention in values if mention]
        return f"{found.trigger}: {listed([*found.participants, *values])}"

    return {
        "Roles": [f"{verb}: {listed((s.label_, s) for s in spans)}" for verb, spans in doc._.roles],
        "Coreference": [" = ".join(span.text for span in spans) for spans in doc._.clusters],
        "Sentiment": [", ".join(found.label for found in doc._.sentiments)],
        "Events": map(event, doc._.events),
    }


def understanding(doc: Doc) -> Rows:
    """Return the intent, slots and answer that the demo's own models give."""
    frame = doc._.frame
    intent = f"{frame['intent']} (domain {frame['domain']}, confidence {frame['confidence']:.2f})"
    return {
        "Intent": [intent if frame["intent"] else "none (not about flights or the weather)"],
        "Slots": [f"{slot['role'] or slot['name']} = {slot['value']}" for slot in frame["slots"]],
        "Answer": [doc._.response or "none (not a science question that it knows)"],
    }


def show(rows: Iterable[tuple[str, Iterable[str]]]) -> None:
    print()
    for name, lines in rows:
        indented = ("\n" + " " * 13).join("\n".join(lines).splitlines())
        print(f"{name:13}{indented or 'none'}", flush=True)


def train() -> None:
    """Run the workflow that makes the demo's own models. Its output is shown only if it fails."""
    command = [sys.executable, "-m", "spacy", "project", "run", "demo-models"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        sys.stderr.buffer.write(done.stdout)
        sys.exit(done.returncode)


def main(folder: Path) -> None:
    own_text = os.environ.get("NLPEXT_DEMO_TEXT", "").strip()
    load = cache(spacy.load)
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(train)
        for text in [own_text] if own_text else NEWS:
            nlp = load("zh_nlpext_sm" if is_mostly_chinese(text) else "en_nlpext_sm")
            show([("Text", [text]), *layers(nlp, nlp(text)).items()])
        if not training.done():
            print("\nTraining an assistant and a responder from assets/ …", flush=True)
        training.result()
    for text in [own_text] if own_text else REQUESTS:
        nlp = load(folder / ("zh" if is_mostly_chinese(text) else "en"))
        show([("Text", [text]), *understanding(nlp(text)).items()])
    for lang, messages in {} if own_text else CONVERSATIONS.items():
        assistant = Assistant.load(folder / f"assistant-{lang}")
        turns = ([("User", [text]), ("Assistant", assistant.reply(text))] for text in messages)
        show(row for turn in turns for row in turn)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
