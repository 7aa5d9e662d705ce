"""Edits, by subject. Each takes a document first and returns a new one, for `Experiment.edit`.

experiment.edit(lambda document: gates.rename_gate(document, "gate1", "T cells"), "Rename Gate 1")
"""
