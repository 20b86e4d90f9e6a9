"""The HTTP API. `app` joins the routes, which have one module for each topic."""
