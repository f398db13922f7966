from tests.core.incidents.files import read

__all__ = ["read"]
