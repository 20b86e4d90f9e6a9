"""The probe extension: a real package whose Runner relays its stdio to the check that made it."""
