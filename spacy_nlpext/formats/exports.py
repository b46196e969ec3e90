"""The JSON that annotation tools export, as flat objects with ``text``, ``spans`` and ``cats``."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..core.errors import DataError, warn_of
from ..core.paths import PathLike
from .files import name_of
from .objects import plain_keys, read_objects
from .spans import TEXT_KEYS, WORD_KEYS

#: The label of a relation that was drawn in Label Studio without one.
_UNLABELLED_RELATION = "related"


class Annotated(NamedTuple):
    """An example's object, with its keys in lower case, and where it was read."""

    fields: dict[str, Any]
    path: str
    line: int | None


def read_annotated(path: PathLike, encoding: str = "utf-8") -> Iterator[Annotated]:
    """Yield a JSON file's examples. Those that an annotator rejected or skipped are left out."""
    rows, refused = list(read_objects(path, _is_example, encoding)), []
    name = name_of(path)
    is_one_line = len(rows) > 1 and rows[0][0] == rows[-1][0]
    for number, (line, content) in enumerate(rows, 1):
        place = (f"{name}, example {number}", None) if is_one_line else (name, line)
        fields = plain_keys(content)
        if _is_label_studio_task(fields):
            try:
                fields = _from_label_studio(fields)
            except (LookupError, TypeError, AttributeError) as error:
                raise DataError(f"not in Label Studio's layout: {error!r}", *place) from None
        if fields.get("answer") in ("reject", "ignore"):
            refused.append(DataError(fields["answer"], *place))
            continue
        if "options" in fields and isinstance(fields.get("accept"), list):  # Prodigy's choices
            fields["cats"] = fields.pop("accept")
        yield Annotated(fields, *place)
    warn_of("texts that the annotator did not accept, left out", refused)


def _is_example(content: dict[str, Any]) -> bool:
    fields = plain_keys(content)
    return (
        any(isinstance(fields.get(key), str) for key in TEXT_KEYS)
        or any(isinstance(fields.get(key), list) for key in WORD_KEYS)
        or _is_label_studio_task(fields)
    )


def _is_label_studio_task(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("data"), dict) and isinstance(fields.get("annotations"), list)


def _from_label_studio(task: dict[str, Any]) -> dict[str, Any]:
    """Flatten a task's ground truth, or else its last annotation."""
    done = [one for one in task["annotations"] if not one.get("was_cancelled")]
    if not done:
        return {"answer": "ignore"}
    results = max(reversed(done), key=lambda one: bool(one.get("ground_truth")))["result"]
    data = plain_keys(task["data"])
    texts = [data[key] for key in TEXT_KEYS if key in data]
    if not texts and len(strings := [v for v in data.values() if isinstance(v, str)]) == 1:
        texts = strings
    spans: dict[Any, dict[str, Any]] = {}
    choices = {}
    for number, result in enumerate(results):
        value, control = result.get("value", {}), result.get("from_name", "").lower()
        if "start" in value:
            # The results for one region, such as its label and its sentiment, share an ID.
            span = spans.setdefault(result.get("id", number), {"id": len(spans)})
            if answers := value.get("choices") or (result["type"] == "textarea" and value["text"]):
                value = {"start": value["start"], "end": value["end"], control: answers[0]}
            span.update(value)
        elif "choices" in value:
            choices[control] = value["choices"]
    relations = [
        {"head": spans[result[head]]["id"], "child": spans[result[child]]["id"], "label": label}
        for result in results
        if result.get("type") == "relation"
        for head, child in _directions(result.get("direction"))
        for label in result.get("labels") or [_UNLABELLED_RELATION]
    ]
    if len(choices) == 1:
        choices = {"cats": choices.popitem()[1]}
    flat = {"text": texts[0]} if texts else {}
    # Labels that were imported with the text give way to the annotator's.
    others = choices if choices and texts else data | choices
    return others | flat | {"spans": list(spans.values()), "relations": relations}


def _directions(direction: str | None) -> list[tuple[str, str]]:
    forward, backward = ("from_id", "to_id"), ("to_id", "from_id")
    return {"left": [backward], "bi": [forward, backward]}.get(direction or "", [forward])
