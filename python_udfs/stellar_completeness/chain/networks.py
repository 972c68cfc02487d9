"""Stellar networks, by name or by passphrase."""

from stellar_completeness.errors import UserError

PASSPHRASES = {
    "pubnet": "Public Global Stellar Network ; September 2015",
    "testnet": "Test SDF Network ; September 2015",
    "futurenet": "Test SDF Future Network ; October 2022",
}

# A contract id depends on the passphrase, so these give away which network a lake's events are from.
NATIVE_ASSET_CONTRACTS = {
    "pubnet": "CAS3J7GYLGXMF6TDJBBYYSE3HQ6BBSMLNUQ34T6TZMYMW2EVH34XOWMA",
    "testnet": "CDLZFC3SYJYDZT7K67VZ75HPJVIEUVNIXF47ZG2FB2RMQQVU2HHGCYSC",
    "futurenet": "CB64D3G7SM2RTH6JSGG34DDTFTQ5CFDKVDZJZSODMCX4NJ2HV2KN7OHT",
}


def passphrase_of(network: str) -> str:
    """The passphrase of a named network. A private network is given by its passphrase."""
    if network in PASSPHRASES:
        return PASSPHRASES[network]
    if " " not in network:
        raise UserError(f"Unknown network {network!r}. Use {', '.join(PASSPHRASES)}, or a full passphrase.")
    return network


def name_of(passphrase: str) -> str:
    return next((name for name, known in PASSPHRASES.items() if known == passphrase), passphrase)


def check_network(stated: str | None, passphrase: str | None, place: object) -> None:
    """Refuse a place that says it holds another network."""
    if stated and passphrase and stated != passphrase:
        raise UserError(
            f"{place} holds the network {name_of(stated)!r}, not {name_of(passphrase)!r}. "
            "Check --network and --lake."
        )
