"""What the settings of every job share. Nothing here imports Numba or Arrow."""

from typing import Any, ClassVar

from gridwright.jobs.contents import Contents
from gridwright.settings import Positive, Settings, option


class JobSettings(Settings):
    """The settings that decide a dataset's rows. Where it runs and goes is not among them.

    Validators are quick and touch no file, because settings are also read back from a manifest.
    """

    kind: ClassVar[str]
    incidental: ClassVar[frozenset[str]] = frozenset({"part_rows"})
    """Settings that may change without making it another job."""

    part_rows: Positive = option("N", "Rows in a part. Default: a few seconds' work.", default=0)

    @property
    def contents(self) -> Contents:
        """What the job's dataset holds."""
        return Contents()

    def stored(self) -> dict[str, Any]:
        """The job in a manifest. Defaults are left out, so that new settings change nothing."""
        return {"kind": self.kind} | self.changed()

    def identity(self) -> dict[str, Any]:
        """Two jobs with one identity are the same job."""
        return {key: value for key, value in self.stored().items() if key not in self.incidental}
