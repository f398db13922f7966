"""The engine. It never imports Dash."""

import os

# The engine's matrices are small, and requests and jobs already share the cores: BLAS threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
