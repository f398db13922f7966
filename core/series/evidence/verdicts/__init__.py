"""What each set of crimes is: chance, one offender's work, or a pattern of another type."""
