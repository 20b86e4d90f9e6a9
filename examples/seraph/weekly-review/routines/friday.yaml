name: friday
label: Friday review
schedule: "0 16 * * fri"
