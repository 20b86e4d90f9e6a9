name: native-notification
description: Stands for delivery through a desktop daemon.
transport: native_notification
