"""/map: where should we look?"""
