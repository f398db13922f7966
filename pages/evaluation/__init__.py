"""/evaluation: how far can I trust it on my data?"""
