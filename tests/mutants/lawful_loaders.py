"""Loaders and registries that the specification allows, each with the level that it has earned."""

from tests.mutants.implementation import Edit, Edited
from tests.mutants.loader_edits import (
    on_entry,
    on_json_text,
    on_markdown_text,
    on_names,
    on_problems,
    on_registry,
    on_result,
)


def _newcomer(name, profile, **options):
    start = f"    from tests.mutants.newcomer import Newcomer\n    return Newcomer(**{options!r}).serve()\n"
    return Edited(name, profile, (Edit("adapter", "    kit.serve(", f"{start}    kit.serve("),), "core")


def _strict(name, profile, *edits):
    return Edited(name, profile, edits, "strict")


def _yaml_parser(library):
    old = "self._next: Callable[[], Any] = yaml.CBaseLoader(self.text).get_event"
    new = (
        "from tests.mutants.other_parsers import yaml_events\n"
        "        self.text, self._originals = parts.header, {}\n"
        f"        self._next = yaml_events({library!r}, self.text)"
    )
    return Edit("markdown_format", old, new)


def _refusing(condition):
    return f"if {condition}: raise refusal('free', 'this implementation does not take that')"


def _on_event(code):
    line = "        if event.tag is not None:"
    return Edit("markdown_format", line, f"        {code}\n{line}")


_CORE = [
    _newcomer("json-and-pyyaml", "loader"),
    _newcomer(
        "yaml-1.2-with-nulls-and-an-untrimmed-body",
        "loader",
        front_matter="ruamel",
        fills_in="nulls",
        trims_body=False,
    ),
    _newcomer(
        "frontmatter-with-its-own-defaults", "loader", front_matter="frontmatter", fills_in="own defaults"
    ),
    _newcomer("refuses-all-that-core-does-not-ask-for", "loader", fussy=True),
    _newcomer("markdown-only-discovery", "registry", fussy=True),
    _newcomer(
        "built-ins-win-and-bad-files-are-passed-over",
        "registry",
        layers=("project", "global", "builtin"),
        reports_bad_files=False,
        fills_in="own defaults",
    ),
    _newcomer(
        "searches-sub-folders-and-hides-nothing",
        "registry",
        pattern="**/*.md",
        lists_hidden_agents=True,
        more_built_ins=("general", "helper"),
        fills_in="nulls",
        trims_body=False,
    ),
]

_STRICT_LOADERS = [
    _strict("pure-pyyaml", "loader", _yaml_parser("pyyaml")),
    _strict("ruamel-yaml", "loader", _yaml_parser("ruamel")),
    _strict(
        "the-standard-json-parser",
        "loader",
        Edit(
            "json_format",
            "value = _decode(text)",
            "from tests.mutants.other_parsers import decode_json\n        value = decode_json(text)",
        ),
    ),
    _strict(
        "one-error-and-no-optional-field",
        "loader",
        Edit("diagnostics", 'capped(diagnostics, "errors")', "tuple(diagnostics)[-1:]"),
        Edit(
            "diagnostics",
            "if self.trail else None",
            "if self.trail and self.code not in ('unknown-key', 'duplicate-key')"
            " and self.message != '`name` is required' else None",
        ),
        on_problems("if body is not None: problems = [p._replace(trail=p.trail[:1]) for p in problems]"),
    ),
    _strict(
        "names-the-other-of-history-and-threshold",
        "loader",
        on_problems(
            "other = {'loopThreshold': 'maxCallHistory', 'maxCallHistory': 'loopThreshold'}\n"
            "problems = [p._replace(trail=('loop', other[p.trail[1]]))"
            " if p.code == 'short-history' else p for p in problems]"
        ),
    ),
    _strict(
        "whole-floats-and-reversed-keys",
        "loader",
        on_result(
            "agent['loop'] = {k: float(v) if type(v) is int else v for k, v in agent['loop'].items()}\n"
            "agent = dict(reversed(agent.items()))"
        ),
    ),
    _strict(
        "refuses-what-is-not-judged",
        "loader",
        on_json_text(
            _refusing(
                r"any(m[0][0] == '/' and re.search(r'[\0-\10\13-\37]', m[0])"
                r" for m in _STRING_OR_COMMENT.finditer(text))"
            )
        ),
        on_markdown_text(_refusing(r"'\r' in text")),
        Edit(
            "markdown_format",
            "    reader = HeaderReader(",
            "    "
            + _refusing(
                r"re.search(r'(?m)[\0-\10\13-\37\x7f-\x9f\u2028\u2029\ufeff]|:\t|^(%|\.\.\.|---"
                r" |\])', parts.header)"
            )
            + "\n    reader = HeaderReader(",
        ),
        _on_event(_refusing("event.anchor")),
        on_entry(_refusing("isinstance(value, list) and '' in value")),
    ),
    _strict(
        "takes-what-is-not-judged",
        "loader",
        Edit("agent", r'" \t\n\v\f\r"', r'" \t\n\f\r"'),
        Edit(
            "json_format", "        _refuse_swallowed_line(text)", r"        text = text.replace('\r', '\n')"
        ),
        on_markdown_text(r"text = text.replace('\r', '\n').lstrip('\ufeff')"),
        Edit("markdown_format", "if event.tag is not None:", "if event.tag not in (None, '!'):"),
        Edit(
            "markdown_format",
            'self._refuse("yaml-key", "a list or mapping is used as a key", event, trail)',
            "",
        ),
        on_entry("if isinstance(value, list): value = [item for item in value if item != '']"),
    ),
]

_STRICT_REGISTRIES = [
    _strict(
        "another-order-and-repeated-errors",
        "registry",
        on_registry(
            "registry.agents = dict(reversed(registry.agents.items()))\nregistry.errors"
            " = registry.errors[::-1] * 2"
        ),
    ),
    _strict(
        "more-built-ins",
        "registry",
        on_registry(
            "more = [Entry('builtin', Agent(name=name, agent_type='conversational'), Path())"
            " for name in ('chat', 'a', 'x', 'other')]\n"
            "registry.add_below(Layer(more, []))"
        ),
    ),
    _strict(
        "withholds-no-name-that-is-not-judged",
        "registry",
        Edit(
            "loader",
            "name if isinstance(name, str) else None",
            "name if isinstance(name, str) and not document.problems else None",
        ),
    ),
    _strict(
        "reads-what-is-not-judged",
        "registry",
        Edit("registry", "name.endswith(SUFFIXES)", "name.lower().endswith(SUFFIXES)"),
        Edit("registry", "if not os.path.isdir(path)", "if path.is_symlink() or not path.is_dir()"),
        Edit("registry", "if local.samefile(shared):", "if local == shared:"),
        on_names("if folder.is_symlink() or folder.parent.is_symlink(): names = []"),
    ),
]

LAWFUL = [*_CORE, *_STRICT_LOADERS, *_STRICT_REGISTRIES]
