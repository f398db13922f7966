from pathlib import Path

from components.server.deployment import configure_process

ROOT = Path(__file__).parent.parent


configure_process()
