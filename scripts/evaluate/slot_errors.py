"""The slot error rate of an E2E pipeline: facts missed, wrong or added, over the facts given.

The patterns are independent of the fact checker that the generator learns. As in the challenge's
own count, a rating or a price may be stated in words or in figures.

    python -m scripts.evaluate.slot_errors PIPELINE testset_w_refs.csv.gz OUTPUT.json
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from spacy_nlpext.responder.formats import read_pairs
from spacy_nlpext.responder.model import Responder

_RATED = r"(?:ly)?[ -](?:customer |star )?(?:rat|review)"
_RATING_IS = r"(?:ratings?|rated)(?: of| is| as| are)? (?:an? )?"
_PRICED = r"(?:ly|er)?[ -](?:pric|cost)"
_PRICE_IS = r"(?:price range|prices?|priced)(?: of| is| are)? (?:in the )?"
_FAMILY = r"(?:family|families|child|children|kids?)\b"
PATTERNS = {
    "eatType": {"coffee shop": r"coffee", "pub": r"\bpub\b", "restaurant": r"restaurant"},
    "food": {
        name: name.lower().replace(" ", "[ -]")
        for name in ("Chinese", "English", "Fast food", "French", "Indian", "Italian", "Japanese")
    },
    "area": {
        "city centre": r"city cent|cent(?:re|er) of (?:the )?(?:city|town)",
        "riverside": "river",
    },
    "customer rating": {
        "low": rf"\b(?:1|one) (?:out of|star)|(?:low|poor){_RATED}|{_RATING_IS}(?:low|poor)",
        "average": rf"\b(?:3|three) (?:out of|star)|average{_RATED}|{_RATING_IS}average",
        "high": rf"\b(?:5|five) (?:out of|star)|high{_RATED}|{_RATING_IS}high",
    },
    "priceRange": {
        "cheap": rf"cheap|inexpensive|(?:less than|under) £? ?20|low{_PRICED}|{_PRICE_IS}low",
        "moderate": rf"moderate|20 ?(?:-|to|and) ?£?25|(?:average|mid){_PRICED}|{_PRICE_IS}average",
        "high": rf"\bexpensive|(?:more than|over|above) £? ?30|high{_PRICED}|{_PRICE_IS}high",
    },
    "familyFriendly": {
        "no": rf"(?:\bnot?|n't|\bnon)[ -](?:\w+ ){{0,2}}{_FAMILY}|adult|{_FAMILY} (?:are|is) not",
        "yes": _FAMILY,
    },
}
SAME_AS = {
    "1 out of 5": "low",
    "3 out of 5": "average",
    "5 out of 5": "high",
    "less than £20": "cheap",
    "£20-25": "moderate",
    "more than £30": "high",
}


def slot_errors(record: str, text: str) -> list[str]:
    """Return a description of each error in a text."""
    facts = dict(re.findall(r" ?([^,\[]+)\[(.*?)\]", record))
    errors, text = [], text.lower()
    for slot in ("name", "near"):
        if slot in facts:
            errors += [] if facts[slot].lower() in text else [f"missed {slot}"]
            text = text.replace(facts[slot].lower(), "X")
    for slot, patterns in PATTERNS.items():
        stated = {value for value, pattern in patterns.items() if re.search(pattern, text)}
        wanted = SAME_AS.get(facts.get(slot, ""), facts.get(slot))
        if "no" in stated:
            stated.discard("yes")
        if wanted != "restaurant":  # any of the places may be called one
            stated.discard("restaurant")
        if stated - {wanted}:
            errors.append(f"{'wrong' if wanted else 'added'} {slot}")
        elif wanted and not stated:
            errors.append(f"missed {slot}")
    return errors


def main(pipeline: str, data: str, output: str) -> None:
    records = list(dict.fromkeys(entry.key for entry in read_pairs(data)))
    responses = Responder.from_disk(pipeline).respond_many(records)
    errors = Counter(
        error
        for record, response in zip(records, responses, strict=True)
        for error in slot_errors(record, response.text or "")
    )
    n_facts = sum(record.count("[") for record in records)
    metrics = {"slot_error_rate": errors.total() / n_facts, "facts": n_facts, "errors": errors}
    Path(output).write_text(json.dumps(metrics, indent=2) + "\n")
    print(metrics)


if __name__ == "__main__":
    main(*sys.argv[1:])
