"""The questions that a model answers. Python programs, the command line and the HTTP API all ask them here."""
