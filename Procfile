release: python cli.py migrate
web: python cli.py serve --host 0.0.0.0 --port ${PORT:-8050} --require-sign-in --no-browser
worker: python cli.py worker
