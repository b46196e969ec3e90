"""Write WOZ 2.0 as a Rasa-style project, with its dialogues as stories.

    python -m scripts.prepare.woz corpora/woz2 training/woz-project

The training dialogues go to data/, and the others to dev.yml and test.yml. The assistant is told
what the wizard said and which slot it asked for first, and tracks the user's goal.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_nlpext.formats.files import read_json

INTENTS = ("inform", "request", "other")


def quoted(text: str) -> str:
    """Return a YAML string. Square brackets would be read as entity markup."""
    return json.dumps(" ".join(text.replace("[", "(").replace("]", ")").split()))


def story_lines(dialogue: dict[str, Any]) -> Iterator[str]:
    yield f"- story: dialogue {dialogue['dialogue_idx']}\n  steps:"
    goal: dict[str, str] = {}
    asked = None
    for turn in dialogue["dialogue"]:
        if turn["system_transcript"].strip():
            yield f"  - bot: {quoted(turn['system_transcript'])}"
        requested = next((act for act in turn["system_acts"] if isinstance(act, str)), None)
        if requested or asked:
            yield f"  - slot_was_set: [requested_slot: {json.dumps(requested)}]"
        asked = requested
        yield f"  - user: {quoted(turn['transcript'])}"
        acts = [act for act in turn["belief_state"] if act["act"] == "inform"]
        state = {slot: value.strip() for act in acts for slot, value in act["slots"]}
        # The first turn states every slot, so that an empty one is scored too.
        for slot in ("food", "area", "price range"):
            if turn["turn_idx"] == 0 or state.get(slot) != goal.get(slot):
                yield f"  - slot_was_set: [{slot}: {json.dumps(state.get(slot))}]"
        goal = state


def example_lines(dialogues: list[dict[str, Any]]) -> Iterator[str]:
    examples: dict[str, str] = {}
    for turn in (turn for dialogue in dialogues for turn in dialogue["dialogue"]):
        slots = {slot for slot, _ in turn["turn_label"]}
        intent = "inform" if slots - {"request"} else "request" if slots else "other"
        examples.setdefault(quoted(turn["transcript"].lower()), intent)
    for intent in INTENTS:
        yield f"- intent: {intent}\n  examples: |"
        yield from (f"    - {json.loads(text)}" for text, own in examples.items() if own == intent)


def write(path: Path, key: str, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([f"{key}:", *lines, ""]), "utf-8")


def main(corpus: Path, project: Path) -> None:
    for split, name in (("train", "data/stories"), ("validate", "dev"), ("test", "test")):
        dialogues = read_json(corpus / f"woz_{split}_en.json.gz")
        write(
            project / f"{name}.yml", "stories", [x for one in dialogues for x in story_lines(one)]
        )
        if split == "train":
            write(project / "data/nlu.yml", "nlu", list(example_lines(dialogues)))
    turns = [{"intent": name} for name in (*INTENTS, "nlu_fallback")]
    rule = {"rule": "Take note", "steps": [{"or": turns}, {"action": "utter_noted"}]}
    write(project / "data/rules.yml", "rules", [f"- {json.dumps(rule)}"])
    ontology = read_json(corpus / "ontology_dstc2_en.json.gz")["informable"]
    slots = {
        name: {"type": "categorical", "values": values, "mappings": [{"type": "from_dialogue"}]}
        for name, values in ontology.items()
        if name != "request"
    }
    domain = {
        "intents": INTENTS,
        "slots": slots,
        "responses": {"utter_noted": [{"text": "Noted."}]},
    }
    (project / "domain.yml").write_text(json.dumps(domain, indent=2), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("project", type=Path)
    main(**vars(parser.parse_args()))
