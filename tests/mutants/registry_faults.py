"""Faults in discovery."""

from tests.mutants.implementation import Edit
from tests.mutants.loader_edits import faults, on_good_files, on_layer, on_names, on_registry

breaks_core = faults("registry", None, subtle=False)
subtly_breaks_core = faults("registry", None, subtle=True)
breaks_strict = faults("registry", "core", subtle=False)
subtly_breaks_strict = faults("registry", "core", subtle=True)

_MEMORY = Edit("registry", 'DEFAULT_AGENT = "coding"', 'DEFAULT_AGENT = "coding"\nSEEN = {}')
_CLAIMS = "(path.stem, error.name) if error.name else (path.stem,)"


def _edit(old, new):
    return Edit("registry", old, new)


def _reading_only(condition):
    return on_names(f"names = [name for name in names if source == 'builtin' or {condition}]")


_CORE = [
    breaks_core(
        "agents-are-named-after-their-files",
        "REGISTRY-1",
        _edit("agent = load(path)", "agent = load(path).model_copy(update={'name': path.stem})"),
    ),
    subtly_breaks_core("only-100-files-are-read", "REGISTRY-1", on_names("names = names[:100]")),
    subtly_breaks_core(
        "the-suffix-starts-at-the-first-dot", "REGISTRY-1", _reading_only("name.count('.') == 1")
    ),
    subtly_breaks_core("file-names-must-be-ascii", "REGISTRY-1", _reading_only("name.isascii()")),
    subtly_breaks_core("readme-is-passed-over", "REGISTRY-1", _reading_only("name != 'README.md'")),
    subtly_breaks_core(
        "files-are-cached-by-path",
        "REGISTRY-1",
        _MEMORY,
        _edit("agent = load(path)", "agent = SEEN.setdefault(path, load(path))"),
    ),
    subtly_breaks_core(
        "a-file-name-hides-the-same-one-below",
        "REGISTRY-2",
        on_layer(
            "above = {entry.path.name for entry in self.agents.values()}\n"
            "layer = Layer([e for e in layer.entries if e.source != 'global'"
            " or e.path.name not in above], layer.errors)"
        ),
    ),
    subtly_breaks_core(
        "global-agents-only-without-a-project-folder",
        "REGISTRY-2",
        _edit(
            "if local.samefile(shared):",
            "if local.is_dir() and not os.listdir(local) or local.samefile(shared):",
        ),
    ),
    subtly_breaks_core(
        "a-project-under-home-is-taken-for-home",
        "REGISTRY-2",
        _edit("if local.samefile(shared):", "if Path(project).is_relative_to(home):"),
    ),
    subtly_breaks_core(
        "the-global-folder-is-read-once",
        "REGISTRY-2",
        _MEMORY,
        _edit(
            "registry.add_below(read_folder(folder, source, load))",
            "layer = read_folder(folder, source, load)\n"
            "        registry.add_below(SEEN.setdefault(folder, layer) if source == 'global' else layer)",
        ),
    ),
    subtly_breaks_core(
        "the-last-projects-agents-stay",
        "REGISTRY-3",
        _MEMORY,
        on_registry(
            "own = {name: entry for name, entry in registry.agents.items() if entry.source == 'project'}\n"
            "registry.agents = {n: e for n, e in SEEN.items() if n not"
            " in registry.withheld} | registry.agents\n"
            "SEEN.clear(); SEEN.update(own)"
        ),
    ),
    breaks_core(
        "projects-inside-are-searched",
        "REGISTRY-3",
        on_registry(
            "for folder in Path(project).glob('*/.aggroot/agents'):\n"
            "    registry.add_below(read_folder(folder, 'project'))"
        ),
    ),
    breaks_core(
        "a-missing-folder-is-an-error",
        "REGISTRY-4",
        _edit("(FileNotFoundError, NotADirectoryError)", "NotADirectoryError"),
    ),
    subtly_breaks_core(
        "aggroot-without-agents-is-an-error",
        "REGISTRY-4",
        _edit(
            "return Layer([], [])\n    except",
            "return Layer([], [BadFile(folder, refusal('', 'gone'),"
            " ())] * folder.parent.exists())\n    except",
        ),
    ),
    breaks_core(
        "a-built-in-is-missing",
        "REGISTRY-5",
        on_names("if source == 'builtin': names.remove('risk-control.json')"),
    ),
    subtly_breaks_core(
        "a-stem-hides-a-built-in",
        "REGISTRY-5",
        on_layer(
            "stems = {entry.path.stem for entry in self.agents.values()} - {'coding'}\n"
            "layer = Layer([e for e in layer.entries if e.source != 'builtin'"
            " or e.agent.name not in stems], layer.errors)"
        ),
    ),
    subtly_breaks_core(
        "the-first-agent-is-the-default",
        "REGISTRY-6",
        _edit(
            "return DEFAULT_AGENT if",
            "return next((n for n, e in self.agents.items() if e.source == 'project'), DEFAULT_AGENT) if",
        ),
    ),
    subtly_breaks_core(
        "a-hidden-built-in-stays-hidden",
        "REGISTRY-5",
        on_registry(
            "for low in registry.hidden:\n    if low.source == 'builtin': _builtins().entries.remove(low)"
        ),
    ),
]

_STRICT = [
    breaks_strict("json-files-are-missed", "REGISTRY-7", _reading_only("name.endswith('.md')")),
    subtly_breaks_strict(
        "markdown-hides-json-of-its-stem",
        "REGISTRY-7",
        _reading_only("not name.endswith('.json') or name[:-4] + 'md' not in names"),
    ),
    breaks_strict("dot-files-are-read", "REGISTRY-8", _edit(' and not name.startswith(".")', "")),
    subtly_breaks_strict(
        "a-folder-named-like-a-file-is-reported", "REGISTRY-8", _edit("if not os.path.isdir(path)", "")
    ),
    breaks_strict(
        "sub-folders-are-read",
        "REGISTRY-8",
        on_names("names += [str(path.relative_to(folder)) for path in folder.glob('*/*.md')]"),
    ),
    breaks_strict("linked-files-are-missed", "REGISTRY-9", _reading_only("not (folder / name).is_symlink()")),
    subtly_breaks_strict(
        "a-dangling-link-is-passed-over", "REGISTRY-9", _reading_only("(folder / name).exists()")
    ),
    subtly_breaks_strict(
        "a-link-is-reported-by-its-target",
        "REGISTRY-12",
        _edit("BadFile(path, error,", "BadFile(path.resolve(), error,"),
    ),
    breaks_strict(
        "global-hides-project",
        "REGISTRY-10",
        _edit('{"project": local, "global": shared}', '{"global": shared, "project": local}'),
    ),
    subtly_breaks_strict(
        "absent-tools-are-inherited",
        "REGISTRY-10",
        on_registry(
            "for low in registry.hidden:\n"
            "    if (top := registry.agents.get(low.agent.name)) and top.agent.tools is None:\n"
            "        agent = top.agent.model_copy(update={'tools': low.agent.tools})\n"
            "        registry.agents[agent.name] = top._replace(agent=agent)"
        ),
    ),
    breaks_strict(
        "at-home-agents-are-global",
        "REGISTRY-11",
        _edit('return {"project": local}', 'return {"global": local}'),
    ),
    breaks_strict(
        "bad-files-are-not-reported",
        "REGISTRY-12",
        _edit(
            "self.errors += layer.errors",
            "self.errors += [e for e in layer.errors if 'also used' in e.message]",
        ),
    ),
    subtly_breaks_strict(
        "a-hidden-bad-file-is-not-reported",
        "REGISTRY-12",
        _edit(
            "        for entry in layer.entries:",
            "        self.errors += [e for e in layer.errors if e.path.stem not"
            " in self.agents or 'also used' in e.message]\n"
            "        for entry in layer.entries:",
        ),
        _edit("        self.errors += layer.errors\n", ""),
    ),
    breaks_strict(
        "one-bad-file-hides-the-folder",
        "REGISTRY-13",
        on_good_files("if layer.errors: by_name = {n: e for n, e in by_name.items() if len(e) > 1}"),
    ),
    subtly_breaks_strict(
        "a-bad-file-withholds-in-its-own-layer",
        "REGISTRY-13",
        on_layer(
            "claimed = {name for bad in layer.errors for name in bad.claims}\n"
            "layer = Layer([e for e in layer.entries if e.agent.name not in claimed], layer.errors)"
        ),
    ),
    breaks_strict("a-stem-withholds-nothing", "REGISTRY-14", _edit(_CLAIMS, "(error.name,)")),
    subtly_breaks_strict(
        "a-readable-name-replaces-the-stem", "REGISTRY-14", _edit(_CLAIMS, "(error.name or path.stem,)")
    ),
    subtly_breaks_strict(
        "the-stem-ends-at-the-first-dot",
        "REGISTRY-14",
        _edit(_CLAIMS, "(path.name.partition('.')[0], error.name)"),
    ),
    breaks_strict("a-stated-name-withholds-nothing", "REGISTRY-15", _edit(_CLAIMS, "(path.stem,)")),
    subtly_breaks_strict(
        "a-name-is-withheld-from-one-layer-only",
        "REGISTRY-14",
        _edit(
            "        self.errors += layer.errors\n",
            "        self.errors += layer.errors\n        self.withheld = {}\n",
        ),
    ),
    breaks_strict("the-first-duplicate-wins", "REGISTRY-16", _edit("if len(entries) == 1:", "if entries:")),
    subtly_breaks_strict(
        "a-third-duplicate-is-listed", "REGISTRY-16", _edit("if len(entries) == 1:", "if len(entries) % 2:")
    ),
    subtly_breaks_strict(
        "duplicates-withhold-their-stems",
        "REGISTRY-16",
        _edit("clash, (name,))", "clash, (name, entry.path.stem))"),
    ),
    subtly_breaks_strict(
        "the-default-is-always-coding", "REGISTRY-17", _edit("in self.agents else None", "else None")
    ),
]

FAULTS = [*_CORE, *_STRICT]
