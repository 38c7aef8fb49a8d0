"""Which of a notebook's names a cell reads, and which it sets."""

import ast
import symtable
from collections.abc import Iterator
from functools import cache

CHANGING_METHODS = ("fit", "set_params", "set_verbosity", "append", "update")


# Every exercise asks about nearly every cell of its chapter, so the answers are kept.
@cache
def names_set(source: str) -> frozenset[str]:
    """Return the names that a cell assigns, defines or imports."""
    symbols = _table(source).get_symbols()
    return frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())


@cache
def names_read(source: str) -> frozenset[str]:
    """Return the names that a cell takes from earlier cells, or from Python itself."""
    read: set[str] = set()
    known: set[str] = set()
    for statement in ast.parse(source).body:
        code = ast.unparse(statement)
        used, assigned = set(_globals_used(_table(code))), names_set(code)
        if isinstance(statement, ast.AugAssign):
            used |= assigned
        # `x = x + 1` needs an earlier `x`, whereas a loop or a function brings its own names.
        read |= used - known - (assigned if hasattr(statement, "body") else set())
        known |= assigned
    return frozenset(read - {name for name in known if f"def {name}(" in source})


@cache
def names_changed(source: str) -> frozenset[str]:
    """Return the names that a cell sets, or may change in place, as in `x[0] = 1` or `x.fit()`."""
    changed = names_set(source)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Subscript | ast.Attribute) and (
            isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in CHANGING_METHODS
        ):
            changed |= {n.id for n in ast.walk(node.value) if isinstance(n, ast.Name)}
    return changed


def _table(source: str) -> symtable.SymbolTable:
    # Inside a lambda, a comprehension's names stay its own on every version of Python.
    tree = ast.parse(source)
    return symtable.symtable(ast.unparse(_Enclose().visit(tree)), "cell", "exec")


class _Enclose(ast.NodeTransformer):
    def visit_ListComp(self, node: ast.expr) -> ast.expr:
        return ast.parse(f"lambda: {ast.unparse(node)}", mode="eval").body

    visit_DictComp = visit_SetComp = visit_ListComp


def _globals_used(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and (symbol.is_global() or table.get_type() == "module"):
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_used(child)
