"""What a campaign or a comparison is asked to do."""

from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.settings import TargetKind


class Plan(Data, frozen=True):
    """The seed, families and length of a campaign. It ends at `cases` or after `seconds`."""

    seed: int
    families: tuple[str, ...] = ()
    cases: int | None = None
    seconds: float | None = None
    shrink_seconds: float = 60
    recheck: bool | None = None  # whether the stored defects are run first; by default, if there is time
    target: TargetKind | None = None  # these two as in Settings
    arch: str | None = None

    def __post_init__(self) -> None:
        if (self.cases is None) == (self.seconds is None):
            raise InputError("a campaign needs either a number of cases or a duration, not both")
        if not (0 <= (self.cases or self.seconds or 0) < 1e12 and 0 <= self.shrink_seconds < 1e12):
            raise InputError("a campaign's length and shrinking time must be finite and not negative")
