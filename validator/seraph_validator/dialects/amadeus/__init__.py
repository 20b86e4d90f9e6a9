"""The Amadeus dialect: `amadeus-extension.json`, and the folders, ZIPs, wheels and source projects that hold one."""
