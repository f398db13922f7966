"""Builds the Dash app and exposes its WSGI server. `python app.py` serves it."""

import pkgutil
from contextlib import redirect_stdout
from importlib import import_module

from flask import Flask

from components.server.deployment import configure_process

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def _build() -> Flask:
    configure_process()
    with redirect_stdout(None):  # Dash announces REACT_VERSION as it loads.
        from dash import Dash

    import pages
    from components.server.install import install
    from components.shell import VISIT, frame_pages, shell

    # Dash's own scan of the folder would run a page's module again after a sibling had imported it.
    app = Dash(
        __name__,
        use_pages=True,
        pages_folder="",
        routing_callback_inputs=VISIT,
        suppress_callback_exceptions=True,
        title="Throughline",
        update_title="",
        index_string=_INDEX,
    )
    for module in pkgutil.walk_packages(pages.__path__, "pages."):
        import_module(module.name)
    frame_pages()
    app.layout = shell()
    install(app)
    return app.server


if __name__ == "__main__":
    from cli import main

    main()
elif __name__ != "__mp_main__":  # a job's process re-runs the main script, and needs no app
    server = _build()
