name: $name
label: Weekday morning
# Minute, hour, day of the month, month, day of the week.
schedule: "0 9 * * mon-fri"
