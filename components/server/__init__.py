"""What stands between a request and a page: access, sign-in, background jobs and the server itself."""
