"""What a full baseline needs."""

RECORDS_PER_FILE = 30_000
