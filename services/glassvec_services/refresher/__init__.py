"""The refresher: decides when to refresh, hands out the tasks, and publishes the result."""
