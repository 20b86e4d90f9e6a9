"""An Amadeus package as values, and what a Host derives from them."""
