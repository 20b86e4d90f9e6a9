name: desk-notifications
description: Desktop notifications.
transport: native_notification
