"""Real Kafka and Redis on this machine, with no root and no Docker."""
