"""Importing this module lets a new kafka-python client learn about its topics sooner.

The library leaves 100 ms between requests for metadata, and does not pass a client's `retry_backoff_ms` on to change
that. Connecting is one such request, so every new client would first stand idle for that long.
"""

from kafka.cluster import ClusterMetadata

ClusterMetadata.DEFAULT_CONFIG["retry_backoff_ms"] = 20
