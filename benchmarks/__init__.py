"""Speed and accuracy measurements. `make bench` prints them as one table."""

import core  # noqa: F401  (before NumPy, so that BLAS is set up as it is in the product)
