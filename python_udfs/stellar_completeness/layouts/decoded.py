"""The columns that a layout can read of one kind of decoded row."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from stellar_completeness.decoders.families import Family
from stellar_completeness.layouts.sql.dialects import Dialect
from stellar_completeness.layouts.sql.functions import TOPICS
from stellar_completeness.layouts.sql.parsing import Refusal
from stellar_completeness.layouts.sql.values import INT64, WIDE_INTEGERS, Value, Values
from stellar_completeness.settings.validation import suggest

# The columns that SQL adds to every decoded row, and those that it adds to the row of an event.
POSITION_COLUMNS = {
    **dict.fromkeys(("ledger_sequence", "tx_index", "op_index", "event_index", "item_index"), "int64"),
    **dict.fromkeys(("ledger_id", "transaction_id", "operation_id"), "int64"),
    **{"closed_at": "time", "tx_hash": "hash", "contract_id": "address", "operation_source": "address"},
    **{"event_id": "text", "source": "text"},
}
EVENT_COLUMNS = {"event_type": "text", "is_successful": "boolean"}
_SPANS = {
    "int64": INT64,
    "integer": range(-(2**127), 2**127),
    "wide_integer": WIDE_INTEGERS,
    "time": range(-(2**75), 2**75),
}
_INDEXES = dict.fromkeys(
    ("ledger_sequence", "tx_index", "op_index", "event_index", "item_index"), range(2**32)
)


@dataclass
class DecodedRows:
    source: str
    kind: str
    family: Family
    declared: Mapping[str, str]
    dialect: Dialect
    passphrase: str
    used: dict[str, None] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.dialect.name_of(f"{self.source}_{self.kind}_rows")

    @property
    def types(self) -> dict[str, str]:
        of_events = EVENT_COLUMNS if self.family.name == "events" else {}
        return {**POSITION_COLUMNS, **of_events, **self.declared}

    def column(self, table: str, name: str) -> Value:
        """The compiler's way to a column. `value.amount` is `value['amount']`."""
        known = (table or name).lower()
        if known == "data" and self.source == "contract_events":
            # `value` alone is XDR. This is what it holds.
            return replace(self.column("", "value"), kind="scval", type=None, path=(name,) if table else ())
        if known not in self.types:
            raise Refusal(f"{self.source} has no column {table or name!r}. {suggest(known, self.types)}")
        self.used[known] = None
        value = self._value(known, self.dialect.name_of(known))
        if table and value.type != "xdr":
            raise Refusal(f"{table} is not a contract's value, so it has no part {name!r}")
        if table:
            return replace(value, kind="scval", type=None, path=(name,))
        return replace(value, path=(TOPICS,)) if known == "topics_xdr" else value

    def fields(self) -> list[str]:
        """The select list that names and types the decoder's own columns, as far as they are read."""
        return [f"{self._field(name)} as {self.dialect.name_of(name)}" for name in self.used_fields]

    @property
    def used_fields(self) -> list[str]:
        return [name for name in self.declared if name in self.used]

    @property
    def used_positions(self) -> list[str]:
        return [name for name in self.used if name not in self.declared]

    def _value(self, name: str, sql: str) -> Value:
        column_type = self.types[name]
        if column_type not in _SPANS:
            return Value(sql, "boolean" if column_type == "boolean" else "text", type=column_type)
        is_native_time = column_type == "time" and (name == "closed_at" or self.family.udf)
        span = _INDEXES.get(name, INT64 if is_native_time else _SPANS[column_type])
        return Value(sql, "integer", span, Values(self.dialect).width_of(span), True, type=column_type)

    def _field(self, name: str) -> str:
        cell = f"field_values[{list(self.declared).index(name) + 1}]"
        text = self.dialect.name_of(name) if self.family.udf else cell
        value, is_typed = self._value(name, text), self.declared[name] in ("int64", "time", "boolean")
        if self.family.udf and is_typed:
            return text
        if value.kind == "integer" and value.width != "wide":
            return self.dialect.form("small" if value.width == "small" else "decoded_integer", text)
        if value.type == "asset" and not self.family.udf:
            return Values(self.dialect).udf("own_asset", self.passphrase, Value("contract_id", "text"), value)
        return f"{text} = 'true'" if value.kind == "boolean" else text
