"""What a project's ``config.yml`` says that applies here: its policies and Duckling's entities."""

from dataclasses import dataclass, field
from pathlib import Path

from ...formats.yaml import YamlMap, read_yaml
from ..domain import FALLBACK, LISTEN
from ..tracking.entities import BUILT_IN_ENTITIES
from .findings import Findings, flag, number

_POLICIES = ("RulePolicy", "MemoizationPolicy", "AugmentedMemoizationPolicy", "TEDPolicy")


@dataclass
class Settings:
    """The defaults are those of a project that lists no policies."""

    memoizes: bool = True
    max_history: int | None = None
    forgets: bool = False
    learns: bool = True
    fallback: str = FALLBACK
    duckling_entities: list[str] = field(default_factory=list)


def read_settings(folder: Path, encoding: str, findings: Findings) -> Settings:
    """Read ``config.yml`` if there is one, and name the components that are not used."""
    settings = Settings()
    if not (folder / "config.yml").is_file():
        return settings
    with findings.item():
        root = read_yaml(folder / "config.yml", encoding)
        policies, pipeline = (_components(root, key) for key in ("policies", "pipeline"))
        if policies:
            _read_policies(settings, policies, findings)
        for name, item in pipeline.items():
            if name.startswith("Duckling"):
                dimensions = item.sequence("dimensions") or BUILT_IN_ENTITIES
                settings.duckling_entities = [own for own in BUILT_IN_ENTITIES if own in dimensions]
        others = {
            "policies": [name for name in policies if name not in _POLICIES],
            "pipeline": [name for name in pipeline if not name.startswith("Duckling")],
        }
        for key, names in others.items():
            if names:
                findings.unsupported.append(root.error(f"{key}: {', '.join(names)}", key))
    return settings


def _components(root: YamlMap, key: str) -> dict[str, YamlMap]:
    items = root[key] if isinstance(root.get(key), list) else []
    return {str(i.get("name")).split(".")[-1]: i for i in items if isinstance(i, YamlMap)}


def _read_policies(settings: Settings, policies: dict[str, YamlMap], findings: Findings) -> None:
    memoization = policies.get("AugmentedMemoizationPolicy") or policies.get("MemoizationPolicy")
    settings.memoizes = memoization is not None
    settings.forgets = "AugmentedMemoizationPolicy" in policies
    settings.learns = bool(policies.keys() - {*_POLICIES[:3], "UnexpecTEDIntentPolicy"})
    if memoization is not None:
        settings.max_history = max(int(number(memoization, "max_history") or 0), 0) or None
    if rules := policies.get("RulePolicy"):
        named = findings.names("action", rules, "core_fallback_action_name")
        is_on = flag(rules, "enable_fallback_prediction", True)
        settings.fallback = next(iter(named), FALLBACK) if is_on else LISTEN
