"""Other libraries' parsers, fitted into the reference. They differ from its own wherever the text allows."""

import json
import re

import yaml
from ruamel import yaml as ruamel

from aggroot_reference.diagnostics import refusal, too_deep

_SURROGATE = re.compile("[\ud800-\udfff]")
_STRING = r'"(?:[^"\\]|\\.)*+"'


def _as_pyyaml(event):
    twin = object.__new__(getattr(yaml, type(event).__name__))
    for name in ("anchor", "tag", "value", "start_mark"):
        setattr(twin, name, getattr(event, name, None))
    return twin


def yaml_events(library, text):
    """A function that gives the next event, from pure PyYAML (YAML 1.1) or ruamel.yaml (YAML 1.2)."""
    events = yaml.parse(text) if library == "pyyaml" else ruamel.YAML(typ="base", pure=True).parse(text)

    def next_event():
        try:
            event = _as_pyyaml(next(events))
        except (yaml.YAMLError, ruamel.YAMLError) as error:
            raise refusal("yaml-syntax", type(error).__name__) from None
        if _SURROGATE.search(event.value or ""):
            raise refusal("yaml-syntax", "a surrogate")
        return event

    return next_event


def _no_constant(name):
    raise ValueError(name)


def decode_json(text):
    """The standard library's reading, once comments and trailing commas are blanked out."""
    text = re.sub(rf"(?s)({_STRING})|/\*.*?\*/|//[^\n]*", lambda match: match[1] or " ", text)
    text = re.sub(rf"(?s)({_STRING}|[\[{{,]\s*,)|,(?=\s*[\]}}])", lambda match: match[1] or " ", text)
    try:
        value = json.loads(text, object_pairs_hook=tuple, parse_constant=_no_constant)
        json.dumps(value, ensure_ascii=False).encode()  # raises on a lone surrogate
    except RecursionError:
        raise too_deep() from None
    return value
