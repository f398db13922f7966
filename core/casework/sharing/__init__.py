"""Views, case studies, bulletins and briefings."""
