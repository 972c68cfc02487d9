"""Drafts a layout by matching a table's values with the chain's.

Matching only proposes. The chain's rows come from the models, and the layout compiler says what is equal.
"""
