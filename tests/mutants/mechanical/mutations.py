"""Every change that mutmut's operators make to a module, in constants and decorated functions too."""

from typing import NamedTuple

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

from tests.mutants.edited_reference import PACKAGE


class Mutant(NamedTuple):
    module: str
    scope: str
    """The function, or the assigned name outside one, with its class."""
    lines: range | None
    """Those of the function's statement that holds it; None if it takes effect on import."""
    old: str
    new: str
    """The changed node, before and after, on one line."""
    line: str
    """The text of the line on which it starts."""
    source: str

    @property
    def path(self):
        return str(PACKAGE / f"{self.module}.py")

    def __str__(self):
        return f"{self.module}.{self.scope}: {self.old} => {self.new} @ {self.line}"


class _Nodes(cst.CSTVisitor):
    """All nodes that run, each with its scope and, in a function, its statement."""

    def __init__(self):
        self.found = []
        self._scopes = []
        self._statements = []

    def on_visit(self, node):
        if isinstance(node, cst.FunctionDef | cst.ClassDef):
            self._scopes.append((node, node.name.value))
        elif isinstance(node, cst.Assign | cst.AnnAssign) and not self._in_function:
            target = node.target if isinstance(node, cst.AnnAssign) else node.targets[0].target
            self._scopes.append((node, target.value))
        if isinstance(node, cst.BaseStatement):
            self._statements.append(node)
        is_docstring = isinstance(node, cst.Expr) and isinstance(node.value, cst.SimpleString)
        if is_docstring or (isinstance(node, cst.Annotation) and self._in_function):
            return False
        self.found.append((node, ".".join(name for _, name in self._scopes), self._statement))
        return True

    def on_leave(self, node):
        if self._scopes and self._scopes[-1][0] is node:
            self._scopes.pop()
        if isinstance(node, cst.BaseStatement):
            self._statements.pop()

    @property
    def _statement(self):
        in_body = any(isinstance(node, cst.FunctionDef) for node in self._statements[:-1])
        return self._statements[-1] if in_body else None

    @property
    def _in_function(self):
        return any(isinstance(node, cst.FunctionDef) for node, _ in self._scopes)


def mutants(module):
    wrapper = MetadataWrapper(cst.parse_module((PACKAGE / f"{module}.py").read_bytes()))
    tree, places, nodes = wrapper.module, wrapper.resolve(PositionProvider), _Nodes()
    tree.visit(nodes)
    seen, text = {tree.code}, tree.code.split("\n")
    for node, scope, statement in nodes.found:
        lines = statement and range(places[statement].start.line, places[statement].end.line + 1)
        for kind, _, operator in mutation_operators:
            for changed in operator(node) if isinstance(node, kind) else ():
                if (source := tree.deep_replace(node, changed).code) not in seen:
                    seen.add(source)
                    old, new = (" ".join(tree.code_for_node(each).split()) for each in (node, changed))
                    line = text[places[node].start.line - 1].strip()
                    yield Mutant(module, scope, lines, old, new, line, source)
