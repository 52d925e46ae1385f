"""The papers' data sets, as files."""
