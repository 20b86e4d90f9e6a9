name: shared-drive
base_url: https://drive.example.com/
