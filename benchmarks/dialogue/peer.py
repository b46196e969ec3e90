"""Rasa's side of the comparisons. It runs under Rasa's own interpreter, which needs Python 3.10.

    python peer.py PROJECT WORK_FOLDER [--walks N] [--action-url URL] [--given FILE]

It trains the project's rule and memoization policies, unless the work folder has the model, and
plays the test stories and random walks. No NLU runs: each message comes with its intent and
entities. It writes ``recording.jsonl``, whose first line holds the domain and the processor
seconds, and each other line a conversation's turns. A response always gives its first variant.
"""

import argparse
import asyncio
import gc
import json
import logging
import os
import shutil
import time
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path
from random import Random
from types import SimpleNamespace

from recording import comparable, request_summary

_DAY = {"value": "2027-03-02T00:00:00.000+00:00", "grain": "day", "type": "value"}
#: A text and Duckling's reading of it, for each entity that projects take from Duckling.
_DUCKLING = {
    "amount-of-money": ("$20", {"value": 20, "type": "value", "unit": "$"}),
    "number": ("9", {"value": 9, "type": "value"}),
    "time": ("tomorrow", _DAY),
    "email": ("ada@example.com", {"value": "ada@example.com"}),
}


def train(project, work):
    """Return the path of a model that has only the policies which learn nothing by descent."""
    from rasa.core.migrate import migrate_domain_format
    from rasa.model_training import train_core
    from rasa.shared.utils.io import read_yaml_file

    if not (work / "model.tar.gz").exists():
        domain = next(project.glob("domain*"))
        if domain.is_file() and str(read_yaml_file(domain).get("version")).startswith("2"):
            migrate_domain_format(shutil.copy(domain, work), work / "migrated.yml")
            domain = work / "migrated.yml"
        config = read_yaml_file(project / "config.yml") if (project / "config.yml").exists() else {}
        listed = config.get("policies") or [{"name": "MemoizationPolicy"}, {"name": "RulePolicy"}]
        policies = [policy for policy in listed if "TED" not in policy["name"]]
        config = {"recipe": "default.v1", "assistant_id": "peer", "language": "en", "pipeline": []}
        Path("config.yml").write_text(json.dumps({**config, "policies": policies}))
        data, options = str(project / "data"), {"augmentation_factor": 0}
        train_core(str(domain), "config.yml", data, ".", "model", options)
    return str(work / "model.tar.gz")


def message(text, intent, entities):
    """Return what an NLU would make of a text."""
    name = intent.split("/")[0]
    best = {"name": name, "confidence": 1.0}
    parsed = {"text": text, "intent": best, "intent_ranking": [dict(best)], "entities": entities}
    if name != intent:
        best["full_retrieval_intent_name"] = intent
        response = {"intent_response_key": intent, "utter_action": f"utter_{intent}"}
        selected = {"response": response, "ranking": [response]}
        parsed["response_selector"] = {"all_retrieval_intents": [name], name: selected}
    return parsed


class Speaker:
    """Draws messages from a project's examples and stories."""

    def __init__(self, project, domain):
        from rasa.shared.importers.rasa import RasaFileImporter

        self.domain, self.random = domain, Random(0)
        self.by_intent, self.by_entity = defaultdict(list), defaultdict(list)
        importer = RasaFileImporter(training_data_paths=[str(project / "data")])
        for example in importer.get_nlu_data().intent_examples:
            entities = example.get("entities") or []
            parsed = message(example.get("text"), example.get_full_intent(), entities)
            self.by_intent[parsed["intent"]["name"]].append(parsed)
            for entity in entities:
                self.by_entity[entity["entity"]].append(parsed)
        self.stories = self.read_stories(project / "data")
        self.tests = self.read_stories(project / "tests")

    def read_stories(self, folder):
        """Return the user's turns of each story and rule."""
        from rasa.shared.core.events import UserUttered
        from rasa.shared.core.training_data.story_reader.yaml_story_reader import YAMLStoryReader

        files = [
            str(f) for f in sorted(folder.rglob("*.yml")) if YAMLStoryReader.is_stories_file(f)
        ]
        blocks = [block for file in files for block in YAMLStoryReader().read_from_file(file)]
        turns = [[e for e in block.events if isinstance(e, UserUttered)] for block in blocks]
        return [[self.said(event) for event in own] for own in turns if own]

    def said(self, event):
        intent = event.intent_name or "nlu_fallback"
        example = self.with_intent(intent)
        intent = example["intent"].get("full_retrieval_intent_name", intent)
        return message(event.text or example["text"], intent, event.entities)

    def with_intent(self, name):
        return self.random.choice(self.by_intent[name] or [message(f"/{name}", name, [])])

    def answer(self, slot):
        """Return a message that one of a slot's mappings takes."""
        mappings = next((own.mappings for own in self.domain.slots if own.name == slot), None)
        mapping = self.random.choice(mappings or [{}])
        intents, name = mapping.get("intent"), mapping.get("entity")
        intent = self.random.choice(intents) if isinstance(intents, list) and intents else intents
        informing = [own for own in self.domain.intents if own.startswith(("inform", "enter"))]
        intent = intent or self.random.choice(informing or self.domain.intents)
        if name in _DUCKLING:
            text, info = _DUCKLING[name]
            entity = {"entity": name, "value": info["value"], "additional_info": info}
            return message(text, intent, [{**entity, "start": 0, "end": len(text)}])
        if not self.by_entity[name]:
            return self.with_intent(intent)
        example = self.random.choice(self.by_entity[name])
        return message(example["text"], intent, example["entities"])

    def walk(self, turns):
        """Yield messages: answers, runs from stories, and any intent. Send it the open question."""
        script, asked = [], None
        for _ in range(turns):
            chance = self.random.random()
            if asked and chance < 0.6:
                parsed = self.answer(asked)
            elif chance > 0.82:
                parsed = self.with_intent(self.random.choice(self.domain.intents))
            else:
                script = script or list(self.random.choice(self.stories))
                parsed = script.pop(0)
            asked = yield parsed


async def converse(agent, calls, sender, messages):
    """Return a conversation's turns."""
    from rasa.core.channels import CollectingOutputChannel, UserMessage

    turns, asked = [], None
    while True:
        try:
            parsed = messages.send(asked)
        except StopIteration:
            return turns
        own = json.loads(json.dumps(parsed))
        given = UserMessage(own["text"], CollectingOutputChannel(), sender, own, "rest")
        since = time.time()
        replies = await agent.handle_message(given)
        tracker = await agent.tracker_store.retrieve_full_tracker(sender)
        events = [event.as_dict() for event in tracker.events if event.timestamp >= since]
        slots = tracker.current_slot_values()
        asked = slots.get("requested_slot") if tracker.active_loop_name else None
        turn = {"message": parsed, "replies": replies, "slots": slots, "calls": calls[:]}
        turns.append({**turn, "events": comparable(events)})
        calls.clear()


def recorded_endpoint(url, calls):
    """Return an action endpoint that appends each request and its answer to a list."""
    from rasa.utils.endpoints import ClientResponseError, EndpointConfig

    class Recorded(EndpointConfig):
        async def request(self, **options):
            call = {"request": request_summary(options["json"]), "status": 200}
            calls.append(call)
            try:
                result = await super().request(**options)
            except ClientResponseError as error:
                call["status"] = error.status
                raise
            call["result"] = json.loads(json.dumps(result))
            return result

    return Recorded(url) if url else None


def skip_needless_work():
    """Leave out work that takes much of a recording's time and decides nothing."""
    from rasa.core.actions.action import RemoteAction
    from rasa.core.policies import memoization, rule_policy
    from rasa.shared.utils import common

    RemoteAction._validate_action_result = lambda *_: True
    # These two copy states only for their debug logs.
    memoization.copy = rule_policy.copy = SimpleNamespace(deepcopy=lambda states: states)
    common.all_subclasses = cache(common.all_subclasses)
    gc.freeze()


async def play(options):
    import numpy as np
    from rasa.core.agent import Agent

    calls, lines = [], []
    endpoint = recorded_endpoint(options.action_url, calls)
    agent = Agent.load(options.model, action_endpoint=endpoint)
    np.random.choice = lambda variants: variants[0]
    if options.given:
        given = list(map(json.loads, options.given.read_text("utf-8").splitlines()))
        start = time.process_time()
        for number, texts in enumerate(given):
            lines.append([await agent.handle_text(text, sender_id=str(number)) for text in texts])
    else:
        skip_needless_work()
        speaker, start = Speaker(options.project, agent.domain), time.process_time()
        speaker.random.seed(options.seed)
        scripts = [(parsed for parsed in story) for story in speaker.tests]
        scripts += [speaker.walk(options.turns) for _ in range(options.walks)]
        for number, script in enumerate(scripts):
            lines.append(await converse(agent, calls, str(number), script))
    return [{"domain": agent.domain.as_dict(), "seconds": time.process_time() - start}, *lines]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("project", "work", "--given"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    for name, default in (("--walks", 0), ("--turns", 8), ("--seed", 0)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--action-url")
    options = parser.parse_args()
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    options.work.mkdir(parents=True, exist_ok=True)
    os.chdir(options.work)
    import structlog

    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.CRITICAL))
    logging.getLogger("rasa").setLevel(logging.CRITICAL)
    with warnings.catch_warnings(record=True):
        options.model = train(options.project, options.work)
        lines = asyncio.run(play(options))
    text = "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines)
    Path("recording.jsonl").write_text(text, "utf-8")


if __name__ == "__main__":
    main()
