"""The Amadeus Runner protocol as a Host speaks it: what the Runner suite and the Host suite share."""
