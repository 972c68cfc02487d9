"""Which sources a run judges, and over which ledgers. Scope is declared, never read from the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stellar_completeness.decoders.source import FIRST_SOROBAN_LEDGER, Source
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Layout, SourceOptions
from stellar_completeness.settings.validation import suggest
from stellar_completeness.settings.variables import Registration, Settings

FIRST_LEDGER = 2  # ledger 1 has no meta


@dataclass
class Scope:
    source: str
    reads: str
    is_grouped: bool
    needs_call: bool
    needs_classic_events: bool
    default_role: str
    factory_roles: Sequence[str]
    uses_curated_contracts: bool
    genesis_ledger: int
    is_full_history: bool
    projected_from_ledger: int
    is_selected: bool
    set_aside_status: str | None
    set_aside_reason: str | None


def first_soroban_ledger(network: str) -> int:
    return FIRST_SOROBAN_LEDGER if network == "pubnet" else FIRST_LEDGER


@dataclass
class ScopeRules:
    settings: Settings
    layout: Layout
    network: str
    lake_format: str
    has_served: bool
    registrations: Sequence[Registration]

    def scopes(self, catalogue: Mapping[str, Source]) -> list[Scope]:
        named = {
            "--source": self.settings.sources,
            "genesis": self.settings.genesis,
            "projected_from": self.settings.projected_from,
            f"Layout {self.layout.name}, at sources": self.layout.sources,
            "The registry": [entry.source for entry in self.registrations],
        }
        for where, names in named.items():
            for name in names:
                if name not in catalogue:
                    raise UserError(f"{where}: there is no source {name!r}. {suggest(name, catalogue)}")
        for entry in self.registrations:
            roles = catalogue[entry.source].roles
            if entry.role is not None and entry.role not in roles:
                raise UserError(
                    f"The registry: {entry.source} has no role {entry.role!r}. {suggest(entry.role, roles)}"
                )
        return [self._scope(source) for source in catalogue.values()]

    def _scope(self, source: Source) -> Scope:
        options = self.layout.sources.get(source.name, SourceOptions())
        default = source.genesis if self.network == "pubnet" else FIRST_LEDGER
        declared = self.settings.genesis.get(source.name) or options.genesis or default
        genesis = max(declared, self.settings.from_ledger or 0)
        projected_from = self.settings.projected_from.get(source.name) or options.projected_from or 0
        is_mapped = any(source.name in table.source for table in self.layout.tables.values())
        is_selected = source.name in self.settings.sources or (
            not self.settings.sources and (is_mapped or not self.has_served)
        )
        status, reason = self._set_aside(source, genesis, is_selected, is_mapped) or (None, None)
        return Scope(
            source=source.name,
            reads=source.reads,
            is_grouped=source.is_grouped,
            needs_call=source.needs_call,
            needs_classic_events=source.needs_classic_events,
            default_role=source.default_role,
            factory_roles=source.factory_roles,
            uses_curated_contracts=self.network == "pubnet" and options.contracts is None,
            genesis_ledger=genesis,
            is_full_history=genesis == declared,
            projected_from_ledger=max(genesis, projected_from),
            is_selected=is_selected,
            set_aside_status=status,
            set_aside_reason=reason,
        )

    def _set_aside(
        self, source: Source, genesis: int, is_selected: bool, is_mapped: bool
    ) -> tuple[str, str] | None:
        to_ledger = self.settings.to_ledger
        if source.pubnet_only and self.network != "pubnet":
            return "not_applicable", f"This protocol is on pubnet, and the lake is from {self.network}."
        if isinstance(to_ledger, int) and genesis > to_ledger:
            return "not_applicable", f"Its genesis, ledger {genesis}, is above --to {to_ledger}."
        if self._lacks_contracts(source):
            status = "unverified" if source.name in self.settings.sources else "not_applicable"
            return status, "No contract is watched. List some with --registry FILE, or in the layout."
        if self.has_served and not is_mapped:
            return "unverified", f"Layout {self.layout.name} maps no table for this source."
        if not is_selected:
            return "unverified", "Not selected."
        if self.lake_format == "ingest_log" and (source.reads != "events" or source.needs_call):
            return "unverified", "It is decoded from operations, which soroban_events lacks. Use a full lake."
        return None

    def _lacks_contracts(self, source: Source) -> bool:
        """A source of watched contracts has nothing to check until someone names them."""
        if source.reads == "trades" or source.contracts:
            return False
        if any(entry.source == source.name and not entry.is_excluded for entry in self.registrations):
            return False
        return source.name == "contract_events" or self.network != "pubnet"
