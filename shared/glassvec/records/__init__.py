"""PubMed records, and the files and messages that carry them."""
