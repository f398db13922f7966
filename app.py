"""Builds the Dash app and exposes its WSGI server. `python app.py` serves it."""

import os
import pkgutil
from importlib import import_module

from flask import Flask

# Mantine needs React 19, and Dash reads this when it is first imported.
os.environ["REACT_VERSION"] = "19.2.4"

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def _build() -> Flask:
    from components.server.install import install
    from dash import Dash

    import pages
    from components.shell import shell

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
