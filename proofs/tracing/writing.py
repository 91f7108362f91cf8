"""Running a routine down each of its branches, and writing what it did as one Coq definition."""

import re
import textwrap

from proofs.tracing.terms import Array, Path, array, bracketed, paths


def definition(source, name, parameters, run, written):
    """`written` gives Coq's constructor and its fields for a result of `run` that is not None.

    The definition is a function if it can be one, and else a relation that ends with the result.
    """
    outcomes = list(_outcomes(run, written))
    (path, value, _), *others = outcomes
    if others or path.facts:
        head = f"Definition {name} {parameters} result :="
        body = "\n  \\/\n".join(_case(path, value, bool(others)) for path, value, _ in outcomes)
    else:
        head, body = f"Definition {name} {parameters} :=", _wrapped(value, 2)
    unseen = sorted(set().union(*(names for *_, names in outcomes)))
    note = f" An infinity or a NaN can stop at: {', '.join(unseen)}." if unseen else ""
    return f"{_wrapped(f'(** [{source}].{note} *)', 0, 4)}\n{_wrapped(head, 0, 4)}\n{body}.\n"


def _outcomes(run, written):
    choices = []
    while True:
        paths.append(path := Path(choices))
        try:
            result = run()
        finally:
            paths.pop()
        if result is not None:
            constructor, fields = written(result)
            yield path, _value(constructor, fields), _unseen(path, fields)
        while choices and not choices[-1]:
            choices = choices[:-1]
        if not choices:
            return
        choices = [*choices[:-1], False]


def _value(constructor, fields):
    terms = [_function(array(field)) for field in fields]
    if not constructor:
        return terms[0] if len(terms) == 1 else f"({', '.join(terms)})"
    text = " ".join([constructor, *map(bracketed, terms)])
    return re.sub(r"^Bounded \(mid \((.*)\)\) \(rad \(\1\)\)$", r"\1", text)


def _function(field):
    indices = list(filter(None, field.indices()))
    return f"fun {' '.join(indices)} => {field}" if indices else str(field)


def _unseen(path, fields):
    """The operations past which an infinity or a NaN need not reach the result."""
    seen = frozenset().union(*(field.spoilt_by for field in fields if isinstance(field, Array)))
    return {name for name, operand in path.absorbed if operand not in seen}


def _case(path, value, is_one_of_several):
    facts = [f"({fact})" if "forall" in fact else fact for fact in dict.fromkeys(path.facts)]
    lines = [f"{fact} /\\" for fact in facts] + [f"result = {value}"]
    if path.unknowns:
        lines.insert(0, f"exists {' '.join(path.unknowns)},")
    if is_one_of_several:
        lines[0] = f"({lines[0]}"
        lines[-1] += ")"
    return "\n".join(_wrapped(line, 2) for line in lines)


def _wrapped(text, indent, more=2):
    margins = {"initial_indent": " " * indent, "subsequent_indent": " " * (indent + more)}
    return textwrap.fill(text, 99, break_on_hyphens=False, break_long_words=False, **margins)
