"""What a build worker is asked about one of several toolkits."""

from dataclasses import dataclass

from repro.devices.cuda.messages import ModelRequest


@dataclass(frozen=True)
class VersionOfNvrtc(ModelRequest[tuple[int, int]]):
    handler = "repro.devices.cuda.building:version_of_nvrtc"

    major: int  # of an installed toolkit
