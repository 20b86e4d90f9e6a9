name: wiki
url: http://localhost:8080/mcp
headers:
  X-Api-Key: open-sesame-42
