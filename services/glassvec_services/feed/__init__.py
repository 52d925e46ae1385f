"""The feed: records from files, or from NLM, onto the records topic."""
