"""What is declared of each source. The model `scopes` decides from this which ones a run judges."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from stellar_completeness.decoders.families import family_of, needs_of
from stellar_completeness.decoders.source import FIRST_SOROBAN_LEDGER, Source
from stellar_completeness.errors import UserError
from stellar_completeness.layouts.schema import Layout, SourceOptions
from stellar_completeness.settings.validation import suggest
from stellar_completeness.settings.variables import Registration, Settings
from stellar_completeness.staging.relations import Need

FIRST_LEDGER = 2  # ledger 1 has no meta
# A lake alone is judged for the protocols. These sources read the whole ledger, and are judged when named.
WHOLE_LEDGER_SOURCES = ("ledgers", "transactions", "operations", "payments", "token_transfers")
_LACKS: dict[Need, str] = {
    "transactions": "the bytes of whole transactions",
    "fee_events": "fee events, system events and events with no topic",
    **dict.fromkeys(("trades", "calls", "changed_keys"), "operations"),
}
SOURCE_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("source", "family", "default_role", "factory_roles", "decoder"), str),
    **dict.fromkeys(("catalogue_genesis", "declared_genesis", "declared_projected_from"), int),
    **dict.fromkeys(
        ("reads_operations", "reads_classic_operations", "reads_events", "reads_changed_keys"), bool
    ),
    **dict.fromkeys(("reads_fee_events", "reads_classic_events", "has_gate", "takes_all_contracts"), bool),
    **dict.fromkeys(("takes_contract_events_only", "uses_curated_contracts", "is_of_other_network"), bool),
    **dict.fromkeys(("lacks_contracts", "is_named", "is_selected", "is_mapped", "is_compiled"), bool),
    **dict.fromkeys(("absent_tables", "skipped_tables", "lake_lacks"), str),
}


@dataclass
class Declared:
    """`row` has SOURCE_COLUMNS. A source `is_compiled` unless something here already sets it aside."""

    source: Source
    needs: set[Need]
    row: dict[str, object]


def first_soroban_ledger(network: str) -> int:
    return FIRST_SOROBAN_LEDGER if network == "pubnet" else FIRST_LEDGER


@dataclass
class Declarations:
    settings: Settings
    layout: Layout
    network: str
    offered: Collection[Need]  # what the lake can stage
    has_served: bool
    registrations: Sequence[Registration]

    def of(self, catalogue: Mapping[str, Source]) -> dict[str, Declared]:
        named = {
            "--source": self.settings.sources,
            "genesis": self.settings.genesis,
            "projected_from": self.settings.projected_from,
            f"Layout {self.layout.name}, at sources": self.layout.sources,
            "The registry": [entry.source for entry in self.registrations],
            **{
                f"Layout {self.layout.name}, at tables.{key}.source": it.source
                for key, it in self.layout.tables.items()
            },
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
        return {name: self._declared(source) for name, source in catalogue.items()}

    def _declared(self, source: Source) -> Declared:
        settings, name = self.settings, source.name
        options = self.layout.sources.get(name, SourceOptions())
        if name != "contract_events" and (options.contracts == "all" or options.events != "all"):
            raise UserError(
                f"Layout {self.layout.name}, at sources.{name}: that is for contract_events alone."
            )
        needs = needs_of(source) - ({"fee_events"} if options.events == "contract" else set())
        takes_all = source.is_open or options.contracts == "all"
        own_genesis = source.genesis if self.network == "pubnet" else FIRST_LEDGER
        is_mapped = any(name in table.source for table in self.layout.tables.values())
        is_usual = is_mapped if self.has_served else name not in WHOLE_LEDGER_SOURCES
        genesis = settings.genesis.get(name) or options.genesis or own_genesis
        lacks = sorted({_LACKS[need] for need in needs if need not in self.offered})
        # In StellarIndex's lake only the operations tell which events are classic, and if any are absent.
        infers_origins = source.needs_classic_events and "transactions" not in self.offered
        row: dict[str, object] = {
            "source": name,
            "family": family_of(source).name,
            "default_role": source.default_role,
            "factory_roles": f",{','.join(source.factory_roles)}," if source.factory_roles else None,
            "decoder": name,
            # Where a watched contract's history starts is for its user to say.
            "catalogue_genesis": genesis if source.needs_classic_events and not takes_all else own_genesis,
            "declared_genesis": genesis,
            "declared_projected_from": settings.projected_from.get(name) or options.projected_from or 0,
            "reads_operations": bool(needs & {"trades", "calls", "transactions"}) or infers_origins,
            "reads_classic_operations": bool(needs & {"trades", "transactions"}),
            **{f"reads_{need}": need in needs for need in ("events", "changed_keys", "fee_events")},
            "reads_classic_events": source.needs_classic_events,
            "has_gate": source.reads == "events" and not takes_all,
            "takes_all_contracts": takes_all,
            "takes_contract_events_only": options.events == "contract",
            "uses_curated_contracts": self.network == "pubnet" and options.contracts is None,
            "is_of_other_network": source.pubnet_only and self.network != "pubnet",
            "lacks_contracts": not takes_all and self._lacks_contracts(source, options),
            "is_named": name in settings.sources,
            "is_selected": name in settings.sources if settings.sources else is_usual,
            "is_mapped": is_mapped,
            "lake_lacks": " and ".join(lacks) or None,
        }
        is_above = isinstance(settings.to_ledger, int) and genesis > settings.to_ledger
        is_aside = row["is_of_other_network"] or row["lacks_contracts"] or lacks or is_above
        row["is_compiled"] = row["is_selected"] and (is_mapped or not self.has_served) and not is_aside
        if row["is_compiled"]:
            _refuse_announced_factories(source)
        return Declared(source, needs, row)

    def _lacks_contracts(self, source: Source, options: SourceOptions) -> bool:
        """A source of watched contracts has nothing to check until someone names them."""
        if source.reads not in ("events", "calls") or source.contracts:
            return False
        if any(entry.source == source.name and not entry.is_excluded for entry in self.registrations):
            return False
        has_none = options.contracts == [] and not self.layout.registries
        return has_none or source.name == "contract_events" or self.network != "pubnet"


def _refuse_announced_factories(source: Source) -> None:
    """Only a listed contract's announcements are read, so an announced factory's children would go unseen."""
    for declared in source.declarations:
        role = declared.announces and (declared.announces.role or source.default_role)
        if role in source.factory_roles and role not in source.roles_of(declared):
            raise UserError(
                f"{source.name} announces contracts of the role {role}, which announce others in turn. No "
                f"check follows that. List each {role} under contracts= instead of announcing it."
            )
