"""Fills the page's templates."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError
from markupsafe import Markup

from . import check_charts, flame, history_charts, knob_charts, profile_charts, sweep_charts, units
from .results import label, read_folder, value_text

_SCRIPTS = ["tables.js", "flame.js"]


def render(folders: list[Path]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        duration=units.duration,
        size=units.size,
        events=units.count,
        change=units.change,
        label=label,
        text=value_text,
    )
    templates.globals.update(
        check_charts=check_charts,
        flame=flame,
        history_charts=history_charts,
        knob_charts=knob_charts,
        profile_charts=profile_charts,
        sweep_charts=sweep_charts,
    )
    # The page's security policy lets only this script run, and nothing be fetched.
    script = "".join(
        Path(__file__).with_name("templates").joinpath(name).read_text() for name in _SCRIPTS
    )
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    try:
        return templates.get_template("page.html").render(
            folders=[read_folder(folder) for folder in folders],
            script=Markup(script),
            script_hash=script_hash,
        )
    except (KeyError, TypeError, UndefinedError) as error:
        raise ValueError(
            f"{', '.join(map(str, folders))}: the results are damaged: {error}"
        ) from error
