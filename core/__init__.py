"""The engine. It never imports Dash."""
