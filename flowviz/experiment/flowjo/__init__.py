"""A FlowJo workspace as an experiment, the report that compares their counts, and the way back."""
