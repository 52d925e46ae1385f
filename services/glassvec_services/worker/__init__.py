"""The Faust worker: applies records, sends vectors, and computes refresh tasks."""
