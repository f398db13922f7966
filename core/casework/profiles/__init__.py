"""Geographic profiles of a workspace's series and points."""
