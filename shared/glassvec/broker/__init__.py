"""Kafka: creating topics, sending and reading."""
