"""Large values in Redis: a hash for each group, with each value in pieces that do not hold Redis up."""

from glassvec.store.connection import Store
from glassvec.store.fence import Fenced

_PIECE = 2_000_000
_HEADER = 4
_PUT = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[2], ARGV[2], ARGV[3])
return 1
"""


class Missing(Exception):
    """A value is gone, most likely because a newer model or a merged segment has replaced it."""


def in_one_piece(data: bytes) -> bytes:
    """A value's first field: the number of its further pieces, then data."""
    return bytes(_HEADER) + data


class RedisBlobs:
    def __init__(self, store: Store, attempt: str = "") -> None:
        """Writing works only while `attempt` is the refresh in progress, so a latecomer leaves no litter."""
        self._store, self._attempt = store, attempt
        self._put = store.redis.register_script(_PUT)

    def get(self, group: str, name: str) -> bytes:
        first = self._piece(group, name)
        further = int.from_bytes(first[:_HEADER])
        return b"".join([first[_HEADER:], *(self._piece(group, f"{name}#{n + 1}") for n in range(further))])

    def put(self, group: str, name: str, data: bytes) -> None:
        further = max(len(data) - 1, 0) // _PIECE
        for n in range(further, -1, -1):
            piece = data[n * _PIECE : (n + 1) * _PIECE]
            field, value = (f"{name}#{n}", piece) if n else (name, further.to_bytes(_HEADER) + piece)
            if not self._put([self._store.key("attempt"), self._store.key(group)], [self._attempt, field, value]):
                raise Fenced("this attempt at a refresh is over")

    def _piece(self, group: str, field: str) -> bytes:
        piece: bytes | None = self._store.redis.hget(self._store.key(group), field)
        if piece is None:
            raise Missing(f"{field} of {group} is not in Redis")
        return piece
