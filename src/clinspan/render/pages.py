"""One HTML file that holds all it needs, and that a browser will let fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from clinspan.render.highlights import hue_class, stylesheet
from clinspan.render.terminal import inert


def render_page(name: str, values: dict[str, object], *, scripts: Sequence[str] = ()) -> bytes:
    """Fill templates/NAME.html, styled by assets/NAME.css. Only that style and `scripts` are allowed to run."""
    style = stylesheet() + _asset("page.css") + _asset(f"{name}.css")
    programs = [_asset(script) for script in scripts]
    allowed = " ".join(map(_digest, programs)) or "'none'"
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {allowed}; base-uri 'none'; form-action 'none'"
    )
    template = _environment().get_template(f"{name}.html")
    return template.render(values, policy=policy, style=Markup(style), scripts=map(Markup, programs)).encode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("clinspan.render"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"hue": hue_class, "grouped": "{:,}".format, "counted": _counted}
    return environment


def _counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _asset(name: str) -> str:
    return files("clinspan.render").joinpath(f"assets/{name}").read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
