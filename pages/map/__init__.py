"""/map: where should we look?"""

from pages.map import editing, exports, layout, painting

__all__ = ["editing", "exports", "layout", "painting"]
