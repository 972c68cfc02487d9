"""The product on database servers: what is particular to each, beyond the shared fault cases."""
