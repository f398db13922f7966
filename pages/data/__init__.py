"""/data: did my file load correctly?"""
