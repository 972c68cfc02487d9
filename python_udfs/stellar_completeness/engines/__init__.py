"""The databases that run the models: how to reach each, and how each hosts the UDFs."""
