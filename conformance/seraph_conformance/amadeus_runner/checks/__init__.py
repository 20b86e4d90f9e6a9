"""The checks of the Runner suite, one module to a subject."""
