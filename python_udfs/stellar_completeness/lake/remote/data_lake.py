"""A SEP-54 data lake. Keys are computed from ledger numbers, as a lake may hold 64 million objects."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from pydantic import BaseModel, Field, ValidationError

from stellar_completeness.errors import UserError
from stellar_completeness.lake.inputs import CONFIG_FILE, Buffer
from stellar_completeness.lake.remote.keys import (
    EXTENSIONS,
    FIRST_EXPORTED_LEDGER,
    LAST_LEDGER,
    KeyLayout,
    parse_key,
)
from stellar_completeness.lake.remote.store import Store

# Enough to keep two cores busy at 50 ms a request, with one ledger an object.
CONNECTIONS = 128
PROBES = 33


class Config(BaseModel):
    passphrase: str | None = Field(default=None, alias="networkPassphrase")
    compression: str = Field(default="zstd", pattern="^zstd?$")
    ledgers_per_batch: int = Field(alias="ledgersPerBatch", ge=1)
    batches_per_partition: int = Field(alias="batchesPerPartition", ge=0)


class DataLake:
    def __init__(self, store: Store, layout: KeyLayout | None = None) -> None:
        """`layout` is for a lake that has no configuration file and cannot be listed."""
        self.address, self._store = store.address, store
        self._extensions = EXTENSIONS
        config = self._read_config()
        self.passphrase = config.passphrase if config else None
        if config:
            self._layout = KeyLayout(config.ledgers_per_batch, config.batches_per_partition or 1)
        else:
            self._layout = self._newest_listed[0] if store.can_list else layout or KeyLayout()
        self.connections = max(4, CONNECTIONS // self._layout.ledgers_per_batch)

    def newest(self, known: int | None) -> int:
        """The last ledger here. HTTP has no listing, so there it is searched for from `known` upward."""
        if self._store.can_list:
            return self._newest_listed[1]
        found = self._highest_probe(known or FIRST_EXPORTED_LEDGER, LAST_LEDGER)
        if found is None:
            raise self._nothing_found()
        while True:
            tip = self._edge_after(found)
            # The edge may be that of a hole.
            found = self._highest_probe(tip + 1, LAST_LEDGER)
            if found is None:
                return tip

    def oldest(self) -> int:
        return 0

    def available(self, wanted: range) -> range:
        """The part of `wanted` that is worth asking for."""
        if self._store.can_list:
            return range(wanted.start, min(wanted.stop, self._newest_listed[1] + 1))
        # A wrong URL or layout, or a refusal of everything, would otherwise pass for one long hole.
        if not self._store.witness and self._highest_probe(wanted.start, wanted[-1]) is None:
            raise self._nothing_found()
        return wanted

    def requests(self, wanted: range) -> Iterator[range]:
        starts = range(self._layout.batch_of(wanted.start).start, wanted.stop, self._layout.ledgers_per_batch)
        return map(self._layout.batch_of, starts if wanted else ())

    def fetch(self, ledgers: range, limit: int) -> Buffer | None:
        for key in self._keys(ledgers.start):
            if (content := self._store.fetch(key, limit)) is not None:
                self._extensions = EXTENSIONS if key.endswith(EXTENSIONS[0]) else EXTENSIONS[::-1]
                return content
        return None

    def _keys(self, ledger: int) -> list[str]:
        """Every key that may hold this ledger, starting with the extension that was last found."""
        stems = self._layout.stems(ledger)
        return [f"{stem}.xdr.{extension}" for extension in self._extensions for stem in stems]

    def has(self, ledger: int) -> bool:
        return ledger <= LAST_LEDGER and any(map(self._store.has, self._keys(ledger)))

    def _highest_probe(self, first: int, last: int) -> int | None:
        """The highest ledger present among `last`, `first` and those at doubling distances from it."""
        probes = {min(first + 2**power - 1, last) for power in range(PROBES)}
        with ThreadPoolExecutor(PROBES) as pool:
            present = list(pool.map(self.has, probes))
        return max((ledger for ledger, has in zip(probes, present, strict=True) if has), default=None)

    def _edge_after(self, present: int) -> int:
        """A ledger at or above `present` that is here while the next is not."""
        step = 1
        while self.has(present + step):
            present, step = present + step, 2 * step
        while step := step // 2:
            if self.has(present + step):
                present += step
        return present

    def _read_config(self) -> Config | None:
        content = self._store.read(CONFIG_FILE)
        try:
            return None if content is None else Config.model_validate_json(content)
        except ValidationError as error:
            mistake = error.errors()[0]
            reason = ": ".join([*map(str, mistake["loc"]), mistake["msg"]])
            raise UserError(f"{CONFIG_FILE} in {self.address} is not that of a data lake: {reason}") from None

    @cached_property
    def _newest_listed(self) -> tuple[KeyLayout, int]:
        """Keys count down from the highest ledger number, so the first is the newest."""
        for key in self._store.first_keys():
            if parsed := parse_key(key):
                return parsed
        raise UserError(
            f"{self.address} holds no SEP-54 ledger objects. Give the folder that holds {CONFIG_FILE} "
            "or the partitions."
        )

    def _nothing_found(self) -> UserError:
        if not self._store.witness and self._store.refuses_absent_keys():
            return UserError(
                f"{self.address} answers HTTP 403 to every request. Check the URL and your access to it. "
                f"Without {CONFIG_FILE}, also check --from and --key-layout."
            )
        return UserError(
            f"Found no ledger object in {self.address}, which cannot be listed. Check the URL, and give "
            f"a --from that the data lake holds. Without {CONFIG_FILE}, also check --key-layout."
        )
