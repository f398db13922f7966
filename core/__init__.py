"""The engines, and what is stored. Nothing here imports Dash."""
