"""Reading what runs have published, and handing it on. Nothing here judges."""
