"""A Doc's own reference time and zone: ``doc._.reference_time`` and ``doc._.timezone``.

They are kept as strings, so that they reach other processes and a `DocBin`.
"""

import warnings
from datetime import datetime, tzinfo

from spacy.tokens import Doc

from ..core.errors import NlpextWarning
from ..text.dates.reference import TimeLike, ZoneLike, read_time, read_zone, zone_name

_TIME, _ZONE = "nlpext_reference_time", "nlpext_timezone"


def reference_of(doc: Doc) -> tuple[datetime | None, str | None]:
    """Return the reference time and zone that were set on a Doc."""
    return _get_time(doc), _get_zone(doc)


def register_reference() -> None:
    """Register the two extensions. A name that another library owns stays with it."""
    pairs = {"reference_time": (_get_time, _set_time), "timezone": (_get_zone, _set_zone)}
    for name, (getter, setter) in pairs.items():
        if not Doc.has_extension(name):
            Doc.set_extension(name, getter=getter, setter=setter)  # type: ignore[arg-type]
        elif Doc.get_extension(name)[2] is not getter:
            message = f"another library owns Doc._.{name}, so dates will not follow it"
            warnings.warn(message, NlpextWarning, stacklevel=2)


def _get_time(doc: Doc) -> datetime | None:
    time, zone = doc.user_data.get(_TIME) or (None, None)
    if time is None:
        return None
    return read_time(time).astimezone(read_zone(zone)) if zone else read_time(time)


def _set_time(doc: Doc, when: TimeLike) -> None:
    if when is None:
        doc.user_data.pop(_TIME, None)
    else:
        moment = read_time(when)
        # The ISO form keeps only the offset, which changes with summer time.
        doc.user_data[_TIME] = (moment.isoformat(), getattr(moment.tzinfo, "key", None))


def _get_zone(doc: Doc) -> str | None:
    return doc.user_data.get(_ZONE)


def _set_zone(doc: Doc, zone: ZoneLike) -> None:
    found: tzinfo | None = read_zone(zone)
    doc.user_data[_ZONE] = found and zone_name(found)
