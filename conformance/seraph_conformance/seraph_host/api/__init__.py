"""The host API as data: its routes, the tables that an implementer needs, and the OpenAPI document made of both."""
