"""Moving a gate with its population from one tube to another."""
