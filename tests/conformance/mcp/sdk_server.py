"""A server on the official MCP SDK. Run as a script, it serves stdio."""

from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.message import ServerMessageMetadata
from mcp.types import EmptyResult, PingRequest
from pydantic import BaseModel


class Sum(BaseModel):
    total: int


def create():
    server = MCPServer("adder", version="1.0.0")

    @server.tool()
    async def add(a: int, b: int, context: Context) -> Sum:
        """Add two numbers."""
        # This hangs unless the client answers a ping.
        beside = ServerMessageMetadata(related_request_id=context.request_context.request_id)
        await context.session.send_request(PingRequest(), EmptyResult, metadata=beside)
        return Sum(total=a + b)

    return server


if __name__ == "__main__":
    create().run()
