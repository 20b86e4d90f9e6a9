name: $name
title: Results
description: Lays out what a workflow found.
# board, report, checklist or gallery
surface_kind: report
sections: [Summary, Next steps]
