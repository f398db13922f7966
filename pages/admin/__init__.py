"""/admin: who can get in, and what have they seen?"""
