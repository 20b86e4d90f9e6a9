name: browser-websocket
description: Stands for delivery to an open browser tab.
transport: websocket
