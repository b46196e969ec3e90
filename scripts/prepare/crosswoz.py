"""CrossWOZ's user turns as a single-intent and slot set. This is not the official benchmark.

The official validation dialogues become the training set. A turn is dropped if it touches two
domains, informs a value that its text does not spell, or has no usable act.
"""

import json
from pathlib import Path
from typing import Any

from .files import Files, as_jsonl, only_member

_DOMAINS = {
    "景点": "attraction",
    "餐馆": "restaurant",
    "酒店": "hotel",
    "地铁": "metro",
    "出租": "taxi",
}
_SLOTS = {
    "名称": "name",
    "地址": "address",
    "电话": "phone",
    "评分": "rating",
    "价格": "price",
    "门票": "ticket",
    "游玩时间": "duration",
    "营业时间": "hours",
    "推荐菜": "dish",
    "人均消费": "cost_per_person",
    "酒店类型": "hotel_type",
    "酒店设施": "facility",
    "周边景点": "nearby_attractions",
    "周边餐馆": "nearby_restaurants",
    "周边酒店": "nearby_hotels",
    "出发地": "from",
    "目的地": "to",
}


def convert(folder: Path) -> Files:
    for split, source in (("train", "val"), ("test", "test")):
        archive = folder / f"data/crosswoz/{source}.json.zip"
        examples = [
            {**example, "dialogue": name, "turn": turn, "acts": message["dialog_act"]}
            for name, dialogue in json.loads(only_member(archive)).items()
            for turn, message in enumerate(dialogue["messages"])
            if message["role"] == "usr"
            and (example := label(message["content"], message["dialog_act"]))
        ]
        yield f"{split}.jsonl.gz", as_jsonl(examples)


def label(text: str, acts: list[list[str]]) -> dict[str, Any] | None:
    """Return a turn's domain, intent and entities, from acts of [act, domain, slot, value]."""
    domains = {_DOMAINS[domain] for act, domain, _, _ in acts if act != "General"}
    entities = _entities(text, acts)
    if len(domains) > 1 or entities is None:
        return None
    domain = domains.pop() if domains else "general"
    intent = _intent(domain, acts)
    if intent is None:
        return None
    return {"text": text, "domain": domain, "intent": intent, "entities": entities}


def _intent(domain: str, acts: list[list[str]]) -> str | None:
    if domain == "general":
        said = {act[1] for act in acts}
        return next((intent for intent in ("bye", "thank", "greet") if intent in said), None)
    if domain in ("metro", "taxi"):
        return domain
    asked = {_SLOTS[slot.partition("-")[0]] for act, _, slot, _ in acts if act == "Request"}
    if "name" in asked or any(act[0] == "Select" for act in acts):
        return f"find_{domain}"
    if len(asked) > 1:
        return "ask_several"
    return f"ask_{asked.pop()}" if asked else "inform"


def _entities(text: str, acts: list[list[str]]) -> list[dict[str, Any]] | None:
    """Place each informed value at its first free occurrence, the longest first."""
    values = []
    for act, _, slot, value in acts:
        if act == "Inform":
            name, _, facility = slot.partition("-")
            values.append((_SLOTS[name], facility or value))
    entities = []
    free = text
    for entity, value in sorted(values, key=lambda pair: -len(pair[1])):
        start = free.find(value)
        if start < 0 or not value:
            return None
        end = start + len(value)
        free = free[:start] + "\0" * len(value) + free[end:]
        entities.append({"start": start, "end": end, "entity": entity, "value": value})
    return sorted(entities, key=lambda entity: entity["start"])
