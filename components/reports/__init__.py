"""Sharing, bulletins and case studies on the screen."""
