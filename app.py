"""Builds the Dash app and exposes its WSGI server. `python app.py` serves it."""

import pkgutil
from importlib import import_module

from flask import Flask

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def _build() -> Flask:
    from dash import Dash, _dash_renderer

    import pages
    from components.server.install import install
    from components.shell import shell

    _dash_renderer._set_react_version("19.2.4")  # Mantine draws nothing on the default
    for module in pkgutil.walk_packages(pages.__path__, "pages."):
        import_module(module.name)
    app = Dash(__name__, title="Throughline", update_title="", index_string=_INDEX, suppress_callback_exceptions=True)
    app.layout = shell()
    install(app)
    return app.server


if __name__ == "__main__":
    from cli import main

    main()
elif __name__ != "__mp_main__":  # a job's process re-runs the main script, and needs no app
    server = _build()
