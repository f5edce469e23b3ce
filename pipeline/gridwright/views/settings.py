"""The setting that every view which writes a file has."""

from gridwright.settings import Settings, switch


class FileSettings(Settings):
    force: bool = switch("Overwrite a file that is there.")
