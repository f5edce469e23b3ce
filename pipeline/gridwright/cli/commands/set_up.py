"""`gridwright certificates` and `compile`: preparing the machines of a cluster."""

import shlex
from pathlib import Path

from gridwright.cli.command import command
from gridwright.cli.output import show
from gridwright.settings import Settings, argument
from gridwright_solvers.errors import BadInput


class CertificateSettings(Settings):
    folder: str = argument("DIR", "A new folder, at the path that it is to have on every host.")


@command
def certificates(asked: CertificateSettings, as_json: bool) -> None:
    from gridwright.runtime.dask.certificates import SETTINGS, make_certificates
    from gridwright.storage import is_url, locate

    if is_url(location := locate(asked.folder)):
        raise BadInput("Keys belong on a disk. Give a path, not a URL.")
    make_certificates(folder := Path(location))
    config = str(folder / SETTINGS)
    advice = f"On every host, put these files in {folder} and set DASK_CONFIG={shlex.quote(config)}"
    show(as_json, {"out": str(folder), "dask_config": config}, [advice])


@command
def compile(as_json: bool) -> None:
    from gridwright.api.warm_up import compile_kernels

    cache = compile_kernels()
    show(as_json, {"cache": str(cache)}, [f"The kernels for this processor are in {cache}."])
