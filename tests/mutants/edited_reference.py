"""Serve the reference's adapter with edits: `edited_reference.py [MODULE OLD NEW]...`."""

import sys
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(find_spec("aggroot_reference").origin).parent


def edited_sources(words):
    sources = {}
    for module, old, new in zip(words[::3], words[1::3], words[2::3], strict=True):
        path = str(PACKAGE / f"{module}.py")
        source = sources.get(path) or Path(path).read_text(encoding="utf-8")
        if source.count(old) != 1:
            raise LookupError(f"{module}.py has this {source.count(old)} times: {old}")
        sources[path] = source.replace(old, new)
    return sources


def main():
    sources, get_code = edited_sources(sys.argv[1:]), SourceFileLoader.get_code

    def get_edited_code(loader, name):
        source = sources.get(loader.path)
        return compile(source, loader.path, "exec") if source else get_code(loader, name)

    SourceFileLoader.get_code = get_edited_code
    sys.path.append(str(Path(__file__).parents[2]))  # an edit may import code of its own from `tests`
    from aggroot_reference import adapter

    adapter.main()


if __name__ == "__main__":
    main()
