"""From a response's variants to a message, and from messages to the REST channel's items."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from .events import Event, event

MESSAGE_KEYS = ("text", "buttons", "quick_replies", "custom", "image", "attachment", "elements")
_FIELD = re.compile(r"\{\{|\}\}|\{([^\n{}\"']+)\}")


def placeholders(template: Any) -> Iterator[str]:
    """Yield the names in braces, in a text or anywhere in lists and maps."""
    if isinstance(template, str):
        yield from (field.partition(":")[0] for field in _FIELD.findall(template) if field)
    elif isinstance(template, (dict, list)):
        for item in template.values() if isinstance(template, dict) else template:
            yield from placeholders(item)


def choose(
    variants: Sequence[dict[str, Any]],
    slots: Mapping[str, Any],
    draw: int,
    channels: Sequence[str] = (),
) -> dict[str, Any] | None:
    """Return one of the fitting variants: those for a channel first, conditional ones first."""
    for channel in (*channels, None):
        own = [variant for variant in variants if variant.get("channel") == channel]
        met = [v for v in own if v.get("condition") and _holds(v["condition"], slots)]
        if fitting := met or [variant for variant in own if not variant.get("condition")]:
            return fitting[draw % len(fitting)]
    return None


def _holds(conditions: list[dict[str, Any]], slots: Mapping[str, Any]) -> bool:
    def folded(value: Any) -> Any:
        return value.casefold() if isinstance(value, str) else value

    return all(folded(slots.get(c["name"])) == folded(c.get("value")) for c in conditions)


def render(
    variant: dict[str, Any],
    values: Mapping[str, Any],
    show: Callable[[str, str], str] | None = None,
) -> dict[str, Any]:
    """Fill in a variant. Each template is read once, so a value is never taken for one.

    As in Rasa, a text with a name that has no value stays as it is. `show` gives the text of a name
    and its format spec, for ``{name:spec}`` and wherever people read. Rasa has no specs, so
    without `show` there are none.
    """

    def fill(template: Any, path: tuple[str, ...]) -> Any:
        if isinstance(template, dict):
            return {key: fill(item, (*path, key)) for key, item in template.items()}
        if isinstance(template, list):
            return [fill(item, path) for item in template]
        if not isinstance(template, str) or not all(
            split(field)[0] in values for field in _FIELD.findall(template) if field
        ):
            return template
        in_json = path[-1] == "payload" and template.startswith("/") and '"' in template
        is_prose = path[0] != "custom" and path[-1] in ("text", "title", "subtitle")
        return _FIELD.sub(lambda match: replace(match, in_json, is_prose), template)

    def split(field: str) -> tuple[str, str]:
        return (field, "") if show is None or field in values else field.partition(":")[::2]

    def replace(match: re.Match[str], in_json: bool, is_prose: bool) -> str:
        if not match[1]:
            return match[0][0]
        name, spec = split(match[1])
        text = show(name, spec) if show and (spec or is_prose) else str(values[name])
        return json.dumps(text, ensure_ascii=False)[1:-1] if in_json else text

    return variant | {key: fill(variant[key], (key,)) for key in MESSAGE_KEYS if key in variant}


def bot_uttered(message: dict[str, Any]) -> Event:
    """Return the event of a message. What is not a part of it becomes its ``metadata``."""
    data = {key: message.get(key) for key in MESSAGE_KEYS[1:]}
    data["attachment"] = data["attachment"] or data["image"]
    metadata = {key: value for key, value in message.items() if key not in MESSAGE_KEYS}
    return event("bot", text=message.get("text"), data=data, metadata=metadata)


def message_of(bot: Event) -> dict[str, Any]:
    """Return the message of a ``bot`` event, with only the parts that it has."""
    parts = bot["data"] | {"text": bot["text"]}
    if parts.get("attachment") == parts.get("image"):
        parts["attachment"] = None
    return {key: parts[key] for key in MESSAGE_KEYS if parts.get(key)}


def rest_items(messages: Sequence[dict[str, Any]], sender: str) -> list[dict[str, Any]]:
    """Return messages as Rasa's REST webhook gives them."""
    items: list[dict[str, Any]] = []
    for message in messages:
        text = str(message.get("text") or "")
        if buttons := message.get("quick_replies") or message.get("buttons"):
            items.append({"text": text, "buttons": buttons} if text else {"buttons": buttons})
        else:
            items += [{"text": part} for part in text.strip().split("\n\n") if part]
        items += [{k: message[k]} for k in ("custom", "image", "attachment") if message.get(k)]
        for card in filter(lambda card: isinstance(card, dict), message.get("elements") or ()):
            title = f"{card.get('title', '')} : {card.get('subtitle', '')}"
            items.append({"text": title, "buttons": card.get("buttons", [])})
    return [{"recipient_id": sender, **item} for item in items]
