name: door-sensor
endpoint: wss://sensors.example.com/door
