"""The Bayesian models: hypotheses about the offender, weighed into a posterior over the home."""
