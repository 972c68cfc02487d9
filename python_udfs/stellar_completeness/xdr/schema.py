"""Stellar's XDR definitions, parsed from the docstrings of stellar-sdk's generated classes.

The files are read as text, because importing the package takes longer than most of our commands.
Types go by the SDK's class names, which also name nested definitions (`OperationBody`).
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

UNBOUNDED = 2**32 - 1
_NUMBER_SIZES = {"int": 4, "hyper": 8}


@dataclass(frozen=True)
class Fixed:
    """Bytes of a known length, in which any content is valid."""

    size: int


@dataclass(frozen=True)
class Blob:
    """A string, or opaque bytes with a length."""

    limit: int


@dataclass(frozen=True)
class Named:
    name: str


@dataclass(frozen=True)
class Option:
    item: "Type"


@dataclass(frozen=True)
class Array:
    item: "Type"
    limit: int


@dataclass(frozen=True)
class Field:
    name: str
    type: "Type"


@dataclass(frozen=True)
class Struct:
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class Union:
    """A tag, then the arm that it selects. An enum is a union whose arms are all void."""

    arms: tuple[tuple[int, Field], ...]


Type = Fixed | Blob | Named | Option | Array | Struct | Union
VOID = Fixed(0)
BOOL = Option(VOID)


@cache
def type_number(name: str) -> int:
    """Types count from 1, so that an error code can name one."""
    return list(_files()).index(name.lower()) + 1


def type_name(number: int) -> str:
    return _class_name(list(_files())[number - 1])


def type_names() -> list[str]:
    return [_class_name(name) for name in _files()]


@cache
def definition(name: str) -> Type:
    return _Parser(name).definition()


def enum_values(name: str) -> dict[str, int]:
    """Read from the class body, where members that are defined by other enums are already numbers."""
    body = _read(_files()[name.lower()]).split('"""')[2]
    return {member: int(value) for member, value in re.findall(r"^    (\w+) = (-?\d+)$", body, re.MULTILINE)}


@cache
def _folder() -> Path:
    spec = find_spec("stellar_sdk")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("stellar_sdk")
    return Path(spec.origin).parent / "xdr"


@cache
def _files() -> dict[str, str]:
    """File names by lower-case type name: the definitions say `uint32` for the class `Uint32`."""
    modules = sorted(re.findall(r"from \.(\w+) import", _read("__init__.py")))
    return {name.replace("_", ""): f"{name}.py" for name in modules if name not in ("base", "constants")}


@cache
def _read(file: str) -> str:
    return (_folder() / file).read_text(encoding="utf-8").partition("def __init__")[0]


def _class_name(name: str) -> str:
    return re.split(r"\W", _read(_files()[name.lower()]).partition("\nclass ")[2], maxsplit=1)[0]


def _tokens(name: str) -> list[str]:
    text = _read(_files()[name.lower()]).split("XDR Source Code::")[1].split('"""')[0]
    return re.findall(r"-?\w+|\S", re.sub(r"//[^\n]*|/\*.*?\*/", "", text, flags=re.DOTALL))


@cache
def _constants() -> dict[str, str]:
    return dict(re.findall(r"const (\w+) = (\w+);", _read("constants.py")))


def _constant(token: str) -> int:
    return int(_constants().get(token, token), 0)


class _Parser:
    """Recursive descent over one definition, for the part of RFC 4506 that Stellar uses."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.tokens = _tokens(name)[::-1]

    def definition(self) -> Type:
        keyword = self.tokens.pop()
        if keyword == "typedef":
            return self.field().type
        if keyword == "enum":
            return Union(tuple((tag, Field(name, VOID)) for name, tag in enum_values(self.name).items()))
        self.accept(self.name)
        return self.struct() if keyword == "struct" else self.union()

    def struct(self) -> Struct:
        self.expect("{")
        fields = []
        while not self.accept("}"):
            fields.append(self.field())
        return Struct(tuple(fields))

    def union(self) -> Union:
        self.expect("switch", "(")
        tag_type, _ = self.tokens.pop(), self.tokens.pop()
        self.expect(")", "{")
        members = {} if tag_type in ("int", "uint32") else enum_values(tag_type)
        arms: list[tuple[int, Field]] = []
        while not self.accept("}"):
            labels: list[str] = []
            while not labels or self.tokens[-1] == "case":
                self.expect("case")
                labels.append(self.tokens.pop())
                self.expect(":")
            arm = self.field()
            arms.extend((members[label] if members else _constant(label), arm) for label in labels)
        return Union(tuple(arms))

    def field(self) -> Field:
        if self.accept("void"):
            self.expect(";")
            return Field("", VOID)
        self.accept("unsigned")
        base = self.tokens.pop()
        if base in ("struct", "union"):
            base = self.nested_class(base)
        is_optional = self.accept("*")
        name = self.tokens.pop()
        kind = self.sized(base)
        self.expect(";")
        return Field(name, Option(kind) if is_optional else kind)

    def sized(self, base: str) -> Type:
        """The type of a declaration, given what follows its name: `[n]`, `<n>` or nothing."""
        if self.accept("["):
            count = _constant(self.tokens.pop())
            self.expect("]")
            if base == "opaque" and count % 4 == 0:
                return Fixed(count)
            return Struct((Field("", self.simple(base)),) * count)
        if self.accept("<"):
            limit = UNBOUNDED if self.tokens[-1] == ">" else _constant(self.tokens.pop())
            self.expect(">")
            return Blob(limit) if base in ("opaque", "string") else Array(self.simple(base), limit)
        return self.simple(base)

    def simple(self, base: str) -> Type:
        if base in _NUMBER_SIZES:
            return Fixed(_NUMBER_SIZES[base])
        return BOOL if base == "bool" else Named(_class_name(base))

    def nested_class(self, keyword: str) -> str:
        """Pass a nested definition, and find the class in which the SDK repeats it.

        That class is named for the outermost definition, a prefix of this one's name, and the field.
        """
        body = [keyword]
        while body[-1] != "}" or body.count("{") > body.count("}"):
            body.append(self.tokens.pop())
        for length in range(len(self.name), 0, -1):
            name = (self.name[:length] + self.tokens[-1]).lower()
            if name in _files() and _tokens(name) == body:
                return name
        raise ValueError(f"stellar-sdk has no class for {self.name}.{self.tokens[-1]}.")

    def accept(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found:
            self.tokens.pop()
        return found

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                raise ValueError(f"In stellar-sdk's {self.name}, expected {token!r} at {self.tokens[-1]!r}.")
