"""Which crimes belong together, and why?"""
