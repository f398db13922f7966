"""/incidents: what happened, where and when?"""
