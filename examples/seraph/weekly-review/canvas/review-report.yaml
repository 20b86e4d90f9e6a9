name: review-report
title: The week in review
surface_kind: report
sections: [Progress, Setbacks, Next week]
