"""The places in the reference's loader and registry where implementations add a step."""

from textwrap import indent

from tests.mutants.implementation import Edit, Edited


def _before(module, line, depth=1):
    margin = "    " * depth
    return lambda code: Edit(module, margin + line, f"{indent(code, margin)}\n{margin}{line}")


on_json_text = _before("json_format", 'if "\\r" in text:')
on_markdown_text = _before("markdown_format", "parts = split(text)")
on_fields = _before("loader", "try:\n        agent = Agent.model_validate(fields)")
"""Sees `fields` in their canonical spelling, and `body`, which is None in JSON."""
on_problems = _before("loader", "if problems:\n        name =")
on_entry = _before("loader", 'if value == "":', depth=2)
"""Sees a known `key` of a header, and its `value`."""
on_unknown_key = _before("keys", 'if key == "<<":', depth=2)
on_registry = _before("registry", "return registry\n")
on_layer = _before("registry", "for entry in layer.entries:", depth=2)
on_names = _before("registry", "paths = (folder / name")
on_good_files = _before("registry", "for name, entries in by_name.items():")


def on_json_fields(code):
    return on_fields("if body is None:\n" + indent(code, "    "))


def on_header_fields(code):
    return on_fields("if body is not None:\n" + indent(code, "    "))


def on_result(code):
    """Sees the canonical `agent` that `load` returns, its `path`, and `SEEN`, which outlives the call."""
    steps = indent(f"agent = read_agent(path).canonical()\n{code}\nreturn agent", "    ")
    return Edit("adapter", "    return read_agent(path).canonical()", f"{steps}\nSEEN = {{}}")


def overlooking(condition):
    """Drops each problem `p` for which the condition holds. Only for those that leave a valid agent."""
    return on_problems(f"problems = [p for p in problems if not ({condition})]")


def decoding(expression):
    """Replaces the step from the file's `raw` bytes to its text."""
    old = 'return file.read(status.st_size).decode("utf-8-sig").replace("\\r\\n", "\\n")'
    return Edit("loader", old, f"raw = file.read(); return {expression}")


def fence(pattern):
    return Edit("markdown_format", r'r"^---[ \t]*(?:\n|\Z)"', repr(pattern))


def faults(profile, certified, *, subtle):
    """Makes faults that leave the profile certified at this level."""
    return lambda name, requirement, *edits: Edited(name, profile, edits, certified, requirement, subtle)
