"""Stellar networks, by name or by passphrase."""

from stellar_completeness.errors import UserError

PASSPHRASES = {
    "pubnet": "Public Global Stellar Network ; September 2015",
    "testnet": "Test SDF Network ; September 2015",
    "futurenet": "Test SDF Future Network ; October 2022",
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
