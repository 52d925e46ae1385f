"""A readable semantic model of the biomedical literature."""
