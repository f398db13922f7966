"""`make fit`: the numbers that turn evidence into probabilities, fitted on patterns whose truth is known."""
