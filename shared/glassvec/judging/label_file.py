"""Labels as a table, and the file of them that goes with a model folder."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path

from glassvec.errors import GlassvecError
from glassvec.judging.labels import Label, LabelSet
from glassvec.synonyms.user_labels import read_judged

_HEADER = "term1", "term2", "label", "judge"


def as_table(labels: Iterable[Label]) -> bytes:
    """CSV. Terms and judges start with a letter or digit, so no cell is a formula."""
    csv.writer(table := io.StringIO(), lineterminator="\n").writerows([_HEADER, *labels])
    # Without the mark, Excel reads Greek letters in the local code page.
    return (text := table.getvalue()).encode("utf-8" if text.isascii() else "utf-8-sig")


class LabelFile(LabelSet):
    """It lies beside the folder, because a build replaces the folder. Several processes may share it."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        self.path = Path(f"{model.resolve()}.labels.csv")
        self._version: tuple[int, ...] | None = None

    def catch_up(self) -> None:
        status = self.path.stat() if self.path.exists() else None
        if (version := status and (status.st_ino, status.st_mtime_ns, status.st_size)) != self._version:
            labels = LabelSet(read_judged(self.path) if status else ())
            self.by_judge, self.answers, self._version = labels.by_judge, labels.answers, version

    def add(self, labels: Iterable[Label]) -> None:
        """Return once they are on the disk. A crash leaves the old file or the new one."""
        from filelock import FileLock  # Slow to import, and loading a model only reads.

        try:
            with FileLock(self._beside("lock")):
                kept = LabelSet(read_judged(self.path) if self.path.exists() else ())
                self._check_nothing_else_in_it(kept)
                kept.apply(labels)
                self._replace(as_table(kept))
        except OSError as error:
            raise GlassvecError(f"The labels cannot be written to {self.path}: {error.strerror}.") from None
        self._version = ()
        self.catch_up()

    def close(self) -> None:
        """Nothing stays open."""

    def _check_nothing_else_in_it(self, labels: LabelSet) -> None:
        lines = self.path.read_text("utf-8-sig").splitlines() if self.path.exists() else []
        rows = [row for row in csv.reader(lines) if any(row)]
        if rows and (
            tuple(rows[0]) != _HEADER or len(rows) > 1 + len(list(labels)) or max(map(len, rows)) > len(_HEADER)
        ):
            raise GlassvecError(
                f"{self.path} has rows or columns that writing it again would lose. "
                "Move it, and add its labels with `glassvec label FILE --model DIR`."
            )

    def _replace(self, table: bytes) -> None:
        with self._beside("new").open("wb") as file:
            file.write(table)
            file.flush()
            os.fsync(file.fileno())
        self._beside("new").replace(self.path)
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{suffix}")
