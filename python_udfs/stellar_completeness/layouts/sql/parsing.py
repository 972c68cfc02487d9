"""Reads one expression of a layout, as Postgres would, except that any word can name a column."""

from contextvars import ContextVar
from functools import lru_cache
from itertools import pairwise

from sqlglot import exp
from sqlglot.dialects.postgres import Postgres
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

MAX_LENGTH, MAX_DEPTH = 100_000, 100
_POSTGRES = Postgres()
_OPENS_A_VALUE = {"case", "when", "not", "null", "true", "false", "distinct", "both", "leading", "trailing"}
_ENDS_A_VALUE = {
    *(TokenType.IDENTIFIER, TokenType.STRING, TokenType.NUMBER, TokenType.R_PAREN, TokenType.R_BRACKET),
    *(TokenType.END, TokenType.NULL, TokenType.TRUE, TokenType.FALSE, TokenType.ALIAS, TokenType.DCOLON),
}
# Where in the layout the expression that is being compiled stands.
PLACE = ContextVar("place", default="The layout")


class Refusal(Exception):
    """What is wrong with an expression. The caller adds where it stands."""


@lru_cache(maxsize=4096)
def parse(text: str) -> exp.Expr:
    if len(text) > MAX_LENGTH:
        raise Refusal(f"it is longer than {MAX_LENGTH:,} characters")
    if text.isidentifier() and text.lower() not in ("null", "true", "false"):
        return exp.column(text)
    statement = f"select {text}"
    try:
        parsed = _POSTGRES.parser().parse(_with_names(_tokens_of(statement)), statement)
    except (SqlglotError, RecursionError):
        parsed = []
    select = parsed[0] if len(parsed) == 1 else None
    parts = {name for name, part in select.args.items() if part} if select else set()
    if not select or parts != {"expressions"} or len(select.expressions) != 1:
        raise Refusal(f"{text[:80]!r} is not one SQL expression")
    if any(node.depth > MAX_DEPTH for node in select.walk()):
        raise Refusal(f"it is nested more than {MAX_DEPTH} levels deep")
    expression: exp.Expr = select.expressions[0]
    return expression


def column_names(text: str) -> list[tuple[str, str]]:
    """The table, or '', and the name of each column that an expression reads."""
    return [(column.table, column.name) for column in parse(text).find_all(exp.Column)]


def is_column(text: str) -> bool:
    return isinstance(parse(text), exp.Column)


def _tokens_of(statement: str) -> list[Token]:
    """sqlglot would pass over these two slips, each of which drops items from a list."""
    tokens = _POSTGRES.tokenize(statement)
    if any(token.comments for token in tokens):
        raise Refusal("it holds a comment, which may swallow what follows. Put comments in the YAML")
    for token, after in pairwise(tokens):
        if token.token_type == after.token_type == TokenType.STRING:
            raise Refusal(f"a comma is missing after {token.text[:80]!r}")
    return tokens


def _with_names(tokens: list[Token]) -> list[Token]:
    """A word that stands where a value must is a name, even if it is a keyword such as `from`."""
    expects_value = True
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
        is_word = token.text.isidentifier() and token.token_type != TokenType.STRING
        is_call = after is not None and after.token_type in (TokenType.L_PAREN, TokenType.STRING)
        is_syntax = token.text.lower() in _OPENS_A_VALUE or before.token_type == TokenType.DISTINCT
        if expects_value and is_word and not is_syntax and not is_call:
            token.token_type = TokenType.IDENTIFIER
        # After a value, `not` belongs to the `in`, `like` or `between` that follows it.
        if token.token_type != TokenType.NOT:
            is_type = before.token_type in (TokenType.ALIAS, TokenType.DCOLON)
            expects_value = token.token_type not in _ENDS_A_VALUE and not is_type
    return tokens
