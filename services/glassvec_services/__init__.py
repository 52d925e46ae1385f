"""What runs: the feed, the workers, the refresher, the local stack and the command line."""
