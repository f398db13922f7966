"""/: what needs my attention?"""
