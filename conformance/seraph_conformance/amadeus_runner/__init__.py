"""The conformance suite for Amadeus Runners, and the pieces that play a Host to one."""
