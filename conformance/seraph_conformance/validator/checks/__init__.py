"""The requirements for a validator of each dialect. `common` holds the checks, which both share."""
