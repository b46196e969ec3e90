"""The domain, from one file or several."""

from collections.abc import Sequence

from ...core.errors import DataError
from ...formats.yaml import YamlMap
from ..domain import ANY, REQUESTED_SLOT, Domain, Form, Mapping, Slot
from ..templates import MESSAGE_KEYS, placeholders
from .diagnostics import Diagnostics, flag, named_items, number, plain

_SENT_AS_WRITTEN = ("intents", "entities", "slots", "forms", "actions")
DOMAIN_KEYS = (*_SENT_AS_WRITTEN, "responses", "session_config", "repairs")
_SLOT_TYPES = ("text", "bool", "categorical", "float", "list", "any")
_SLOT_KEYS = (
    *("type", "mappings", "initial_value", "influence_conversation", "auto_fill", "values"),
    *("min_value", "max_value", "allow_dontcare", "names"),
)
_MAPPING_TYPES = (
    *("from_entity", "from_text", "from_intent", "from_trigger_intent", "custom"),
    "from_dialogue",
)
_MAPPING_KEYS = (
    *("type", "entity", "role", "group", "value", "action", "intent", "not_intent"),
    "conditions",
)


class DomainReader:
    """Builds `domain` from the files' top-level maps."""

    def __init__(self, roots: Sequence[YamlMap], diagnostics: Diagnostics) -> None:
        self.domain, self.diagnostics = Domain(), diagnostics
        #: Where each name was defined, by its kind and the name.
        self.places: dict[tuple[str, str], tuple[str, int]] = {}
        self._unseen_entities: list[str] = []
        sections = (
            *(self._entities, self._intents, self._actions, self._slots, self._forms),
            *(self._responses, self._session, self._as_written),
        )
        for read in sections:
            for root in roots:
                with diagnostics.item():
                    read(root)
        self.domain.add_built_in_slots()
        if isinstance(intents := self.domain.written.get("intents"), list):
            intents.sort(key=lambda one: str(next(iter(one), "") if isinstance(one, dict) else one))
        if any(str(root.get("version")).startswith("2") for root in roots if "forms" in root):
            for key in ("slots", "forms"):  # action servers read these in format 3
                self.domain.written.pop(key, None)

    def _as_written(self, root: YamlMap) -> None:
        self.domain.repairs = flag(root, "repairs", self.domain.repairs)
        for key in _SENT_AS_WRITTEN:
            if own := plain(root.get(key)):
                held = self.domain.written.setdefault(key, type(own)())
                if isinstance(own, dict) and isinstance(held, dict):
                    held.update(own)
                elif isinstance(own, list) and isinstance(held, list):
                    held += own

    def _define(self, kind: str, name: str, owner: YamlMap) -> None:
        place = (owner.path, owner.line_of(name))
        if (first := self.places.setdefault((kind, name), place)) != place:
            cause = f"the {kind} {name!r} replaces the one in {first[0]}:{first[1]}"
            self.diagnostics.warnings.append(DataError(cause, *place))

    def _entities(self, root: YamlMap) -> None:
        for name, _, item in named_items(root.sequence("entities")):
            self.domain.entities.append(name)
            if item is not None:
                settings = item.mapping(name)
                known = ("roles", "groups", "influence_conversation")
                self.diagnostics.only(settings, known, "of an entity")
                if not flag(settings, "influence_conversation", True):
                    self._unseen_entities.append(name)

    def _intents(self, root: YamlMap) -> None:
        items = root.sequence("intents")
        for name, index, item in named_items(items):
            self.places["intent", name] = (items.path, items.line_of(index))
            unseen = list(self._unseen_entities)
            if item is not None:
                settings = item.mapping(name)
                self.diagnostics.only(settings, ("use_entities", "ignore_entities"), "of an intent")
                used = settings.get("use_entities", True)
                if used is not True:
                    used = (
                        self.diagnostics.names("entity", settings, "use_entities") if used else []
                    )
                    unseen = [e for e in self.domain.entities if e not in used] if used else [ANY]
                unseen += self.diagnostics.names("entity", settings, "ignore_entities")
            self.domain.intents[name] = unseen

    def _actions(self, root: YamlMap) -> None:
        items = root.sequence("actions")
        for name, index, _ in named_items(items):
            self.places["action", name] = (items.path, items.line_of(index))
            if name.startswith("utter_"):  # projects of format 2 list their responses here
                self.diagnostics.use("listed response", name, items, index)
            elif name not in self.domain.actions:
                self.domain.actions.append(name)

    def _slots(self, root: YamlMap) -> None:
        slots = root.mapping("slots")
        for name in slots:
            self._define("slot", name, slots)
            self.domain.slots[name] = Slot()
            with self.diagnostics.item():
                self.domain.slots[name] = self._slot(name, slots.mapping(name))

    def _slot(self, name: str, item: YamlMap) -> Slot:
        self.diagnostics.only(item, _SLOT_KEYS, "of a slot")
        written = item.text("type").strip()
        kind = written.lower().removeprefix("rasa.shared.core.slots.").removesuffix("slot")
        kind = {"unfeaturized": "any", "boolean": "bool"}.get(kind, kind)
        if kind not in _SLOT_TYPES:
            if "." not in written:
                raise item.error(f"a slot's type is one of {', '.join(_SLOT_TYPES)}", "type")
            cause = f"the slot class {written}: {name!r} holds any value"
            self.diagnostics.unsupported.append(item.error(cause, "type"))
            kind = "any"
        listed = item.sequence("mappings")
        mappings = [self._mapping(listed.mapping(index)) for index in range(len(listed))]
        if "mappings" not in item and flag(item, "auto_fill", True):
            mappings = [Mapping("from_entity", name)] * (name in self.domain.entities)
        values, names = plain(item.sequence("values")), item.sequence("names")
        is_tracked = any(mapping.type == "from_dialogue" for mapping in mappings)
        if is_tracked and not values:
            raise item.error("'from_dialogue' needs a categorical slot with 'values'", "mappings")
        return Slot(
            kind,
            mappings,
            plain(item.get("initial_value")),
            kind != "any" and flag(item, "influence_conversation", True),
            values,
            number(item, "min_value"),
            number(item, "max_value"),
            flag(item, "allow_dontcare", is_tracked),
            [names.text(index).strip() for index in range(len(names))],
        )

    def _mapping(self, item: YamlMap) -> Mapping:
        found = self.diagnostics
        found.only(item, _MAPPING_KEYS, "of a slot mapping")
        mapping = Mapping(item.text("type").strip(), value=plain(item.get("value")))
        if mapping.type not in _MAPPING_TYPES:
            raise item.error(f"a mapping's type is one of {', '.join(_MAPPING_TYPES)}", "type")
        if mapping.type == "from_entity":
            mapping.entity = found.name("entity", item, "entity")
        elif mapping.type.endswith("_intent") and "value" not in item:
            raise item.error(f"a {mapping.type} mapping needs a 'value'")
        mapping.role, mapping.group = (
            None if item.get(key) is None else item.text(key) for key in ("role", "group")
        )
        mapping.action = next(iter(found.names("action", item, "action")), None)
        mapping.intents = found.names("mapped intent", item, "intent")
        mapping.not_intents = found.names("mapped intent", item, "not_intent")
        conditions = item.sequence("conditions")
        for condition in map(conditions.mapping, range(len(conditions))):
            found.only(condition, ("active_loop", REQUESTED_SLOT), "of a mapping's condition")
            loop = next(iter(found.names("form", condition, "active_loop")), None)
            asked = next(iter(found.names("slot", condition, REQUESTED_SLOT)), None)
            mapping.conditions.append((loop, asked))
            if asked and "active_loop" not in condition:
                cause = "a condition with no 'active_loop' holds only while no form is running"
                found.warnings.append(condition.error(cause))
        return mapping

    def _forms(self, root: YamlMap) -> None:
        if isinstance(root.get("forms"), list):
            for name, index, _ in named_items(root["forms"]):
                cause = f"the form {name!r} as a FormAction class: it asks for nothing"
                self.diagnostics.unsupported.append(root["forms"].error(cause, index))
                self.domain.forms[name] = Form([])
            return
        forms = root.mapping("forms")
        for name in forms:
            self._define("form", name, forms)
            self.domain.forms[name] = Form([])
            with self.diagnostics.item():
                self.domain.forms[name] = self._form(name, forms.mapping(name))

    def _form(self, name: str, item: YamlMap) -> Form:
        ignored = self.diagnostics.names("mapped intent", item, "ignored_intents")
        if "required_slots" in item:
            self.diagnostics.only(item, ("required_slots", "ignored_intents"), "of a form")
            if not isinstance(item["required_slots"], dict):
                return Form(self.diagnostics.names("slot", item, "required_slots"), ignored)
            item = item.mapping("required_slots")
        # In format 2 the mappings stand under the form, and all but entities wait to be asked for.
        slots = [slot for slot in item if slot != "ignored_intents"]
        for slot in slots:
            self.diagnostics.use("slot", slot, item, slot)
            listed = item.sequence(slot)
            for mapping in (self._mapping(listed.mapping(i)) for i in range(len(listed))):
                unasked = mapping.type in ("from_entity", "from_trigger_intent")
                mapping.conditions = [(name, None if unasked else slot)]
                own = self.domain.slots.get(slot, Slot()).mappings
                own.insert(sum(bool(m.conditions) for m in own), mapping)  # before auto_fill
        return Form(slots, ignored)

    def _responses(self, root: YamlMap) -> None:
        responses = root.mapping("responses")
        for name in responses:
            self._define("response", name, responses)
            self.domain.responses[name] = []
            with self.diagnostics.item():
                variants = responses.sequence(name)
                if not variants:
                    raise responses.error(f"the response {name!r} has no variants", name)
                self.domain.responses[name] = [
                    self._variant(variants.mapping(index)) for index in range(len(variants))
                ]

    def _variant(self, item: YamlMap) -> dict:
        known = (*MESSAGE_KEYS, "channel", "condition", "id", "metadata")
        self.diagnostics.only(item, known, "of a response")
        variant = plain(item)
        if item.get("text") not in (None, ""):
            variant["text"] = item.text("text")
        buttons, conditions = item.sequence("buttons"), item.sequence("condition")
        for index in range(len(buttons)):
            variant["buttons"][index]["title"] = buttons.mapping(index).text("title")
        for index in range(len(conditions)):
            name = self.diagnostics.name("slot", conditions.mapping(index), "name")
            variant["condition"][index]["name"] = name
        for key in MESSAGE_KEYS:
            for name in placeholders(variant.get(key)):
                self.diagnostics.use("placeholder", name, item, key)
        return variant

    def _session(self, root: YamlMap) -> None:
        item = root.mapping("session_config")
        keys = ("session_expiration_time", "carry_over_slots_to_new_session")
        self.diagnostics.only(item, keys, "of session_config")
        if (minutes := number(item, keys[0])) is not None:
            self.domain.session_minutes = minutes
        self.domain.carry_over_slots = flag(item, keys[1], self.domain.carry_over_slots)
