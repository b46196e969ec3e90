"""Slots, drawn by displaCy."""

from typing import TYPE_CHECKING

from ..formats.canvas import Picture, escape

if TYPE_CHECKING:
    from spacy.tokens import Doc


def draw_slots(doc: "Doc") -> Picture:
    """Draw a Doc's text with its slots marked, each with its role and any changed value."""
    from spacy import displacy

    marks: dict[tuple[int, int], list[str]] = {}
    for slot in doc._.frame["slots"]:
        label = slot["name"] + (f" ({slot['role']})" if slot["role"] else "")
        label += f" = {slot['value']}" if slot["value"] != slot["text"] else ""
        marks.setdefault((slot["start"], slot["end"]), []).append(label)
    # displaCy escapes the text, but not the labels.
    entities = [
        {"start": start, "end": end, "label": escape(", ".join(labels))}
        for (start, end), labels in marks.items()
    ]
    options = {"colors": {entity["label"]: "#dbeafe" for entity in entities}}
    text = {"text": doc.text, "ents": entities}
    return Picture(displacy.render(text, "ent", manual=True, jupyter=False, options=options))
