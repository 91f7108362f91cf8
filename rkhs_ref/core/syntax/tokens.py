"""The words of a formula. Plain text and LaTeX give the same kinds."""

import re
from collections.abc import Collection
from typing import NamedTuple

from rkhs_ref.core.errors import InputError, TooComplexError

MAX_LENGTH = 1000
MAX_DIGITS = 60

# A Greek letter is a name by itself, so nλ is a product.
_NAME = r"[A-Za-z][A-Za-z0-9_₀-₉]*|[Α-Ωα-ωϵϕµℓ](?:_[A-Za-z0-9]+|[0-9₀-₉]*)"
_NUMBER = r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE](?P<tens>[-+]?[0-9]+))?)"
_MARKS = (
    r"(?P<raised>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?P<mark>\*\*|[<>=!]=|_\+|_\{\+\}|[-+*/^()\[\]{}<>=,;&−·⋅×≤≥≠√∈|‖∧∨])"
)
_PLAIN = re.compile(rf"(?P<space>\s+)|{_NUMBER}|(?P<name>{_NAME})|{_MARKS}")
_SAME_AS = {"**": "^", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "=": "==", "∈": "in"}
_SAME_AS |= dict.fromkeys(["·", "⋅", "×"], "*") | dict.fromkeys([";", "&", "and"], ",")
_SAME_AS |= {"_{+}": "_+", "log_2": "log2", "log_10": "log10"}

_GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|iota|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|"
    "upsilon|phi|chi|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Upsilon|Phi|Psi|Omega|ell"
)
_FONT = r"\\(?:math(?:cal|rm|sf|bb|bf|it|scr)|operatorname|text(?:rm|up)?)"
_COMMANDS = {
    command: mark
    for mark, commands in {
        "*": "cdot times",
        "<=": "le leq leqslant",
        ">=": "ge geq geqslant",
        "!=": "ne neq",
        "in": "in",
        "\\frac": "frac dfrac tfrac cfrac nicefrac",
        "∧": "wedge land",
        "∨": "vee lor",
        "{": "{ lbrace",
        "}": "} rbrace",
        "|": "vert lvert rvert",
        "‖": "| Vert lVert rVert",
    }.items()
    for command in commands.split()
}


class Token(NamedTuple):
    # "number", "name", "raised", "mark" or "end".
    kind: str
    text: str
    column: int
    # Whether a space shows before it.
    apart: bool


def is_name(text: str) -> bool:
    return len(text) <= MAX_LENGTH and re.fullmatch(_NAME, text) is not None


def is_latex(text: str) -> bool:
    return "\\" in text or "$" in text or ("{" in text and "*" not in text)


def tokens(text: str, functions: Collection[str]) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise TooComplexError(f"it has {len(text)} characters, but may have at most {MAX_LENGTH}")
    pattern = _latex_pattern(functions) if is_latex(text) else _PLAIN
    found: list[Token] = []
    position, apart = 0, False
    while position < len(text):
        match = pattern.match(text, position)
        if match is None or (match.lastgroup == "command" and match[0][1:] not in _COMMANDS):
            unknown = match[0] if match else text[position]
            raise InputError(f"'{unknown[:20]}' at column {position + 1} has no meaning here")
        kind, word = str(match.lastgroup), match[0]
        if kind == "number" and _in_bare_fraction(found):
            word = word[0]
        if abs(int(match["tens"] or 0)) > MAX_DIGITS:
            raise TooComplexError(f"a number has over {MAX_DIGITS} digits")
        if kind not in ("space", "layout"):
            found.append(Token(*_meaning(kind, word), position + 1, apart))
        position += len(word)
        apart = kind == "space" or (apart and kind == "layout")
    # A displayed formula ends with its sentence's punctuation.
    if pattern is not _PLAIN and found and found[-1].text == ",":
        found.pop()
    return [*found, Token("end", "", len(text) + 1, apart)]


def _latex_pattern(functions: Collection[str]) -> re.Pattern[str]:
    """Here each Latin letter is a name, so nh is a product; known words stay whole."""
    words = "|".join([_GREEK, "lam", "and", *(re.escape(f) for f in functions if f.isalpha())])
    stem = (
        rf"{_FONT}\s*\{{\s*[A-Za-z]+\s*\}}|{_FONT}\s+[A-Za-z]"
        rf"|(?<![A-Za-z])\\?(?:var)?(?:{words})(?![A-Za-z])|\\(?:var)?(?:{words})(?![A-Za-z])"
        r"|[A-Za-zΑ-Ωα-ωϵϕµℓ]"
    )
    index = rf"{_FONT}\{{[A-Za-z0-9]+\}}|\\[A-Za-z]+(?![A-Za-z])|[A-Za-z0-9]"
    return re.compile(
        r"(?P<space>\\[,;: ]|~|\\q?quad)"
        r"|(?P<layout>\s+|[$&]|\\[\\!()\[\]]|\.(?![0-9])|\\(?:begin|end|label)\{[^{}]*\}"
        r"|\\(?:left|right|[bB]igg?[lrm]?|displaystyle|textstyle|nonumber)(?![A-Za-z]))"
        rf"|{_NUMBER}|(?P<name>(?:{stem})(?:_(?:{index}|\{{(?:{index}|[ ,])+\}}))?)"
        rf"|(?P<command>\\(?:[A-Za-z]+|.))|{_MARKS}"
    )


def _in_bare_fraction(before: list[Token]) -> bool:
    """As in \\frac12, where each digit is an argument."""
    last = [token.text for token in before[-2:]]
    return "\\frac" in last and last[-1] != "{"


def _meaning(kind: str, word: str) -> tuple[str, str]:
    if kind == "command":
        return "mark", _COMMANDS[word[1:]]
    if kind == "name":
        word = re.sub(rf"{_FONT}|\\var|[\\{{}}\s]", "", word).replace(",", "_")
    word = _SAME_AS.get(word, word)
    return "mark" if word in (",", "in") else kind, word
