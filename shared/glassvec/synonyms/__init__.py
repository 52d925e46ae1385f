"""Synonym pairs: candidates, their scores, and the calibration of scores to probabilities."""
