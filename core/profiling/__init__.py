"""Where the offender is likely based."""
