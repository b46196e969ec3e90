"""What a project's ``config.yml`` says that applies here: its policies and Duckling's entities."""

from dataclasses import dataclass, field
from pathlib import Path

from ...formats.yaml import YamlMap, read_yaml
from ..domain import FALLBACK, LISTEN
from ..tracking.entities import BUILT_IN_ENTITIES
from .diagnostics import Diagnostics, flag, number

_POLICIES = ("RulePolicy", "MemoizationPolicy", "AugmentedMemoizationPolicy", "TEDPolicy")


@dataclass
class Settings:
    """The defaults are those of a project that lists no policies."""

    use_memoization: bool = True
    max_history: int | None = None
    is_augmented: bool = False
    use_story_policy: bool = True
    fallback: str = FALLBACK
    duckling_entities: list[str] = field(default_factory=list)


def read_settings(folder: Path, encoding: str, diagnostics: Diagnostics) -> Settings:
    """Read ``config.yml`` if there is one, and name the components that are not used."""
    settings = Settings()
    if not (folder / "config.yml").is_file():
        return settings
    with diagnostics.item():
        root = read_yaml(folder / "config.yml", encoding)
        policies, pipeline = (_components(root, key) for key in ("policies", "pipeline"))
        if policies:
            _read_policies(settings, policies, diagnostics)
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
                diagnostics.unsupported.append(root.error(f"{key}: {', '.join(names)}", key))
    return settings


def _components(root: YamlMap, key: str) -> dict[str, YamlMap]:
    items = root[key] if isinstance(root.get(key), list) else []
    return {str(i.get("name")).split(".")[-1]: i for i in items if isinstance(i, YamlMap)}


def _read_policies(
    settings: Settings, policies: dict[str, YamlMap], diagnostics: Diagnostics
) -> None:
    memoization = policies.get("AugmentedMemoizationPolicy") or policies.get("MemoizationPolicy")
    settings.use_memoization = memoization is not None
    settings.is_augmented = "AugmentedMemoizationPolicy" in policies
    settings.use_story_policy = bool(policies.keys() - {*_POLICIES[:3], "UnexpecTEDIntentPolicy"})
    if memoization is not None:
        settings.max_history = max(int(number(memoization, "max_history") or 0), 0) or None
    if rules := policies.get("RulePolicy"):
        named = diagnostics.names("action", rules, "core_fallback_action_name")
        is_on = flag(rules, "enable_fallback_prediction", True)
        settings.fallback = next(iter(named), FALLBACK) if is_on else LISTEN
